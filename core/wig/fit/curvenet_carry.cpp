#include "core/wig/fit/curvenet_carry.h"

#include <fmt/format.h>

#include "core/base/scalar.h"
#include "core/base/similarity.h"
#include "core/curvenet/curvenet.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

/// Two fits whose knots differ by less are the same, as a share of the net's diagonal.
constexpr double kUnchangedNetTolerance = 1e-6;
/// Keeps the inverse-distance weights finite at a knot, in squared diagonals of the net.
constexpr double kShepardEpsilon = 1e-9;
/// How far off the skin a carried knot may lie, as a share of the net's diagonal.
constexpr double kFarthestCarriedKnot = 0.3;

}  // namespace

Geometry carry_curvenet(const Geometry& edited, const Geometry& before, const Geometry& after,
                        const Head& target) {
  const Curvenet net(before);
  net.require_pose(after);
  const Positions from = before.positions();
  const Positions to = after.positions();
  const double size = bounds(to).diagonal().norm();
  Geometry result = edited;
  if (!((from - to).cwiseAbs().maxCoeff() < kUnchangedNetTolerance * size)) {
    const Similarity overall = fit_similarity(from, to);
    const Positions residuals = to - overall.apply(from);
    Positions knots = edited.positions();
    for (auto knot : knots.colwise()) {
      const Eigen::ArrayXd squares =
          (from.colwise() - knot).colwise().squaredNorm() * square(overall.scale / size);
      const Eigen::VectorXd weights = (squares + kShepardEpsilon).square().inverse();
      knot = overall(knot) + residuals * weights / weights.sum();
    }
    result = deformed(edited, knots);
  }
  for (const int knot : result.corners) {
    const double gap = std::abs(target.skin().closest(result.position(knot)).distance);
    if (gap <= kFarthestCarriedKnot * size) continue;
    throw InputError(
        fmt::format("{}: knot {} is {:.3g} off the surface of {}, where the whole net is {:.3g} "
                    "across. Move it "
                    "back onto the skin, and export in the head's own units and axes.",
                    edited.source, knot, gap, target.name(), size));
  }
  result.axes = after.axes;
  return result;
}

}  // namespace sinew
