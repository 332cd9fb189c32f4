#include <array>
#include <numeric>

#include "client/formats/binary_file.h"
#include "client/formats/hair/codecs.h"
#include "client/formats/hair/tfx_layout.h"
#include "core/geometry/point_values.h"

namespace sinew::formats {
namespace {

bool is_tfx_version_4(const BinaryFile& file) { return file.header<float>(0) >= 4; }

/// The header's field at `field` gives the array's offset, and zero means that there is none.
void add_tfx_array(const BinaryFile& file, std::size_t field, const TfxArray& array,
                   Geometry& hair) {
  const auto offset = file.header<std::uint32_t>(field);
  if (offset == 0) return;
  const auto& [name, domain, width] = array;
  std::vector<float> values = file.array<float>(offset, 1UL * width * hair.count(domain), name);
  if (width < 4) return hair.set_attribute({name, domain, width, std::move(values)});
  const auto colours = Eigen::Matrix4Xf::Map(values.data(), 4, hair.point_count());
  hair.set_attribute(point_attribute("color", colours.topRows<3>()));
  if ((colours.row(3).array() != 1).any())
    hair.set_attribute(point_attribute("alpha", colours.row(3)));
}

/// Version 3 has no flags, but its header may pin the tips as the roots are.
std::vector<float> flags_of_version_3(const BinaryFile& file, std::size_t count,
                                      std::size_t per_strand) {
  if (file.header<std::uint8_t>(16) == 0) return {};
  std::vector<float> flags(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t from_end = std::min(k % per_strand, per_strand - 1 - k % per_strand);
    flags[k] = usual_tfx_flag(from_end);
  }
  return flags;
}

}  // namespace

void check_tfx_start(std::string_view start, const std::string& name) {
  const BinaryFile file{start, name};
  const auto version = file.header<float>(0);
  if (!(version >= 3 && version < 5))
    file.fail("it is not a binary TressFX file of version 3 or 4");
  file.require_point_count(std::uint64_t{file.header<std::uint32_t>(4)} *
                           file.header<std::uint32_t>(8));
}

Geometry parse_tfx(std::string_view bytes, const std::string& name) {
  check_tfx_start(bytes, name);
  const BinaryFile file{bytes, name};
  const bool is_version_4 = is_tfx_version_4(file);
  const auto strands = file.header<std::uint32_t>(4);
  const auto per_strand = file.header<std::uint32_t>(8);
  const std::uint64_t count = std::uint64_t{strands} * per_strand;
  if (strands > count) file.fail("its header gives its strands no points");
  const auto offset = file.header<std::uint32_t>(is_version_4 ? 12 : 144);
  if (offset < 32) file.fail("its header gives no place for the positions");

  const int width = is_version_4 ? 4 : 3;
  const std::vector<float> numbers = file.array<float>(offset, width * count, "positions");
  const auto columns =
      Eigen::MatrixXf::Map(numbers.data(), width, static_cast<Eigen::Index>(count));
  Geometry hair{.source = name, .kind = Kind::kCurves, .points = columns.topRows<3>()};
  hair.corners.resize(count);
  std::iota(hair.corners.begin(), hair.corners.end(), 0);
  for (std::uint32_t s = 1; s <= strands; ++s)
    hair.offsets.push_back(static_cast<int>(s * per_strand));
  if (!is_version_4) {
    if (std::vector<float> flags = flags_of_version_3(file, count, per_strand); !flags.empty())
      hair.set_attribute({"movable", Domain::kPoint, 1, std::move(flags)});
    add_tfx_array(file, 152, kTfxArrays.front(), hair);
    return hair;
  }
  const auto flags = columns.row(3);
  // The flags that are written by default need no attribute.
  const auto is_usual = [&](int k) { return flags[k] == usual_tfx_flag(k % per_strand); };
  if (!std::ranges::all_of(hair.corners, is_usual))
    hair.set_attribute(point_attribute("movable", flags));
  for (std::size_t k = 0; k < kTfxArrays.size(); ++k)
    add_tfx_array(file, 16 + 4 * k, kTfxArrays[k], hair);
  return hair;
}

std::vector<Extra> extras_of_tfx(std::string_view header, const std::string& name) {
  const BinaryFile file{header, name};
  std::vector<Extra> extras;
  if (is_tfx_version_4(file)) return extras;
  for (const auto& [field, sort] : {std::pair{12, "count of follow hairs"},
                                    {148, "strand thicknesses"},
                                    {156, "point colours"},
                                    {160, "guide indices"},
                                    {164, "point UVs"}}) {
    if (file.header<std::uint32_t>(field) != 0) extras.push_back({sort});
  }
  return extras;
}

}  // namespace sinew::formats
