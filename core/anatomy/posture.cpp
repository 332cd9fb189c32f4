#include "core/anatomy/posture.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/scalar.h"

// Lengths are in radii of the skull.
namespace sinew {
namespace {

/// Spheres that pass through a person's jaw and neck, and through the neck alone.
constexpr double kJawSphere = 1.7;
constexpr double kNeckSphere = 2.3;
/// How far ahead of straight down the first is cut, on a head that looks level.
constexpr double kLevelJaw = 10 * kDegree;
/// The share of it that a slender neck fills, at most.
constexpr double kThickestNeck = 0.16;
/// A neck that leans by less may only be carried so.
constexpr double kLeastLean = 18 * kDegree;
/// The share of its neck's lean that a head has.
constexpr double kShareOfLean = 0.85;
/// A muzzle is sought on this sphere, within this cosine of forward and this near the middle.
constexpr double kMuzzleSphere = 1.4;
constexpr double kMuzzleCone = 0.55;
constexpr double kMuzzleHalfWidth = 0.35;
/// The highest that a head which looks level has it, and the most that it is taken to be raised.
constexpr double kLevelMuzzle = -12 * kDegree;
constexpr double kMostMuzzleLean = 45 * kDegree;
/// The share of its thickness that a head keeps until its muzzle starts.
constexpr double kNearlyAsThick = 0.9;
/// A person's legs are longer than this, and those that a bird trails are not.
constexpr double kLongLeg = 5;

/// Where the solid passes through a sphere around the skull.
struct Outlet {
  Vec3 sum = Vec3::Zero();  // Of the directions.
  double share = 0;
};

Outlet outlet_at(const Solid& solid, const Ball& skull, double radius) {
  static const Positions kDirections = sphere_directions(600);
  Outlet outlet;
  for (const auto& direction : kDirections.colwise()) {
    if (solid.depth_at(skull.centre + radius * skull.radius * direction) == 0) continue;
    outlet.sum += direction;
    outlet.share += 1 / static_cast<double>(kDirections.cols());
  }
  return outlet;
}

/// The lean of a slim body that is tipped as a whole. Zero for any other.
double lean_of_column(const MedialTree& tree, const Skull& skull) {
  const Vec3 side = skull.axes.rotation().col(0);
  const Vec3 axis = unit_across(side, skull.centre - tree.centroid());
  const Vec3 across = axis.cross(side);
  double length = 0;
  double depth = 0;
  for (const MedialTree::Node& node : tree.nodes()) {
    length += node.volume * square(axis.dot(node.centre - tree.centroid()));
    depth += node.volume * square(across.dot(node.centre - tree.centroid()));
  }
  const double lean = std::atan2(-axis.dot(skull.axes.forward), axis.dot(skull.axes.up));
  const bool is_column = depth < square(0.3) * length && tree.spread() > 3 * skull.radius;
  return is_column && std::abs(lean) > 15 * kDegree && std::abs(lean) < 60 * kDegree ? lean : 0;
}

/// Zero unless the jaw and the neck agree.
double lean_of_neck(const Solid& solid, const Skull& skull) {
  const auto ahead = [&](const Outlet& outlet) {
    return std::atan2(outlet.sum.dot(skull.axes.forward), -outlet.sum.dot(skull.axes.up));
  };
  const Outlet jaw = outlet_at(solid, skull, kJawSphere);
  const double by_jaw = ahead(jaw) - kLevelJaw;
  const double by_neck = ahead(outlet_at(solid, skull, kNeckSphere));
  const double lean = (by_jaw + by_neck) / 2;
  const bool is_plain = jaw.share > 0 && jaw.share < kThickestNeck && std::abs(lean) > kLeastLean &&
                        by_jaw * by_neck > square(kLeastLean) / 2;
  return is_plain ? kShareOfLean * lean : 0;
}

/// A level head carries its muzzle low, at any angle. So only one that is raised tells its pitch.
double lean_of_muzzle(const Solid& solid, const Skull& skull) {
  static const Positions kDirections = sphere_directions(2000);
  Vec3 sum = Vec3::Zero();
  for (const auto& own : kDirections.colwise()) {
    if (own.z() < kMuzzleCone || std::abs(own.x()) > kMuzzleHalfWidth) continue;
    const Vec3 place = skull.centre + kMuzzleSphere * skull.radius * (skull.axes.rotation() * own);
    // By depth, so that a horn or an ear counts for little.
    sum += solid.depth_at(place) * own;
  }
  return sum.isZero(0)
             ? 0
             : std::clamp(std::atan2(sum.y(), sum.z()) - kLevelMuzzle, 0.0, kMostMuzzleLean);
}

}  // namespace

Ball foremost_skull(const Body& body, const Skull& skull) {
  constexpr int kSteps = 12;  // In a radius.
  const auto thickest_at = [&](int ahead) {
    Ball best;
    for (int up = -kSteps / 2; up <= kSteps / 2; ++up) {
      const Vec3 place =
          skull.centre + skull.radius / kSteps * (ahead * skull.axes.forward + up * skull.axes.up);
      const double depth = body.solid.depth_at(place);
      if (depth > best.radius) best = {place, depth};
    }
    return best;
  };
  const double least = kNearlyAsThick * thickest_at(0).radius;
  const double lead = skull.axes.forward.dot(skull.centre - body.tree.centroid());
  if (lead < 0.6 * body.tree.spread() || thickest_at(-kSteps).radius <= least) return skull;
  int ahead = 0;
  while (ahead < 3 * kSteps / 2 && thickest_at(ahead + 1).radius > least) ++ahead;
  // A round head has that much room in it.
  if (ahead <= kSteps / 4) return skull;
  return {thickest_at(ahead).centre, std::midpoint(kNearlyAsThick, 1.0) * skull.radius};
}

Axes pitched_axes(const Body& body, const Skull& skull,
                  const std::map<std::string, Vec3>& landmarks) {
  const auto has = [&](const char* name) { return landmarks.contains(name); };
  // An upright person's hips are under the neck, though the back may be bent.
  const bool is_person =
      has("hips") && !has("left_foreleg_root") && !has("left_wing_root") &&
      (landmarks.at("neck") - landmarks.at("hips")).normalized().y() > std::cos(60 * kDegree);
  double pitch = is_person ? lean_of_neck(body.solid, skull) : 0;
  if (has("left_foreleg_root")) pitch = lean_of_muzzle(body.solid, skull);
  if (pitch == 0) pitch = lean_of_column(body.tree, skull);
  if (pitch == 0) return skull.axes;
  const Vec3& up = skull.axes.up;
  const Vec3& forward = skull.axes.forward;
  return {std::cos(pitch) * up - std::sin(pitch) * forward,
          std::cos(pitch) * forward + std::sin(pitch) * up};
}

bool lies_down(const Body& body, const Ball& skull, const std::map<std::string, Vec3>& landmarks) {
  const MedialTree& tree = body.tree;
  const Vec3 out = skull.centre - tree.centroid();
  if (out.norm() < 1.5 * skull.radius || std::abs(out.y()) > 0.25 * out.norm()) return false;
  for (const std::string limb : {"left_leg", "left_arm"}) {
    if (!landmarks.contains(limb + "_root")) continue;
    const Vec3 trail = landmarks.at(limb + "_root") - landmarks.at(limb + "_tip");
    if (trail.norm() > kLongLeg * skull.radius && trail.normalized().dot(out.normalized()) > 0.9)
      return true;
  }
  // A fish or a snake lies so too, but has no neck.
  return tree.centroid().y() - tree.box().min().y() <
             1.6 * std::max(skull.radius, tree[0].radius) &&
         outlet_at(body.solid, skull, kJawSphere).share < kThickestNeck;
}

}  // namespace sinew
