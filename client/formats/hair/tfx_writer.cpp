#include <bit>
#include <cmath>
#include <numbers>

#include "client/formats/binary_file.h"
#include "client/formats/hair/codecs.h"
#include "client/formats/hair/tfx_layout.h"
#include "client/formats/polylines.h"

namespace sinew::formats {
namespace {

constexpr std::uint32_t kTfxHeaderBytes = 160;
// TressFX simulates whole strands in groups of 64 points.
constexpr std::size_t kFewestTfxPoints = 4;
constexpr std::size_t kMostTfxPoints = 64;

void require_tfx_size(std::uint64_t bytes, const std::string& name) {
  if (bytes > std::numeric_limits<std::uint32_t>::max())
    throw InputError(fmt::format("{}: this is over the 4 GiB that TFX holds. Write .hair.", name));
}

/// The longitude and the latitude of each root, seen from the middle of them all.
Attribute spherical_root_uvs(const Geometry& hair) {
  Positions roots(3, hair.element_count());
  for (int strand = 0; strand < hair.element_count(); ++strand)
    roots.col(strand) = hair.points.col(hair.element(strand).front()).cast<double>();
  const Vec3 middle = roots.rowwise().sum() / std::max(hair.element_count(), 1);
  const Mat3 upright = hair.axes.rotation().transpose();
  std::vector<float> uvs;
  uvs.reserve(2UL * hair.element_count());
  for (const auto root : roots.colwise()) {
    const Vec3 way = upright * (root - middle);
    const double longitude = std::atan2(way.x(), way.z());
    const double latitude = std::atan2(way.y(), std::hypot(way.x(), way.z()));
    uvs.push_back(static_cast<float>(0.5 + longitude / (2 * std::numbers::pi)));
    uvs.push_back(static_cast<float>(0.5 + latitude / std::numbers::pi));
  }
  return {"root_uv", Domain::kElement, 2, std::move(uvs)};
}

/// Writes strands that already have `per_strand` points each.
class TfxWriter {
 public:
  TfxWriter(const Geometry& hair, AttributeSource& attributes, const Writing& writing)
      : hair_(hair), attributes_(attributes), writing_(writing), bytes_(kTfxHeaderBytes, '\0') {}

  std::string encode(std::size_t per_strand) && {
    bytes_.reserve(kTfxHeaderBytes + 16 * hair_.corners.size() + 8 * hair_.offsets.size());
    append_positions();
    std::array<std::size_t, kTfxArrays.size()> offsets = {bytes_.size()};
    append_root_uvs();
    offsets[1] = append(take("uv", 2), Domain::kPoint);
    offsets[2] = append(take("width", 1, {Domain::kConstant, Domain::kElement}), Domain::kElement);
    offsets[3] = append_colours();
    require_tfx_size(bytes_.size(), printable(writing_.path.string()));
    std::vector<std::uint32_t> fields = {std::bit_cast<std::uint32_t>(4.0F),
                                         static_cast<std::uint32_t>(hair_.element_count()),
                                         static_cast<std::uint32_t>(per_strand), kTfxHeaderBytes};
    for (const std::size_t offset : offsets) fields.push_back(static_cast<std::uint32_t>(offset));
    std::string header;
    append_bytes(fields, header);
    return std::move(bytes_.replace(0, header.size(), header));
  }

 private:
  /// `attributes_` are of the strands before they were resampled, which have the same names.
  const Attribute* take(const char* name, int width,
                        std::initializer_list<Domain> domains = {
                            Domain::kConstant, Domain::kElement, Domain::kPoint, Domain::kCorner}) {
    return attributes_.take<float>(name, width, domains) != nullptr ? hair_.find_attribute(name)
                                                                    : nullptr;
  }

  [[nodiscard]] std::span<const float> value(const Attribute& attribute, int strand,
                                             int corner) const {
    const std::size_t index = hair_.value_index(attribute.domain, strand, corner);
    return std::span(std::get<std::vector<float>>(attribute.values))
        .subspan(index * attribute.width, attribute.width);
  }

