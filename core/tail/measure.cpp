#include "core/tail/measure.h"

#include "core/geometry/crossings.h"
#include "core/geometry/errors.h"
#include "core/geometry/parallel.h"
#include "core/tail/obstacle.h"

namespace sinew::tail {
namespace {

Crossings crossings_between(const Geometry& first, const Geometry& second,
                            const std::stop_token& stop) {
  Geometry both{.kind = Kind::kMesh,
                .origin = first.origin,
                .offsets = first.offsets,
                .corners = first.corners};
  both.points.resize(3, first.point_count() + second.point_count());
  both.points << first.points, (second.positions().colwise() - first.origin).cast<float>();
  for (int face = 1; face <= second.element_count(); ++face)
    both.offsets.push_back(first.offsets.back() + second.offsets[face]);
  for (const int point : second.corners) both.corners.push_back(first.point_count() + point);
  std::vector<std::int32_t> sides(first.element_count(), 0);
  sides.resize(both.element_count(), 1);
  return count_crossings(both, sides, stop);
}

}  // namespace

Geometry measure_tail(const Geometry& feathers, const Geometry* robe, const Obstacle* ground,
                      Report& report, const std::stop_token& stop) {
  const Attribute* id = feathers.find_attribute("id");
  const auto* ids = id != nullptr && id->domain == Domain::kElement && id->width == 1
                        ? std::get_if<std::vector<std::int32_t>>(&id->values)
                        : nullptr;
  if (ids == nullptr || feathers.kind != Kind::kMesh)
    throw InputError(feathers.source +
                     ": it is no mesh with an \"id\" for each face. Connect a tail.");
  const Crossings crossings = count_crossings(feathers, *ids, stop);
  report.figures.push_back(
      {"crossings", static_cast<double>(crossings.triangle_pairs), 0,
       "Triangles of different feathers cross. Bring the pose back within its ranges."});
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
  Geometry places{"the crossings"};
  places.set_positions(crossings.places);
  return places;
}

}  // namespace sinew::tail
