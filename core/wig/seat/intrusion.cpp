#include "core/wig/seat/intrusion.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/wig/seat/probe_grid.h"

namespace sinew {
namespace {

/// A point deeper than this under the skin is inside it, in widths of the wig.
constexpr double kBuriedDepth = 0.005;
/// A segment that is free once its ends are raised by this much only grazes the body.
constexpr double kGrazingDepth = 0.03;
constexpr int kMostTracedElements = 2000;

bool pierces(const RefittedLayer& layer, int element, const Head& source, const Collider& collider,
             double width) {
  const auto is_blocked = [](const auto& rays, const Vec3& from, const Vec3& to) {
    return from != to && rays.is_blocked(from, (to - from).normalized(), (to - from).norm());
  };
  const auto raised = [&](int point) -> Vec3 {
    const SurfacePoint nearest = collider.closest(layer.refitted.position(point));
    return layer.refitted.position(point) + kGrazingDepth * width * nearest.outward;
  };
  const auto points = layer.hair.element(element);
  for (std::size_t k = 1; k < points.size(); ++k) {
    const int a = points[k - 1];
    const int b = points[k];
    if (is_blocked(collider, layer.refitted.position(a), layer.refitted.position(b)) &&
        !is_blocked(source.rays(), layer.hair.position(a), layer.hair.position(b)) &&
        is_blocked(collider, raised(a), raised(b)))
      return true;
  }
  return false;
}

double piercing_share(const RefittedLayer& layer, const Head& source, const Collider& collider,
                      double width) {
  const int stride = layer.hair.element_count() / kMostTracedElements + 1;
  Eigen::VectorXd does_pierce((layer.hair.element_count() + stride - 1) / stride);
  parallel_for(static_cast<int>(does_pierce.size()), 64, [&](int k) {
    does_pierce[k] = pierces(layer, k * stride, source, collider, width) ? 1 : 0;
  });
  return does_pierce.mean();
}

}  // namespace

Intrusion find_intrusion(const RefittedLayer& layer, const Head& source, const Collider& collider,
                         double old_width, double new_width) {
  const Geometry& refitted = layer.refitted;
  const double depth = kBuriedDepth * new_width;
  const ProbeGrid probes(collider, refitted);
  const auto is_inside = [&](int point) {
    const Vec3 position = refitted.position(point);
    return probes.near(position).least_height(position) < -depth &&
           collider.closest(position).distance < -depth;
  };
  std::vector<char> is_buried(refitted.point_count());
  parallel_for(refitted.point_count(), 512, [&](int point) {
    const bool is_new =
        is_inside(point) &&
        source.skin().closest(layer.hair.position(point)).distance >= -kBuriedDepth * old_width;
    is_buried[point] = is_new ? 1 : 0;
  });

  Intrusion intrusion{.piercing_share = piercing_share(layer, source, collider, new_width)};
  const std::vector<int>& roots = layer.roots.points;
  for (int k = 0; k < std::ssize(roots) && !collider.is_skin_alone(); ++k) {
    const Vec3 root = refitted.position(roots[k]);
    if (!is_inside(roots[k]) ||
        collider.closest(root).distance > collider.skin().closest(root).distance - depth)
      continue;
    intrusion.covered_share += 1 / static_cast<double>(roots.size());
    is_buried[roots[k]] = 0;
    if (refitted.kind != Kind::kCurves) continue;
    const auto strand = refitted.element(k);
    for (std::size_t step = 1; step < strand.size(); ++step) {
      const int point = strand[strand.front() == roots[k] ? step : strand.size() - 1 - step];
      if (!is_inside(point)) break;
      is_buried[point] = 0;
    }
  }
  for (int point = 0; point < std::ssize(is_buried); ++point) {
    if (is_buried[point] != 0) intrusion.buried_points.push_back(point);
  }
  return intrusion;
}

}  // namespace sinew
