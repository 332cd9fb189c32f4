#include "core/tail/measure.h"

#include <Eigen/Geometry>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/tail/obstacle.h"

namespace sinew::tail {
namespace {

/// A robe covers only the base of a tail, so most faces are left out by its box.
Crossings crossings_between(const Geometry& feathers, const Geometry& robe,
                            const std::stop_token& stop) {
  if (robe.point_count() == 0) return {};
  Geometry both{.kind = Kind::kMesh,
                .origin = feathers.origin,
                .offsets = robe.offsets,
                .corners = robe.corners};
  const Points cloth = (robe.positions().colwise() - feathers.origin).cast<float>();
  both.points.resize(3, cloth.cols() + feathers.point_count());
  both.points << cloth, feathers.points;
  const Eigen::AlignedBox3f reach(cloth.rowwise().minCoeff(), cloth.rowwise().maxCoeff());
  for (int face = 0; face < feathers.element_count(); ++face) {
    Eigen::AlignedBox3f box;
    for (const int point : feathers.element(face)) box.extend(feathers.points.col(point));
    if (!box.intersects(reach)) continue;
    for (const int point : feathers.element(face))
      both.corners.push_back(robe.point_count() + point);
    both.offsets.push_back(static_cast<int>(both.corners.size()));
  }
  std::vector<std::int32_t> sides(robe.element_count(), 0);
  sides.resize(both.element_count(), 1);
  return count_crossings(both, sides, stop);
}

}  // namespace

Crossings feather_crossings(const Geometry& feathers, const std::stop_token& stop) {
  const Attribute* id = feathers.find_attribute("id");
  const auto* ids = id != nullptr && id->domain == Domain::kElement && id->width == 1
                        ? std::get_if<std::vector<std::int32_t>>(&id->values)
                        : nullptr;
  if (ids == nullptr || feathers.kind != Kind::kMesh)
    throw InputError(feathers.source +
                     ": it is no mesh with an \"id\" for each face. Connect a tail.");
  return count_crossings(feathers, *ids, stop);
}

void measure_tail(const Geometry& feathers, const Crossings& crossings, const Geometry* robe,
                  const Obstacle* ground, Report& report, const std::stop_token& stop) {
  report.figures.push_back(
      {"crossings", static_cast<double>(crossings.triangle_pairs), 0,
       "Triangles of different feathers cross. Ease the pose, or open the fan."});
  if (robe != nullptr) {
    report.figures.push_back(
        {"robe_crossings",
         static_cast<double>(crossings_between(feathers, *robe, stop).triangle_pairs), 0,
         "Feathers pierce the robe. Give them more room under it, or close the fan."});
  }
  if (ground != nullptr && feathers.point_count() > 0) {
    Eigen::VectorXd depths(feathers.point_count());
    parallel_for(feathers.point_count(), 4096,
                 [&](int p) { depths[p] = -ground->contact(feathers.position(p)).distance; });
    report.figures.push_back({"ground_depth", std::max(depths.maxCoeff(), 0.0), 0,
                              "Feathers are under the ground. Raise the tail's root."});
  }
}

}  // namespace sinew::tail
