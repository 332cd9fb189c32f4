#include "client/formats/formats.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/input_limits.h"
#include "client/formats/text.h"
#include "client/formats/usd.h"
#include "core/base/decimal.h"
#include "core/geometry/curve_points.h"
#include "core/geometry/errors.h"
#include "core/geometry/space.h"

namespace sinew::formats {
namespace {

/// What Sinew itself derived from the result can be derived again, so it is no loss.
bool is_derived(const Attribute& attribute, const Geometry& geometry) {
  const std::string& name = attribute.name;
  if (name == "voxel_size" || name == "rest_thickness" || name == kUnitAttribute)
    return attribute.domain == Domain::kConstant;
  return geometry.find_attribute("root_face") != nullptr &&
         (name == "root_face" || name == "root_face_uv" || name == "root_uv" ||
          name == "rest_position");
}

std::string encode_in_own_space(const Geometry& geometry, const std::filesystem::path& path,
                                Warnings& warnings, const EncodeOptions& options) {
  const std::string name = printable(path.string());
  const std::string extension = extension_of(path);
  AttributeSource attributes(geometry);
  std::string bytes;
  if (extension == ".obj") {
    bytes = write_obj(geometry, attributes, name);
  } else if (extension == ".ply") {
    bytes = write_ply(geometry, attributes, options.as_text);
  } else if (extension == ".hair") {
    bytes = write_hair(geometry, attributes, name);
  } else if (extension == ".tfx") {
    bytes = write_tfx(geometry, attributes, name);
  } else if (is_gltf(path)) {
    bytes = write_gltf(geometry, attributes, name, /*is_binary=*/extension == ".glb");
  } else {
    throw InputError(fmt::format("{}: Sinew writes geometry as {}.", name,
                                 fmt::join(writable_extensions(), ", ")));
  }
  std::vector<std::string> lost;
  for (const Attribute& attribute : geometry.attributes) {
    if (!attributes.was_taken(attribute.name) && !is_derived(attribute, geometry))
      lost.push_back(printable(attribute.name));
  }
  if (!lost.empty()) {
    warnings.push_back(
        fmt::format("{}: this format cannot hold the attributes {}.", name, fmt::join(lost, ", ")));
  }
  return bytes;
}

}  // namespace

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

bool is_gltf(const std::filesystem::path& path) {
  return extension_of(path) == ".glb" || extension_of(path) == ".gltf";
}

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

Geometry read_geometry(const std::filesystem::path& path, Kind preferred, Warnings& warnings) {
  const std::string name = printable(path.string());
  const std::string extension = extension_of(path);
  if (is_gltf(path)) return read_gltf(path, preferred, warnings);
  if (is_usd(path)) return std::move(read_usd(path, {.preferred = preferred}, warnings).samples[0]);
  const auto read = [&](const StartCheck& check_start) {
    return read_within(path, kMostInputBytes, "any file", check_start);
  };
  const auto read_landmarks = [&] { return read_within(path, kMostLandmarkBytes, "landmarks"); };
  Geometry geometry;
  if (extension == ".obj") {
    geometry = parse_obj(without_byte_order_mark(read(check_obj_start)), name, preferred, warnings);
  } else if (extension == ".ply") {
    geometry = parse_ply(without_byte_order_mark(read(check_ply_start)), name, preferred, warnings);
  } else if (extension == ".tfx") {
    geometry = parse_tfx(read(check_tfx_start), name);
  } else if (extension == ".hair") {
    geometry = parse_hair(read(check_hair_start), name);
  } else if (preferred == Kind::kPoints && (extension == ".txt" || extension == ".csv")) {
    geometry = parse_landmark_table(without_byte_order_mark(read_landmarks()), name);
  } else if (preferred == Kind::kPoints && extension == ".json") {
    geometry = parse_landmark_json(without_byte_order_mark(read_landmarks()), name);
  } else {
    throw InputError(fmt::format(
        "{}: Sinew reads USD, .obj, .ply, .glb, .gltf, .tfx and .hair files, and landmarks "
        "from .csv, .txt and .json. Export it as one of those.",
        name));
  }
  validate(geometry);
  return geometry;
}

std::vector<std::string> writable_extensions() {
  return {".glb", ".gltf", ".hair", ".obj", ".ply", ".tfx", ".usd", ".usda", ".usdc", ".usdz"};
}

std::string encode_geometry(const Geometry& geometry, const std::filesystem::path& path,
                            Warnings& warnings, const EncodeOptions& options) {
  const std::optional<double> unit = meters_per_unit(geometry);
  if (is_usd(path)) {
    UsdWriter writer(path, {.meters_per_unit = unit.value_or(1)});
    writer.add(1, path.stem(), geometry);
    return writer.finish(warnings);
  }
  // Of the rest only PLY can say that some points are handles, which lie off their curve.
  if (geometry.kind == Kind::kCurves && geometry.basis == Basis::kBezier &&
      extension_of(path) != ".ply")
    return encode_geometry(as_polylines(geometry), path, warnings, options);
  if (!is_gltf(path)) return encode_in_own_space(geometry, path, warnings, options);
  Geometry standard = geometry;
  change_space(standard, to_gltf_space(geometry));
  set_meters_per_unit(standard, std::nullopt);
  return encode_in_own_space(standard, path, warnings, options);
}

SpaceChange to_gltf_space(const Geometry& geometry) {
  return {usual_axes(geometry.axes.up).rotation().transpose(),
          meters_per_unit(geometry).value_or(1)};
}

}  // namespace sinew::formats
