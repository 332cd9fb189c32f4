#include <array>
#include <numeric>

#include "client/formats/binary_file.h"
#include "client/formats/codecs.h"

namespace sinew::formats {
namespace {

constexpr std::size_t kTfxHeaderBytes = 160;
constexpr std::uint32_t kTfxPinnedPoints = 2;

/// Version 4 points to these from its header, in this order. An offset of zero means none.
struct TfxArray {
  const char* name;
  Domain domain;
  int width;
};
constexpr std::array<TfxArray, 4> kTfxArrays = {{{"root_uv", Domain::kElement, 2},
                                                 {"uv", Domain::kPoint, 2},
                                                 {"width", Domain::kElement, 1},
                                                 {"color", Domain::kPoint, 4}}};

void add_optional_arrays(const BinaryFile& file, Geometry& hair) {
  for (std::size_t k = 0; k < kTfxArrays.size(); ++k) {
    const auto& [name, domain, width] = kTfxArrays[k];
    const auto offset = file.header<std::uint32_t>(16 + 4 * k);
    if (offset == 0) continue;
    hair.attributes.push_back(
        {name, domain, width, file.array<float>(offset, 1UL * width * hair.count(domain), name)});
  }
}

/// Throws InputError unless these are curves that all have as many points.
std::uint32_t points_per_strand(const Geometry& hair, const std::string& name) {
  if (hair.kind != Kind::kCurves)
    throw InputError(fmt::format("{}: a TFX file holds only curves. Write this as .obj.", name));
  for (int strand = 1; strand < hair.element_count(); ++strand) {
    if (hair.element(strand).size() == hair.element(0).size()) continue;
    throw InputError(fmt::format(
        "{}: strand {} has {} points and strand 0 has {}, but TFX needs them equal. Write .hair.",
        name, strand, hair.element(strand).size(), hair.element(0).size()));
  }
  return hair.element_count() == 0 ? 0 : hair.offsets[1];
}

/// One value for each strand, or for each of its points in order.
void append_tfx_array(const Geometry& hair, const Attribute& attribute, Domain domain,
                      std::string& out) {
  const std::span values(std::get<std::vector<float>>(attribute.values));
  for (int strand = 0; strand < hair.element_count(); ++strand) {
    const int first = hair.offsets[strand];
    const int end = domain == Domain::kElement ? first + 1 : hair.offsets[strand + 1];
    for (int corner = first; corner < end; ++corner) {
      const std::size_t index = hair.value_index(attribute.domain, strand, corner);
      append_bytes(values.subspan(index * attribute.width, attribute.width), out);
    }
  }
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
  const bool is_version_4 = file.header<float>(0) >= 4;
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
  if (is_version_4) {
    const auto flags = columns.row(3);
    // The flags that are written by default need no attribute.
    const bool is_usual = std::ranges::all_of(hair.corners, [&](int k) {
      return flags[k] == (k % per_strand < kTfxPinnedPoints ? 0.0F : 1.0F);
    });
    if (!is_usual)
      hair.attributes.push_back(
          {"movable", Domain::kPoint, 1, std::vector<float>(flags.begin(), flags.end())});
    add_optional_arrays(file, hair);
  }
  return hair;
}

std::string write_tfx(const Geometry& geometry, AttributeSource& attributes,
                      const std::string& name) {
  const std::uint32_t per_strand = points_per_strand(geometry, name);
  std::vector<std::uint32_t> fields = {static_cast<std::uint32_t>(geometry.element_count()),
                                       per_strand, kTfxHeaderBytes};
  std::string bytes(kTfxHeaderBytes, '\0');
  bytes.reserve(kTfxHeaderBytes + 16 * geometry.corners.size());
  const Attribute* movable = attributes.take<float>("movable", 1, {Domain::kPoint});
  for (std::size_t corner = 0; corner < geometry.corners.size(); ++corner) {
    const int point = geometry.corners[corner];
    const Eigen::Vector3f at = geometry.position(point).cast<float>();
    const float flag = movable != nullptr
                           ? std::get<std::vector<float>>(movable->values)[point]
                           : static_cast<float>(corner % per_strand >= kTfxPinnedPoints);
    append_bytes(std::array{at.x(), at.y(), at.z(), flag}, bytes);
  }
  for (const TfxArray& array : kTfxArrays) {
    const Attribute* attribute = attributes.take<float>(
        array.name, array.width, {Domain::kConstant, Domain::kElement, array.domain});
    fields.push_back(attribute != nullptr ? static_cast<std::uint32_t>(bytes.size()) : 0);
    if (attribute != nullptr) append_tfx_array(geometry, *attribute, array.domain, bytes);
  }
  if (bytes.size() > std::numeric_limits<std::uint32_t>::max())
    throw InputError(fmt::format("{}: this is over the 4 GiB that TFX holds. Write .hair.", name));
  std::string header;
  append_bytes(std::array{4.0F}, header);
  append_bytes(fields, header);
  bytes.replace(0, header.size(), header);
  return bytes;
}

}  // namespace sinew::formats
