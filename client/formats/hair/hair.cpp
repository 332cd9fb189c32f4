#include <array>
#include <cstring>
#include <numeric>

#include "client/formats/binary_file.h"
#include "client/formats/hair/codecs.h"

// Cem Yuksel's HAIR format.
namespace sinew::formats {
namespace {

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

std::vector<std::uint16_t> segment_counts(const Geometry& hair, const std::string& name) {
  std::vector<std::uint16_t> segments(hair.element_count());
  for (int strand = 0; strand < hair.element_count(); ++strand) {
    const std::size_t size = hair.element(strand).size();
    if (size > 65'536) {
      throw InputError(fmt::format("{}: strand {} has {} points, more than HAIR holds. Write .obj.",
                                   name, strand, size));
    }
    segments[strand] = static_cast<std::uint16_t>(size - 1);
  }
  return segments;
}

/// Null if there is none. Transparency may have to be made from "alpha", and is then in `derived`.
const Attribute* take_channel(const PointArray& channel, AttributeSource& attributes,
                              std::optional<Attribute>& derived) {
  const auto take = [&](const char* name) {
    return attributes.take<float>(
        name, channel.width,
        {Domain::kConstant, Domain::kElement, Domain::kPoint, Domain::kCorner});
  };
  const Attribute* own = take(channel.name);
  if (own != nullptr || std::string_view(channel.name) != "transparency") return own;
  const Attribute* alpha = take("alpha");
  if (alpha == nullptr) return nullptr;
  Attribute& opposite = derived.emplace(*alpha);
  for (float& value : std::get<std::vector<float>>(opposite.values)) value = 1 - value;
  return &opposite;
}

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

  std::uint64_t offset = kHairHeaderBytes;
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
                       const std::string& name, std::string_view source_header) {
  if (geometry.kind != Kind::kCurves) {
    throw InputError(fmt::format("{}: a HAIR file holds only curves. Write this as .obj.", name));
  }
  std::string bytes(source_header);
  bytes.resize(kHairHeaderBytes);
  const auto set_field = [&](std::size_t offset, const auto& numbers) {
    std::memcpy(&bytes[offset], numbers.data(), numbers.size() * sizeof(numbers[0]));
  };
  const bool has_source = source_header.starts_with("HAIR");
  const auto old_flags = BinaryFile{bytes, name}.header<std::uint32_t>(12);
  const auto usual_segments = BinaryFile{bytes, name}.header<std::uint32_t>(16);

  std::uint32_t flags = kHasPoints;
  const bool is_usual =
      std::ranges::adjacent_find(geometry.offsets, [&](std::int64_t start, std::int64_t end) {
        return end - start - 1 != usual_segments;
      }) == geometry.offsets.end();
  if (!has_source || (old_flags & kHasSegments) != 0 || !is_usual) {
    flags |= kHasSegments;
    append_bytes(segment_counts(geometry, name), bytes);
  }
  append_bytes(Points(geometry.positions()(Eigen::all, geometry.corners).cast<float>()), bytes);

  for (const PointArray& channel : kPointArrays) {
    std::optional<Attribute> derived;
    const Attribute* attribute = take_channel(channel, attributes, derived);
    // Readers ignore the header's default if there is an array, so the source's default is kept.
    const bool has_array = attribute != nullptr && attribute->domain != Domain::kConstant;
    if (!has_source || !has_array)
      set_field(channel.default_offset, std::vector(channel.width, channel.usual));
    if (attribute == nullptr) continue;
    const auto& values = std::get<std::vector<float>>(attribute->values);
    if (!has_array) {
      set_field(channel.default_offset, values);
      continue;
    }
    flags |= channel.flag;
    for (int strand = 0; strand < geometry.element_count(); ++strand) {
      for (int corner = geometry.offsets[strand]; corner < geometry.offsets[strand + 1]; ++corner) {
        const std::size_t index = geometry.value_index(attribute->domain, strand, corner);
        append_bytes(std::span(values).subspan(index * channel.width, channel.width), bytes);
      }
    }
  }
  set_field(0, std::string_view("HAIR"));
  set_field(4, std::array{static_cast<std::uint32_t>(geometry.element_count()),
                          static_cast<std::uint32_t>(geometry.corners.size()), flags});
  return bytes;
}

std::vector<Extra> extras_of_hair(std::string_view header) {
  constexpr std::size_t kTextOffset = 40;
  const std::string_view field = header.substr(kTextOffset);
  const std::string text(field.substr(0, field.find('\0')));
  return text.empty() ? std::vector<Extra>() : std::vector{Extra{"information string", {text}}};
}

}  // namespace sinew::formats
