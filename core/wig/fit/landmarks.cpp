#include "core/wig/fit/landmarks.h"

#include <fmt/format.h>

#include <cmath>

#include "core/geometry/errors.h"
#include "core/wrap/landmark_pairs.h"

namespace sinew {
namespace {

/// How far off the skin a landmark may lie, as a share of the diagonal of all of them.
constexpr double kFarthestLandmark = 0.2;

}  // namespace

LandmarkPairs match_landmarks(const Geometry& on_source, const Head& source,
                              const Geometry& on_target, const Head& target) {
  std::vector<std::string> warnings;
  PointPairs pairs =
      pair_landmarks(on_source, on_target, warnings, {"head", "heads", ", such as an ear"});
  require_on_head(on_source, pairs.from, source);
  require_on_head(on_target, pairs.to, target);
  return {std::move(pairs.from), std::move(pairs.to), std::move(warnings)};
}

void require_on_head(const Geometry& owner, const Positions& positions, const Head& head) {
  const double size = bounds(positions).diagonal().norm();
  for (const auto& position : positions.colwise()) {
    const double gap = std::abs(head.skin().closest(position).distance);
    if (gap <= kFarthestLandmark * size) continue;
    throw InputError(
        fmt::format("{}: its point ({:.4g}) is {:.3g} off the skin of {}. Place it on that head, "
                    "in the same units and axes.",
                    owner.source, fmt::join(position, ", "), gap, head.name()));
  }
}

}  // namespace sinew