  /// Visits each strand's root, or else each of its points.
  template <class Visit>
  void for_each(Domain domain, const Visit& visit) const {
    for (int strand = 0; strand < hair_.element_count(); ++strand) {
      const int first = hair_.offsets[strand];
      const int end = domain == Domain::kElement ? first + 1 : hair_.offsets[strand + 1];
      for (int corner = first; corner < end; ++corner) visit(strand, corner);
    }
  }

  /// Returns the array's offset, or 0 if there is no attribute.
  std::size_t append(const Attribute* attribute, Domain domain) {
    if (attribute == nullptr) return 0;
    const std::size_t offset = bytes_.size();
    for_each(domain, [&](int strand, int corner) {
      append_bytes(value(*attribute, strand, corner), bytes_);
    });
    return offset;
  }

  void append_positions() {
    const Attribute* movable = take("movable", 1);
    for_each(Domain::kPoint, [&](int strand, int corner) {
      const Eigen::Vector3f at = hair_.position(hair_.corners[corner]).cast<float>();
      const float flag = movable != nullptr ? value(*movable, strand, corner)[0]
                                            : usual_tfx_flag(corner - hair_.offsets[strand]);
      append_bytes(std::array{at.x(), at.y(), at.z(), flag}, bytes_);
    });
  }

  /// TressFX reads them even where the header says that there are none.
  void append_root_uvs() {
    for (const char* name : {"root_uv", "groom_root_uv", "surface_uv_coordinate", "uv"}) {
      if (append(take(name, 2), Domain::kElement) != 0) return;
    }
    if (hair_.element_count() == 0) return;
    const Attribute made = spherical_root_uvs(hair_);
    append(&made, Domain::kElement);
    writing_.warnings.push_back(
        fmt::format("{}: TressFX needs root UVs, and the strands have none, so they get a "
                    "spherical mapping. A refit to a head with UVs gives them that head's.",
                    printable(writing_.path.string())));
  }

  std::size_t append_colours() {
    if (const Attribute* whole = take("color", 4)) return append(whole, Domain::kPoint);
    const Attribute* colour = take("color", 3);
    if (colour == nullptr) return 0;
    const Attribute* alpha = take("alpha", 1);
    const Attribute* transparency = alpha == nullptr ? take("transparency", 1) : nullptr;
    const std::size_t offset = bytes_.size();
    for_each(Domain::kPoint, [&](int strand, int corner) {
      const auto rgb = value(*colour, strand, corner);
      const float opacity = alpha != nullptr          ? value(*alpha, strand, corner)[0]
                            : transparency != nullptr ? 1 - value(*transparency, strand, corner)[0]
                                                      : 1;
      append_bytes(std::array{rgb[0], rgb[1], rgb[2], opacity}, bytes_);
    });
    return offset;
  }

  const Geometry& hair_;
  AttributeSource& attributes_;
  const Writing& writing_;
  std::string bytes_;
};

}  // namespace

std::string write_tfx(const Geometry& geometry, AttributeSource& attributes,
                      const Writing& writing) {
  const std::string name = printable(writing.path.string());
  if (geometry.kind != Kind::kCurves)
    throw InputError(fmt::format("{}: a TFX file holds only curves. Write this as .obj.", name));
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  std::size_t most = 0;
  for (int strand = 0; strand < geometry.element_count(); ++strand) {
    fewest = std::min(fewest, geometry.element(strand).size());
    most = std::max(most, geometry.element(strand).size());
  }
  const std::size_t count = std::clamp(std::bit_ceil(most), kFewestTfxPoints, kMostTfxPoints);
  require_tfx_size(16 * count * geometry.element_count(), name);
  const bool has_count = most == 0 || (fewest == count && most == count);
  if (has_count && !has_smooth_curves(geometry))
    return TfxWriter(geometry, attributes, writing).encode(count);
  writing.warnings.push_back(
      fmt::format("{}: TressFX loads polylines that all have 4, 8, 16, 32 or 64 points, so each "
                  "strand is resampled to {}{}.",
                  name, count, most > count ? fmt::format(", from as many as {}", most) : ""));
  const Geometry even = resampled_polylines(geometry, static_cast<int>(count));
  for (const Attribute& attribute : geometry.attributes) {
    if (even.find_attribute(attribute.name) == nullptr) attributes.mark_taken(attribute.name);
  }
  return TfxWriter(even, attributes, writing).encode(count);
}

}  // namespace sinew::formats
