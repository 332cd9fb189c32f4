#include "client/formats/formats.h"

#include <algorithm>

#include "client/formats/reading.h"
#include "client/formats/text.h"
#include "client/formats/writing.h"
#include "core/base/decimal.h"

namespace sinew::formats {

std::optional<double> meters_per_unit(const Geometry& geometry) {
  const Attribute* unit = geometry.find_attribute(kUnitAttribute);
  const auto* numbers = unit != nullptr ? std::get_if<std::vector<float>>(&unit->values) : nullptr;
  if (numbers == nullptr || numbers->size() != 1 || numbers->front() <= 0) return std::nullopt;
  return as_decimal(numbers->front());  // So that a centimetre is 0.01 again.
}

void set_meters_per_unit(Geometry& geometry, std::optional<double> meters) {
  std::erase_if(geometry.attributes, [](const Attribute& a) { return a.name == kUnitAttribute; });
  if (!meters) return;
  geometry.set_attribute(
      {kUnitAttribute, Domain::kConstant, 1, std::vector{static_cast<float>(*meters)}});
}

bool is_gltf(const std::filesystem::path& path) { return format_of(path).name == "glTF"; }

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

Geometry read_geometry(const std::filesystem::path& path, Kind preferred, Warnings& warnings) {
  return std::move(read_samples(parse_source(path), preferred, {}, warnings).samples[0]);
}

std::vector<std::string> writable_extensions() {
  std::vector<std::string> extensions;
  for (const Format& format : all_formats()) {
    if (format.is_written()) std::ranges::copy(format.extensions, std::back_inserter(extensions));
  }
  std::ranges::sort(extensions);
  return extensions;
}

std::string encode_geometry(const Geometry& geometry, const std::filesystem::path& path,
                            Warnings& warnings, const EncodeOptions& options) {
  FileWriter writer(path, {.meters_per_unit = meters_per_unit(geometry)}, options.as_text);
  writer.add(1, path.stem(), geometry);
  return writer.finish(warnings).bytes;
}

}  // namespace sinew::formats
