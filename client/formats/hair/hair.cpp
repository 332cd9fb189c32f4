#include <array>
#include <numeric>

#include "client/formats/binary_file.h"
#include "client/formats/codecs.h"

// Cem Yuksel's HAIR format.
namespace sinew::formats {
namespace {

constexpr std::size_t kHeaderBytes = 128;
constexpr std::uint32_t kHasSegments = 1;
constexpr std::uint32_t kHasPoints = 2;

/// An attribute that is an array of its own if its flag is set, and else a default in the header.
struct PointArray {
  const char* name;
  std::uint32_t flag;
  int width;
  std::size_t default_offset;
  float usual;
};
constexpr std::array<PointArray, 3> kPointArrays = {
    {{"width", 4, 1, 20, 1}, {"transparency", 8, 1, 24, 0}, {"color", 16, 3, 28, 1}}};

}  // namespace

void check_hair_start(std::string_view start, const std::string& name) {
  const BinaryFile file{start, name};
  if (!start.starts_with("HAIR")) file.fail("it does not begin with the letters HAIR");
  file.require_point_count(file.header<std::uint32_t>(8));
}

Geometry parse_hair(std::string_view bytes, const std::string& name) {
  check_hair_start(bytes, name);
  const BinaryFile file{bytes, name};
  const auto strands = file.header<std::uint32_t>(4);
  const auto count = file.header<std::uint32_t>(8);
  const auto flags = file.header<std::uint32_t>(12);
  const auto usual_segments = file.header<std::uint32_t>(16);
  if ((flags & kHasPoints) == 0) file.fail("its header says that it holds no points");

  std::uint64_t offset = kHeaderBytes;
  const auto segments = file.array<std::uint16_t>(offset, (flags & kHasSegments) != 0 ? strands : 0,
                                                  "segment counts");
  offset += 2 * segments.size();
  const auto numbers = file.array<float>(offset, 3UL * count, "points");
  offset += 4 * numbers.size();
  const std::uint64_t claimed =
      strands + (segments.empty() ? std::uint64_t{strands} * usual_segments
                                  : std::accumulate(segments.begin(), segments.end(), 0UL));
  if (claimed != count)
    file.fail(fmt::format("its strands have {} points, but its header says {}", claimed, count));

  Geometry hair{
      .source = name, .kind = Kind::kCurves, .points = Points::Map(numbers.data(), 3, count)};
  hair.corners.resize(count);
  std::iota(hair.corners.begin(), hair.corners.end(), 0);
  for (std::uint32_t s = 0; s < strands; ++s) {
    hair.offsets.push_back(hair.offsets.back() + 1 +
                           static_cast<int>(segments.empty() ? usual_segments : segments[s]));
  }
  for (const PointArray& channel : kPointArrays) {
    const bool has_array = (flags & channel.flag) != 0;
    auto values = file.array<float>(has_array ? offset : channel.default_offset,
                                    (has_array ? count : 1UL) * channel.width, channel.name);
    if (has_array) offset += 4 * values.size();
    if (!has_array && std::ranges::count(values, channel.usual) == channel.width) continue;
    hair.attributes.push_back({channel.name, has_array ? Domain::kPoint : Domain::kConstant,
                               channel.width, std::move(values)});
  }
  return hair;
}

std::string write_hair(const Geometry& geometry, AttributeSource& attributes,
                       const std::string& name) {
  if (geometry.kind != Kind::kCurves) {
    throw InputError(fmt::format("{}: a HAIR file holds only curves. Write this as .obj.", name));
  }
  std::vector<std::uint16_t> segments;
  for (int strand = 0; strand < geometry.element_count(); ++strand) {
    const std::size_t size = geometry.element(strand).size();
    if (size > 65'536) {
      throw InputError(fmt::format("{}: strand {} has {} points, more than HAIR holds. Write .obj.",
                                   name, strand, size));
    }
    segments.push_back(size - 1);
  }
  std::string body;
  append_bytes(segments, body);
  append_bytes(Points(geometry.positions()(Eigen::all, geometry.corners).cast<float>()), body);

  std::uint32_t flags = kHasSegments | kHasPoints;
  std::vector<float> defaults;
  for (const PointArray& channel : kPointArrays) {
    const Attribute* attribute = attributes.take<float>(
        channel.name, channel.width,
        {Domain::kConstant, Domain::kElement, Domain::kPoint, Domain::kCorner});
    defaults.insert(defaults.end(), channel.width, channel.usual);
    if (attribute == nullptr) continue;
    const auto& values = std::get<std::vector<float>>(attribute->values);
    if (attribute->domain == Domain::kConstant) {
      std::ranges::copy(values, defaults.end() - channel.width);
      continue;
    }
    flags |= channel.flag;
    for (int strand = 0; strand < geometry.element_count(); ++strand) {
      for (int corner = geometry.offsets[strand]; corner < geometry.offsets[strand + 1]; ++corner) {
        const std::size_t index = geometry.value_index(attribute->domain, strand, corner);
        append_bytes(std::span(values).subspan(index * channel.width, channel.width), body);
      }
    }
  }
  std::string header = "HAIR";
  append_bytes(
      std::array<std::uint32_t, 4>{static_cast<std::uint32_t>(segments.size()),
                                   static_cast<std::uint32_t>(geometry.corners.size()), flags, 0},
      header);
  append_bytes(defaults, header);
  header.resize(kHeaderBytes);
  return header + body;
}

}  // namespace sinew::formats
