#include "core/implicit/circuits/carried.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"

namespace sinew::implicit {
namespace {

bool has_alike(const Geometry& geometry, const Attribute& wanted) {
  const Attribute* own = geometry.find_attribute(wanted.name);
  return own != nullptr && own->domain == wanted.domain && own->width == wanted.width &&
         own->values.index() == wanted.values.index() && own->labels == wanted.labels &&
         (own->domain != Domain::kConstant || own->values == wanted.values);
}

void append_values(const Attribute& own, const Mat3& map, Attribute& whole) {
  std::visit(
      [&]<class Values>(Values& values) {
        const auto& more = std::get<Values>(own.values);
        values.insert(values.end(), more.begin(), more.end());
      },
      whole.values);
  auto* numbers = std::get_if<std::vector<float>>(&whole.values);
  if (whole.name != "normal" || whole.width != 3 || numbers == nullptr) return;
  const auto count = std::ssize(std::get<std::vector<float>>(own.values)) / 3;
  const Eigen::Matrix3f turn = map.inverse().transpose().normalized().cast<float>();
  auto normals = Points::Map(numbers->data(), 3, std::ssize(*numbers) / 3);
  for (Eigen::Index k = normals.cols() - count; k < normals.cols(); ++k)
    normals.col(k) = Eigen::Vector3f(turn * normals.col(k)).normalized();
}

}  // namespace

Geometry carry(const std::vector<CarriedGeometry>& items, const Axes& axes) {
  Geometry whole{.source = "what the nests carry", .axes = axes};
  if (items.empty()) return whole;
  const Geometry& first = *items.front().rest;
  whole.kind = first.kind;
  whole.basis = first.basis;
  int point_count = 0;
  for (const CarriedGeometry& item : items) {
    if (item.rest->kind != first.kind || item.rest->basis != first.basis) {
      throw InputError(fmt::format(
          "{}: it is of another kind than {}. Let the nests of one node carry all meshes, all "
          "points, or all curves of one basis.",
          item.rest->source, first.source));
    }
    point_count += item.map ? item.rest->point_count() : 0;
  }
  for (const Attribute& attribute : first.attributes) {
    const auto has_it = [&](const CarriedGeometry& item) {
      return has_alike(*item.rest, attribute);
    };
    if (attribute.name == "velocity" || !std::ranges::all_of(items, has_it)) continue;
    Attribute& kept = whole.attributes.emplace_back(attribute);
    if (kept.domain != Domain::kConstant) std::visit([](auto& own) { own.clear(); }, kept.values);
  }

  const Domain of_nests = first.kind == Kind::kPoints ? Domain::kPoint : Domain::kElement;
  Positions positions(3, point_count);
  Positions velocities(3, point_count);
  std::vector<std::int32_t> nests;
  int start = 0;
  for (const CarriedGeometry& item : items) {
    if (!item.map) continue;
    const Eigen::Affine3d& map = *item.map;
    const Geometry& rest = *item.rest;
    for (int point = 0; point < rest.point_count(); ++point) {
      const Vec3 place = map * rest.position(point);
      positions.col(start + point) = place;
      velocities.col(start + point) = item.velocity * place;
    }
    const std::int32_t corner_count = whole.offsets.back();
    std::transform(rest.offsets.begin() + 1, rest.offsets.end(), std::back_inserter(whole.offsets),
                   [&](int offset) { return corner_count + offset; });
    std::ranges::transform(rest.corners, std::back_inserter(whole.corners),
                           [&](int point) { return start + point; });
    for (Attribute& attribute : whole.attributes) {
      if (attribute.domain != Domain::kConstant)
        append_values(*rest.find_attribute(attribute.name), map.linear(), attribute);
    }
    nests.insert(nests.end(), rest.count(of_nests), item.nest);
    start += rest.point_count();
  }
  whole.set_positions(positions);
  whole.set_attribute(point_attribute("velocity", velocities));
  whole.set_attribute({"nest", of_nests, 1, std::move(nests)});
  return whole;
}

}  // namespace sinew::implicit
