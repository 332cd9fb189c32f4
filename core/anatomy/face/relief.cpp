#include "core/anatomy/face/relief.h"

#include <algorithm>
#include <cmath>

namespace sinew {
namespace {

constexpr double kSpanPerDrop = 0.15;
// In radii of the skull: the heights under the crown that are searched, the furthest that a crown
// is over the centre, and the range of a nose's reach before it.
constexpr double kLeastNoseDrop = 1.1;
constexpr double kMostNoseDrop = 6.5;
constexpr double kHighestCrown = 1.6;
constexpr double kNearestNose = 0.6;
constexpr double kFurthestNose = 3.5;
constexpr int kNoseHeights = 150;
// In spans. A chin or a beak has no face this close behind it, to the sides and below.
constexpr double kDeepestSurround = 2.5;
constexpr double kLeastNoseRelief = 0.5;
/// The step under a nose counts up to this, or the chin's would outweigh all else.
constexpr double kMostUnderhang = 0.3;
constexpr int kOpeningDepth = spans(0.45);
/// A crease is measured between the cells this many rows above and below, at a limited slope.
constexpr int kCreaseReach = 3;
constexpr double kSteepestFlank = 1.5;
constexpr double kSharpestCrease = 1.5;

struct NoseTip {
  Vec3 place;  // In radii of the skull, as is the span.
  double span;
};

/// The place on the profile that stands out most from above, from below and from both sides.
std::optional<NoseTip> find_nose(const RayCaster& skin, const Similarity& head) {
  const Similarity above{head.rotation * Eigen::AngleAxisd(-90 * kDegree, Vec3::UnitX()),
                         head.scale, head.translation};
  const double crown = depth_at(skin, above, 0, 0, kHighestCrown, 1);
  std::optional<NoseTip> nose;
  double best = kLeastNoseRelief;
  for (int k = 0; k < kNoseHeights; ++k) {
    const double drop =
        kLeastNoseDrop * std::pow(kMostNoseDrop / kLeastNoseDrop, 1.0 * k / kNoseHeights);
    const double span = kSpanPerDrop * drop;
    const auto z_at = [&](double across, double up) {
      return depth_at(skin, head, across * span, crown - drop + up * span, kFurthestNose, -1);
    };
    const double z = z_at(0, 0);
    // Of two rays, so that one which falls between the lips or into an eye does not mislead.
    const auto behind = [&](double across, double up, double apart) {
      return (z - std::max(z_at(across, up - apart), z_at(across, up + apart))) / span;
    };
    const auto [near_side, far_side] = std::minmax({behind(-1, 0, 0.1), behind(1, 0, 0.1)});
    const double bridge = behind(0, 1.4, 0.3);
    if (z < kNearestNose || std::max({far_side, bridge, behind(0, -2.1, 0.3)}) > kDeepestSurround)
      continue;
    const double relief =
        std::min(bridge, near_side) + std::min(behind(0, -0.8, 0.05), kMostUnderhang);
    if (relief <= best) continue;
    best = relief;
    nose = {{0, crown - drop, z}, span};
  }
  if (!nose) return nose;
  // No real face is quite symmetrical.
  double moment = 0;
  double total = 0;
  for (int k = -kSpan; k <= kSpan; ++k) {
    const double x = k * nose->span / kSpan;
    const double base = nose->place.z() - kMostUnderhang * nose->span;
    const double height = depth_at(skin, head, x, nose->place.y(), kFurthestNose, base) - base;
    moment += height * x;
    total += height;
  }
  if (total > 0) nose->place.x() = moment / total;
  return nose;
}

}  // namespace

std::optional<Relief> relief_of_face(const RayCaster& skin, const Skull& skull) {
  const Similarity head{skull.axes.rotation(), skull.radius, skull.centre};
  const std::optional<NoseTip> nose = find_nose(skin, head);
  if (!nose) return std::nullopt;
  const double cell = nose->span / kSpan;
  const Similarity cells{Mat3::Identity(), cell,
                         nose->place - cell * Vec3(Relief::kMiddle, Relief::kNoseRow, 0)};
  Relief relief{depth_map(skin, head * cells, Relief::kNoseRow + spans(4.5),
                          2 * Relief::kMiddle + 1, spans(2), -spans(5))};
  Eigen::ArrayXXd& z = relief.map.z;
  const Eigen::ArrayXXd bridged = closed(z, kSpan / 2, 0);
  relief.is_open = bridged - z > kOpeningDepth;
  z = relief.is_open.select(bridged, z).eval();

  const Eigen::Index inner = z.rows() - 2L * kCreaseReach;
  const auto flank = [&](int first) -> Eigen::ArrayXXd {
    return ((z.middleRows(first, inner) - z.middleRows(kCreaseReach, inner)) / kCreaseReach)
        .max(-kSteepestFlank)
        .min(kSteepestFlank)
        .atan();
  };
  relief.creases.setZero(z.rows(), z.cols());
  relief.creases.middleRows(kCreaseReach, inner) =
      (flank(0) + flank(2 * kCreaseReach)).max(0).min(kSharpestCrease);
  relief.creases = relief.is_open.select(kSharpestCrease, relief.creases).eval();
  return relief;
}

}  // namespace sinew
