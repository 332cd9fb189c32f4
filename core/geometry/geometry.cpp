#include "core/geometry/geometry.h"

#include <Eigen/Geometry>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/geometry/errors.h"
#include "core/geometry/stray_points.h"
#include "core/geometry/surface_maps.h"

namespace sinew {
namespace {

/// Zero for geometry near the scene's origin, so that its coordinates stay as written. Medians
/// ignore stray points.
Vec3 precise_origin(const Positions& positions) {
  if (positions.cols() == 0 || !positions.allFinite()) return Vec3::Zero();
  const Eigen::Index stride = positions.cols() / 256 + 1;
  Vec3 middle;
  double spread = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> values;
    for (Eigen::Index i = 0; i < positions.cols(); i += stride)
      values.push_back(positions(axis, i));
    std::ranges::sort(values);
    middle[axis] = values[values.size() / 2];
    spread = std::max(spread, values[values.size() * 9 / 10] - values[values.size() / 10]);
  }
  return middle.norm() > 32 * spread ? middle : Vec3::Zero();
}

void validate_attribute(const Geometry& geometry, const Attribute& attribute) {
  const auto fail = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: the attribute \"{}\" {}. Export it again, or leave it out.",
                                 geometry.source, attribute.name, cause));
  };
  const std::size_t size = std::visit([](const auto& v) { return v.size(); }, attribute.values);
  const std::size_t count = geometry.count(attribute.domain);
  if (attribute.width < 1 || size != count * attribute.width) {
    fail(fmt::format("has {} numbers, but needs {} values of width {}", size, count,
                     attribute.width));
  }
  if (const auto* floats = std::get_if<std::vector<float>>(&attribute.values)) {
    const auto bad = std::ranges::find_if(*floats, [](float v) { return !std::isfinite(v); });
    if (bad != floats->end()) {
      fail(fmt::format("is not finite at index {}", (bad - floats->begin()) / attribute.width));
    }
    if (!attribute.labels.empty()) fail("has labels, but its values are not integers");
  } else if (!attribute.labels.empty()) {
    for (const int value : std::get<std::vector<std::int32_t>>(attribute.values)) {
      if (value < 0 || value >= std::ssize(attribute.labels)) {
        fail(fmt::format("refers to label {}, of {}", value, attribute.labels.size()));
      }
    }
  }
}

/// Whether each face of `split` is a triangle within a face of `whole`, wound as that is, and they
/// are as many as fill it. The two have the same number of points.
bool is_triangulation(const Geometry& split, const Geometry& whole) {
  if (split.kind != Kind::kMesh || whole.kind != Kind::kMesh ||
      std::ssize(split.corners) != 3L * split.element_count() ||
      split.element_count() != std::ssize(whole.corners) - 2L * whole.element_count())
    return false;
  std::vector<std::vector<int>> faces_at(whole.point_count());
  for (int face = 0; face < whole.element_count(); ++face) {
    for (const int point : whole.element(face)) faces_at[point].push_back(face);
  }
  for (int index = 0; index < split.element_count(); ++index) {
    const auto triangle = split.element(index);
    const auto holds_it = [&](int face) {
      const auto loop = whole.element(face);
      const auto at = [&](int k) { return std::ranges::find(loop, triangle[k]) - loop.begin(); };
      const std::array places = {at(0), at(1), at(2)};
      int rises = 0;
      for (int k = 0; k < 3; ++k) rises += places[k] < places[(k + 1) % 3] ? 1 : 0;
      return rises == 2 && std::ranges::max(places) < std::ssize(loop);
    };
    const int rarest =
        std::ranges::min(triangle, {}, [&](int point) { return faces_at[point].size(); });
    if (std::ranges::none_of(faces_at[rarest], holds_it)) return false;
  }
  return true;
}

}  // namespace

Mat3 Axes::rotation() const {
  Mat3 columns;
  columns << up.cross(forward), up, forward;
  return columns;
}

Axes Axes::turned(const Mat3& turn) const {
  return {turn * up, turn * forward, unturned.value_or(std::pair(up, forward))};
}

Axes Axes::of_scene() const { return unturned ? Axes{unturned->first, unturned->second} : *this; }

int Geometry::count(Domain domain) const {
  switch (domain) {
    case Domain::kElement:
      return element_count();
    case Domain::kPoint:
      return point_count();
    case Domain::kCorner:
      return static_cast<int>(corners.size());
    case Domain::kConstant:
      break;
  }
  return 1;
}

int Geometry::value_index(Domain domain, int element_index, int corner) const {
  switch (domain) {
    case Domain::kElement:
      return element_index;
    case Domain::kPoint:
      return corners[corner];
    case Domain::kCorner:
      return corner;
    case Domain::kConstant:
      break;
  }
  return 0;
}

