#include "core/wig/fit/curvenet_carry.h"

#include <fmt/format.h>

#include "core/base/scalar.h"
#include "core/base/similarity.h"
#include "core/curvenet/curvenet.h"
#include "core/geometry/errors.h"

namespace sinew {

Geometry carry_curvenet(const Geometry& edited, const Geometry& before, const Geometry& after,
                        const Head& target) {
  const Curvenet net(before);
  net.require_pose(after);
  const Positions from = before.positions();
  const Positions to = after.positions();
  const double size = bounds(to).diagonal().norm();
  Geometry result = edited;
  if (!((from - to).cwiseAbs().maxCoeff() < 1e-6 * size)) {
    const Similarity overall = fit_similarity(from, to);
    const Positions leftovers = to - overall.apply(from);
    Positions knots = edited.positions();
    for (auto knot : knots.colwise()) {
      const Eigen::ArrayXd squares =
          (from.colwise() - knot).colwise().squaredNorm() * square(overall.scale / size);
      const Eigen::VectorXd weights = (squares + 1e-9).square().inverse();
      knot = overall(knot) + leftovers * weights / weights.sum();
    }
    result = deformed(edited, knots);
  }
  for (const int knot : result.corners) {
    const double gap = std::abs(target.skin().closest(result.position(knot)).distance);
    if (gap <= 0.3 * size) continue;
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
