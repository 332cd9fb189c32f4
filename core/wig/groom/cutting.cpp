#include "core/wig/groom/cutting.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

/// New growth hangs straight down after about this share of the strand's old length.
constexpr double kDroopingLength = 0.15;
/// In widths of the head: how far it grows at a time, and how near the skin it turns aside.
constexpr double kGrowthStep = 0.04;
constexpr double kGrowthClearance = 0.1;

/// `strand` runs from its root.
void recut(std::vector<Vec3>& strand, double length, const Head& head) {
  const Vec3 down = -head.axes().of_scene().up;
  const std::vector<Vec3> old = strand;
  std::vector<double> arcs = {0};
  for (std::size_t k = 1; k < old.size(); ++k)
    arcs.push_back(arcs.back() + (old[k] - old[k - 1]).norm());
  if (!(arcs.back() > 0)) return;
  const auto at = [&](double arc) -> Vec3 {
    const auto next = std::clamp<std::ptrdiff_t>(std::ranges::lower_bound(arcs, arc) - arcs.begin(),
                                                 1, std::ssize(arcs) - 1);
    const double span = arcs[next] - arcs[next - 1];
    return old[next - 1] +
           (span > 0 ? (arc - arcs[next - 1]) / span : 0) * (old[next] - old[next - 1]);
  };
  Vec3 tip = old.back();
  Vec3 heading = (tip - at(0.9 * arcs.back())).normalized();
  double reached = arcs.back();
  for (std::size_t k = 1; k < old.size(); ++k) {
    const double arc = length * arcs[k];
    if (arc <= arcs.back()) {
      strand[k] = at(arc);
      continue;
    }
    heading = (heading + (arc - reached) / (kDroopingLength * arcs.back()) * down).normalized();
    // Small steps keep it from passing into a shoulder between two points.
    const int steps =
        static_cast<int>(std::min((arc - reached) / (kGrowthStep * head.width()), 100.0)) + 1;
    for (int step = 0; step < steps; ++step) {
      const SurfacePoint skin = head.skin().closest(tip);
      if (skin.distance < kGrowthClearance * head.width()) {
        const Vec3 along = unit_across(skin.outward, heading);
        if (heading.dot(skin.outward) < 0) heading = (along + 0.1 * skin.outward).normalized();
      }
      tip += (arc - reached) / steps * heading;
    }
    strand[k] = tip;
    reached = arc;
  }
}

}  // namespace

Geometry cut_hair(const Geometry& hair, const Roots& roots, double length, const Head& head) {
  require_in_range(parameters::CutHair::kLength, length);
  if (length == 1) return hair;
  if (hair.kind != Kind::kCurves || hair.basis == Basis::kBezier) {
    throw InputError(
        fmt::format("{}: only polylines and B-splines can be cut or grown. Leave its length at 1.",
                    hair.source));
  }
  Points by_corner(3, hair.corners.size());  // Because strands may share a point.
  parallel_for(hair.element_count(), 256, [&](int element) {
    const auto points = hair.element(element);
    const bool is_reversed = roots.points[element] != points.front();
    std::vector<Vec3> strand;
    strand.reserve(points.size());
    for (const int point : points) strand.push_back(hair.position(point));
    if (is_reversed) std::ranges::reverse(strand);
    recut(strand, length, head);
    if (is_reversed) std::ranges::reverse(strand);
    for (int k = 0; k < std::ssize(strand); ++k)
      by_corner.col(hair.offsets[element] + k) = (strand[k] - hair.origin).cast<float>();
  });
  Points points = hair.points;
  points(Eigen::all, hair.corners) = by_corner;
  return deformed(hair, hair.origin, std::move(points));
}

}  // namespace sinew
