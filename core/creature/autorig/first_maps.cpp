#include <algorithm>
#include <cmath>

#include "core/base/scalar.h"
#include "core/creature/autorig/limb_anatomy.h"
#include "core/creature/skin.h"
#include "core/geometry/point_values.h"
#include "core/mesh/edge_paths.h"

namespace sinew {
namespace {

constexpr double kBoundFeather = 0.04;  // A share of the character's size.
// The trunk's fat finds a limb's bone near its root, and the limb would drag a dimple into it.
constexpr double kBoundAroundRoot = 0.9;
constexpr double kSlideOverMuscle = 0.7;
constexpr double kSlideOverJoint = 0.5;
// A belly travels far under the skin, which rounds it off and is not dragged along.
constexpr double kMaxSlideOnLimb = 0.04;
constexpr double kBendOnLimb = 8;
// Firm fat passes a bulge on to the skin, where soft fat would swallow it.
constexpr double kFatKeptOnLimb = 0.9;
constexpr double kFatKeptOnTrunk = 0.5;
// A crook, an armpit and a groin are squeezed from both sides, so the fat there is soft.
constexpr double kFatKeptInFold = 0.27;

/// A limb whose last bone runs to its tip has its hand or foot on that bone.
bool is_in_jointless_hand(const BodyPlan& plan, int joint, const Vec3& place) {
  return std::ranges::any_of(plan.limbs, [&](const Limb& limb) {
    const LimbSegment& lower = limb.lower;
    return limb.end_joint < 0 && joint == lower.joints.back() &&
           (place - lower.start).dot(lower.along()) > 0.65 * lower.length();
  });
}

bool must_be_bound(const Character& character, const Flesh& flesh, const BodyPlan& plan,
                   int vertex) {
  const int joint = flesh.main_joint[vertex];
  if (flesh.is_rigid[vertex] || flesh.is_loose[vertex] || plan.is_extremity[joint]) return true;
  const int point = flesh.point[vertex];
  double share = 0;
  for (int k = 0; k < character.weights.rows(); ++k)
    if (plan.is_extremity[character.influences(k, point)]) share += character.weights(k, point);
  return share > 0.5 * character.weights.col(point).sum() ||
         is_in_jointless_hand(plan, joint, flesh.clean.mesh.vertices.col(vertex));
}

/// 1 on the skin over a hinge, wrist or ankle, falling to 0 over the muscles.
double nearness_to_joint(const std::vector<Limb>& limbs, const Vec3& place) {
  double nearness = 0;
  for (const Limb& limb : limbs) {
    for (const FleshSection& joint : {limb.lower.sections.front(), limb.lower.sections.back()})
      nearness = std::max(nearness, fade_out((place - joint.centre).norm() / joint.radius - 1.2));
  }
  return nearness;
}

/// 1 on the skin inside the bend of a hinge, falling to 0 around it.
double nearness_to_crook(const std::vector<Limb>& limbs, const Vec3& place) {
  double nearness = 0;
  for (const Limb& limb : limbs) {
    const FleshSection& hinge = limb.lower.sections.front();
    const Vec3 crook =
        hinge.centre + hinge.radius * (limb.upper.inside + limb.lower.inside).normalized();
    nearness = std::max(nearness, fade_out((place - crook).norm() / hinge.radius - 1));
  }
  return nearness;
}

/// 1 on the skin around a shoulder or a hip, and short of the limb's bellies.
double nearness_to_root(const std::vector<Limb>& limbs, const Vec3& place) {
  double nearness = 0;
  for (const Limb& limb : limbs) {
    const LimbSegment& upper = limb.upper;
    const Vec3 offset = (place - upper.start) / upper.length();
    nearness = std::max(
        nearness, fade_out(4 * offset.norm() - 2) * fade_out(5 * offset.dot(upper.along()) - 1));
  }
  return nearness;
}

/// 1 on the skin of a limb, falling to 0 on the trunk.
double nearness_to_limb(const std::vector<Limb>& limbs, const Vec3& place) {
  double nearness = 0;
  for (const Limb& limb : limbs) {
    for (const LimbSegment* segment : {&limb.upper, &limb.lower}) {
      const FleshSection section = segment->section_beside(place);
      nearness =
          std::max(nearness, fade_out((place - section.centre).norm() / section.radius - 1.3));
    }
  }
  return nearness;
}

}  // namespace

Geometry first_maps(const Character& character, const Flesh& flesh, const BodyPlan& plan) {
  const TriangleMesh& mesh = flesh.clean.mesh;
  const double feather = kBoundFeather * flesh.size;
  std::vector<int> bound;
  for (int v = 0; v < mesh.vertex_count(); ++v)
    if (must_be_bound(character, flesh, plan, v)) bound.push_back(v);
  const Eigen::VectorXd from_bound = EdgeGeodesics(mesh).distances(bound, feather);

  Geometry maps = character.mesh;
  const SkinOptions usual;
  Eigen::MatrixXd values(5, maps.point_count());
  for (int p = 0; p < maps.point_count(); ++p) {
    const int v = flesh.clean.vertex_of_point[p];
    const Vec3 place = maps.position(p);
    const double on_limb = nearness_to_limb(plan.limbs, place);
    const double in_crook = nearness_to_crook(plan.limbs, place);
    const double at_root = nearness_to_root(plan.limbs, place);
    const double kept = std::lerp(kFatKeptOnTrunk, kFatKeptOnLimb, on_limb);
    values.col(p) << (v < 0 ? 1
                            : std::max(fade_out(from_bound[v] / feather),
                                       kBoundAroundRoot * at_root)),
        std::lerp(kSlideOverMuscle, kSlideOverJoint, nearness_to_joint(plan.limbs, place)),
        std::lerp(kept, kFatKeptInFold, std::max(in_crook, at_root)),
        std::lerp(usual.max_slide, kMaxSlideOnLimb, on_limb),
        std::lerp(usual.bend, kBendOnLimb, on_limb * (1 - in_crook));
  }
  maps.attributes = {
      point_attribute("bound", values.row(0)), point_attribute("slide", values.row(1)),
      point_attribute("fat_keep", values.row(2)), point_attribute("max_slide", values.row(3)),
      point_attribute("bend", values.row(4))};
  return maps;
}

}  // namespace sinew