void Geometry::add_element(std::span<const std::int32_t> point_indices) {
  corners.insert(corners.end(), point_indices.begin(), point_indices.end());
  offsets.push_back(static_cast<std::int32_t>(corners.size()));
}

Positions Geometry::positions() const { return points.cast<double>().colwise() + origin; }

void Geometry::set_positions(const Positions& positions) {
  origin = precise_origin(positions);
  points = (positions.colwise() - origin).cast<float>();
}

const Attribute* Geometry::find_attribute(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

void Geometry::set_attribute(Attribute attribute) {
  const auto found = std::ranges::find(attributes, attribute.name, &Attribute::name);
  (found == attributes.end() ? attributes.emplace_back() : *found) = std::move(attribute);
}

std::size_t Geometry::byte_size() const {
  std::size_t numbers = points.size() + offsets.size() + corners.size();
  for (const Attribute& attribute : attributes) {
    numbers += std::visit([](const auto& v) { return v.size(); }, attribute.values);
  }
  return numbers * sizeof(float);
}

void validate(const Geometry& geometry) {
  if (const std::optional<int> point = first_stray_point(geometry)) {
    const Vec3 p = geometry.position(*point);
    throw InputError(fmt::format(
        "{}: point {} (counting from 0) is at ({}, {}, {}), which is not a finite position "
        "within {:g} of the origin. Repair or delete it, and export again.",
        geometry.source, *point, p.x(), p.y(), p.z(), kLargestCoordinate));
  }
  const Mat3 axes = geometry.axes.rotation();
  if (!axes.allFinite() || !axes.isUnitary(1e-6)) {
    throw InputError(
        fmt::format("{}: its up and forward axes are not at right angles. Name two different axes.",
                    geometry.source));
  }
  const auto& offsets = geometry.offsets;
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != std::ssize(geometry.corners) ||
      std::ranges::adjacent_find(offsets, std::greater_equal{}) != offsets.end()) {
    throw InputError(fmt::format(
        "{}: its element offsets must start at 0, rise, and end at the corner count, {}.",
        geometry.source, geometry.corners.size()));
  }
  for (int index = 0; index < geometry.element_count(); ++index) {
    for (const int point : geometry.element(index)) {
      if (point < 0 || point >= geometry.point_count()) {
        throw InputError(fmt::format(
            "{}: element {} refers to point {}, but there are {} points. Export it again.",
            geometry.source, index, point, geometry.point_count()));
      }
    }
  }
  for (const Attribute& attribute : geometry.attributes) validate_attribute(geometry, attribute);
}

void require_same_topology(const Geometry& rest, const Geometry& posed) {
  const auto fail = [&](std::string_view difference) {
    throw InputError(fmt::format(
        "{}: {}. Export it from the same geometry, with vertex order kept and subdivision off.",
        posed.source, difference));
  };
  if (posed.point_count() != rest.point_count()) {
    fail(fmt::format("{} points, but {} has {}", posed.point_count(), rest.source,
                     rest.point_count()));
  }
  if (posed.element_count() == 0) return;
  if (posed.element_count() != rest.element_count()) {
    if (is_triangulation(posed, rest) || is_triangulation(rest, posed)) return;
    fail(fmt::format("{} faces or curves, but {} has {}", posed.element_count(), rest.source,
                     rest.element_count()));
  }
  if (posed.offsets == rest.offsets && posed.corners == rest.corners) return;
  for (int index = 0; index < rest.element_count(); ++index) {
    const auto before = rest.element(index);
    const auto after = posed.element(index);
    if (!std::ranges::equal(before, after)) {
      if (before.size() > 2 && before.size() == after.size() && before[0] == after[0] &&
          std::equal(before.begin() + 1, before.end(), after.rbegin()))
        fail(fmt::format(
            "face {} is reversed from that of {}, as in a mirror image, which cannot be followed",
            index, rest.source));
      fail(fmt::format("element {} joins other points than in {}, so it has been renumbered", index,
                       rest.source));
    }
  }
}

Geometry deformed(const Geometry& rest, const Vec3& origin, Points points) {
  Geometry result{rest.source,       rest.kind,    rest.basis,   rest.axes,      origin,
                  std::move(points), rest.offsets, rest.corners, rest.attributes};
  for (Attribute& attribute : result.attributes) {
    if (result.kind == Kind::kMesh && attribute.name == "normal" &&
        result.point_count() == rest.point_count())
      turn_normals(rest, result, attribute);
  }
  return result;
}

Geometry deformed(const Geometry& rest, const Positions& positions) {
  const Vec3 origin = precise_origin(positions);
  return deformed(rest, origin, (positions.colwise() - origin).cast<float>());
}

}  // namespace sinew
