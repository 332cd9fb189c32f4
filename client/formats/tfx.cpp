#include <numeric>

#include "client/formats/binary_file.h"
#include "client/formats/codecs.h"

namespace sinew::formats {
namespace {

/// Version 4 points to its optional arrays from the header. An offset of zero means none.
void add_optional_arrays(const BinaryFile& file, Geometry& hair) {
  const auto add = [&](std::uint64_t field, const std::string& name, Domain domain, int width) {
    const auto offset = file.header<std::uint32_t>(field);
    if (offset == 0) return;
    hair.attributes.push_back(
        {name, domain, width, file.array<float>(offset, 1UL * width * hair.count(domain), name)});
  };
  add(16, "root_uv", Domain::kElement, 2);
  add(20, "uv", Domain::kPoint, 2);
  add(24, "width", Domain::kElement, 1);
  add(28, "color", Domain::kPoint, 4);
}

}  // namespace

Geometry parse_tfx(std::string_view bytes, const std::string& name) {
  const BinaryFile file{bytes, name};
  const auto version = file.header<float>(0);
  if (!(version >= 3 && version < 5))
    file.fail("it is not a binary TressFX file of version 3 or 4");
  const bool is_version_4 = version >= 4;
  const auto strands = file.header<std::uint32_t>(4);
  const auto per_strand = file.header<std::uint32_t>(8);
  const std::uint64_t count = std::uint64_t{strands} * per_strand;
  file.require_point_count(count);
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
  if (is_version_4) {
    const auto flags = columns.row(3);
    // Only a point pinned away from the root says anything that a root does not.
    const bool is_usual = std::ranges::all_of(
        hair.corners, [&](int k) { return k % per_strand < 2 || flags[k] == 1; });
    if (!is_usual)
      hair.attributes.push_back(
          {"movable", Domain::kPoint, 1, std::vector<float>(flags.begin(), flags.end())});
    add_optional_arrays(file, hair);
  }
  return hair;
}

}  // namespace sinew::formats
