#include "core/creature/painting.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"
#include "core/geometry/texture.h"

namespace sinew {
namespace {

constexpr std::array kPaintable = {"attach", "slide",    "max_slide", "stretch", "compress",
                                   "bend",   "fat_keep", "mass",      "damping", "gravity",
                                   "force",  "pressure", "bound"};

/// For each point, the mean of `read` at the attribute's values around it.
template <class Read>
Eigen::RowVectorXd mean_at_points(const Geometry& mesh, const Attribute& attribute,
                                  const Read& read) {
  Eigen::RowVectorXd sums = Eigen::RowVectorXd::Zero(mesh.point_count());
  Eigen::RowVectorXd counts = sums;
  const auto add = [&](int point, int index) {
    sums[point] += std::visit(
        [&](const auto& values) -> double { return read(&values[1L * index * attribute.width]); },
        attribute.values);
    ++counts[point];
  };
  if (attribute.domain == Domain::kPoint || attribute.domain == Domain::kConstant) {
    for (int point = 0; point < mesh.point_count(); ++point)
      add(point, attribute.domain == Domain::kPoint ? point : 0);
    return sums;
  }
  for (int face = 0; face < mesh.element_count(); ++face) {
    for (int corner = mesh.offsets[face]; corner < mesh.offsets[face + 1]; ++corner)
      add(mesh.corners[corner], attribute.domain == Domain::kCorner ? corner : face);
  }
  return sums.cwiseQuotient(counts.cwiseMax(1));
}

Eigen::RowVectorXd first_numbers(const Geometry& mesh, const Attribute& attribute) {
  return mean_at_points(mesh, attribute, [](const auto* value) { return *value; });
}

Eigen::RowVectorXd painted_values(const Geometry& rest, const Geometry& maps,
                                  const SkinPaint& paint) {
  if (paint.texture != nullptr) {
    const Attribute* uv = rest.find_attribute("uv");
    if (uv == nullptr || uv->width < 2) {
      throw InputError(fmt::format("{}: it has no UVs for the map {}. Export it with its UVs.",
                                   rest.source, paint.texture->source));
    }
    return mean_at_points(rest, *uv, [&](const auto* at) {
      return sample_map(*paint.texture, Eigen::Vector2d(at[0], at[1]));
    });
  }
  for (const Geometry* owner : {&maps, &rest}) {
    if (const Attribute* found = owner->find_attribute(paint.attribute))
      return first_numbers(*owner, *found);
  }
  throw InputError(fmt::format(
      "{}: it has no attribute {:?} for the map {}. Name one that it has, or a texture.",
      maps.source, paint.attribute, paint.name));
}

}  // namespace

Geometry paint_skin(const Geometry& rest, const Geometry* maps,
                    const std::vector<SkinPaint>& paints) {
  const Geometry& given = maps != nullptr ? *maps : rest;
  if (given.point_count() != rest.point_count()) {
    throw InputError(
        fmt::format("{}: its maps have {} values each, but the skin {} has {} points. Paint the "
                    "skin's own mesh, "
                    "without welding or splitting it.",
                    given.source, given.point_count(), rest.source, rest.point_count()));
  }
  Geometry painted{.source = given.source, .origin = rest.origin, .points = rest.points};
  for (const char* name : kPaintable) {
    const Geometry& owner = given.find_attribute(name) != nullptr ? given : rest;
    if (const Attribute* found = owner.find_attribute(name))
      painted.set_attribute(point_attribute(name, first_numbers(owner, *found)));
  }
  for (const SkinPaint& paint : paints) {
    if (std::ranges::count(kPaintable, paint.name) == 0) {
      throw InputError(fmt::format("The skin has no map {:?}. It has: {}.", paint.name,
                                   fmt::join(kPaintable, ", ")));
    }
    const Eigen::RowVectorXd values =
        paint.low + (paint.high - paint.low) * painted_values(rest, given, paint).array();
    painted.set_attribute(point_attribute(paint.name, values));
  }
  return painted;
}

double scale_map(Geometry& maps, const std::string& name, double number) {
  const Eigen::RowVectorXd values = point_values(maps, name, 1).cast<double>();
  // What is not finite stays so, to be refused by its point.
  if (values.size() == 0 || !values.allFinite()) return number;
  Eigen::Index strongest = 0;
  values.cwiseAbs().maxCoeff(&strongest);
  if (values[strongest] != 0) {
    maps.set_attribute(point_attribute(name, values / values[strongest] * number));
  } else if (number != 0) {
    throw InputError(
        fmt::format("{0}: the skin's {1} is painted 0 everywhere, so it cannot be scaled to {2:g}. "
                    "Paint it, or "
                    "remove that map.",
                    maps.source, name, number));
  }
  return values[strongest];
}

}  // namespace sinew
