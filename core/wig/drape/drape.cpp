#include "core/wig/drape/drape.h"

#include <algorithm>

#include "core/base/easing.h"
#include "core/base/parallel.h"
#include "core/wig/drape/trunk.h"

// Lengths are in radii of the source's skull. A depth is measured down from its centre.
namespace sinew {
namespace {

/// Hair that ends above this depth is untouched by any body.
constexpr double kShallowestTouched = 0.5;
/// Hair that ends at the first depth keeps its style in any pose. From the second on, it hangs.
constexpr double kLightHair = 2.5;
constexpr double kHeavyHair = 3.5;
/// A node bears the hair of each node of which it is at least this much the parent.
constexpr double kLeastBearingWeight = 0.08;
/// Hair passes from following the head to hanging between these depths, and over this length of it.
constexpr double kFirstHanging = -0.8;
constexpr double kWhollyHanging = 0.8;
constexpr double kHangingLength = 0.9;
/// It does so only once it runs downwards, and wholly from this sine of its slope.
constexpr double kHangingSlope = 0.5;
/// Hair within this distance is one lock, which gets thinner as it gets shorter.
constexpr double kLockRadius = 1.5;
/// The height that a lock is kept at levels off towards this, which keeps locks in their order.
constexpr double kThickestDrape = 0.5;
/// The underside of a thick lock keeps at least this share of its own levelled height.
constexpr double kUndersideShare = 1.0 / 3;

double levelled(double height) { return height / (1 + std::max(height, 0.0) / kThickestDrape); }

}  // namespace

Drape::Drape(const Positions& places, const std::vector<bool>& is_held, const Head& source,
             const Positions& directions)
    : frame_{upright_rotation(source), source.width() / 2, source.centre()},
      places_(frame_.inverse().apply(places)),
      nodes_(places.cols()) {
  if (-places_.row(1).minCoeff() < kShallowestTouched) return;
  const HairFlow& flow = flow_.emplace(places_, is_held, frame_.rotation.transpose() * directions);
  find_hanging(flow);
  if (std::ranges::none_of(nodes_, [](const Node& node) { return node.heaviness > 0; })) return;
  const Collider body(source);
  parallel_for(static_cast<int>(nodes_.size()), 128, [&](int index) {
    if (nodes_[index].heaviness > 0) measure(index, flow, body);
  });
}

bool Drape::hangs() const {
  return std::ranges::any_of(nodes_, [](const Node& node) { return node.hanging > 0; });
}

Positions Drape::outwards() const {
  Positions result(3, places_.cols());
  for (int k = 0; k < result.cols(); ++k) result.col(k) = frame_.rotation * nodes_[k].outward;
  return result;
}

void Drape::find_hanging(const HairFlow& flow) {
  Eigen::RowVectorXd lowest = -places_.row(1);  // The depth that the hair through a node reaches.
  for (auto node = flow.order.rbegin(); node != flow.order.rend(); ++node) {
    for (const auto& [parent, weight] : flow.parents[*node]) {
      if (weight > kLeastBearingWeight) lowest[parent] = std::max(lowest[parent], lowest[*node]);
    }
  }
  Eigen::Matrix2Xd passed_on = Eigen::Matrix2Xd::Zero(2, places_.cols());  // Length and hanging.
  for (const int index : flow.order) {
    Node& node = nodes_[index];
    const Eigen::Vector2d above = flow.inherited(passed_on, index);
    const double length = above[0] + (places_.col(index) - flow.inherited(places_, index)).norm();
    node.heaviness = std::max(eased(lowest[index], kLightHair, kHeavyHair), above[1]);
    const double own = eased(-places_(1, index), kFirstHanging, kWhollyHanging) *
                       eased(length, 0, kHangingLength) *
                       eased(-flow.directions(1, index), 0, kHangingSlope);
    node.hanging = std::max(node.heaviness * own, above[1]);
    passed_on.col(index) << length, node.hanging;
  }
}

void Drape::measure(int index, const HairFlow& flow, const Collider& body) {
  Node& node = nodes_[index];
  const Vec3 place = places_.col(index);
  Eigen::Vector4d lock = Eigen::Vector4d::Zero();
  for (const auto& other : places_.colwise())
    lock +=
        std::max(square(kLockRadius) - (other - place).squaredNorm(), 0.0) * other.homogeneous();
  const Vec3 offset = place - lock.hnormalized();
  const Vec3 along = flow.directions.col(index);
  node.from_middle = offset - offset.dot(along) * along;

  const SurfacePoint nearest = body.closest(frame_(place));
  node.height = nearest.distance / frame_.scale;
  node.outward = frame_.rotation.transpose() * nearest.outward;
  // A lock comes down as a whole, so that a braid is not pressed flat.
  const double in_lock = node.from_middle.dot(node.outward);
  node.floor = std::max(levelled(node.height - in_lock) + in_lock,
                        std::min(node.height, kUndersideShare * levelled(node.height)));
}

}  // namespace sinew
