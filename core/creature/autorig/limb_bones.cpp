#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/creature/autorig/limb_anatomy.h"

namespace sinew {
namespace {

constexpr int kBoneSides = 12;
// Shares of the limb's radius.
constexpr double kShaftRadius = 0.3;
constexpr double kKnobRadius = 0.67;
// A knob moves this share of the way from the pivot to the limb's centre. Far from the pivot, the
// two knobs of a hinge would part as it closed, and square it off.
constexpr double kKnobCentring = 0.6;
constexpr double kMostBoneDepth = 0.88;  // A share of the way to the skin.

/// A circle of a capsule, as seen from the centre of one of its ends.
struct BoneRing {
  Vec3 centre;
  double radius;
  double angle;  // From the bone's direction.
};

/// The rings of one end, from its pole to the shaft. `pole` is 0 or pi.
std::vector<BoneRing> end_rings(const LimbSegment& segment, double share, bool is_knob,
                                double pole) {
  FleshSection section = segment.section_at(share);
  const Vec3 pivot = segment.start + share * (segment.end - segment.start);
  const Vec3 shift = (1 - kKnobCentring) * (pivot - section.centre);
  // Some rigs have their pivots on the skin.
  if (is_knob) section.centre += shift / std::max(1.0, 2 * shift.norm() / section.radius);
  const double radius = (is_knob ? kKnobRadius : kShaftRadius) * section.radius;
  const int count = is_knob ? 7 : 3;
  // With these, two ends that meet share no ring, which welding would join.
  const double step = std::numbers::pi / (is_knob ? 7.5 : 4.5);
  std::vector<BoneRing> rings(count);
  for (int k = 0; k < count; ++k) rings[k] = {section.centre, radius, std::abs(pole - k * step)};
  return rings;
}

/// The first and last rings are poles.
void add_capsule(const Flesh& flesh, const LimbSegment& segment, const std::vector<BoneRing>& rings,
                 std::vector<Vec3>& points, Geometry& bones) {
  const int first = static_cast<int>(points.size());
  const int last_ring = static_cast<int>(rings.size()) - 1;
  const Vec3 along = segment.along();
  for (int k = 0; k <= last_ring; ++k) {
    const BoneRing& ring = rings[k];
    for (int side = 0; side < (k == 0 || k == last_ring ? 1 : kBoneSides); ++side) {
      const Vec3 out =
          Eigen::AngleAxisd(2 * std::numbers::pi * side / kBoneSides, along) * segment.inside;
      const Vec3 way = std::cos(ring.angle) * along + std::sin(ring.angle) * out;
      const double depth =
          kMostBoneDepth * flesh.depth(ring.centre, way, ring.radius / kMostBoneDepth);
      points.emplace_back(ring.centre + std::max(depth, 0.05 * ring.radius) * way);
    }
  }
  const auto at = [&](int ring, int side) {
    return first + 1 + (ring - 1) * kBoneSides + side % kBoneSides;
  };
  for (int side = 0; side < kBoneSides; ++side) {
    bones.add_element(std::array{first, at(1, side + 1), at(1, side)});
    for (int k = 1; k + 1 < last_ring; ++k)
      bones.add_element(
          std::array{at(k, side), at(k, side + 1), at(k + 1, side + 1), at(k + 1, side)});
    bones.add_element(
        std::array{at(last_ring - 1, side), at(last_ring - 1, side + 1), at(last_ring, 0)});
  }
}

}  // namespace

Geometry limb_bones(const Character& character, const Flesh& flesh,
                    const std::vector<Limb>& limbs) {
  Geometry bones{.source = character.source, .kind = Kind::kMesh, .axes = character.mesh.axes};
  std::vector<Vec3> points;
  std::vector<std::int32_t> objects;
  std::vector<std::string> names;
  for (const Limb& limb : limbs) {
    for (const LimbSegment* segment : {&limb.upper, &limb.lower}) {
      const bool is_upper = segment == &limb.upper;
      const int count = static_cast<int>(segment->joints.size());
      for (int k = 0; k < count; ++k) {
        const bool is_last = k + 1 == count;
        // A last bone's end is on the skin, so the capsule stops short of it.
        const double reach = is_upper || limb.end_joint >= 0 ? 1 : 0.9;
        const double end = is_last ? reach : segment->shares[k + 1];
        std::vector<BoneRing> rings =
            end_rings(*segment, segment->shares[k], !is_upper && k == 0, std::numbers::pi);
        const std::vector<BoneRing> far = end_rings(*segment, end, is_upper && is_last, 0);
        rings.insert(rings.end(), far.rbegin(), far.rend());
        add_capsule(flesh, *segment, rings, points, bones);
        objects.resize(bones.element_count(), static_cast<std::int32_t>(names.size()));
        names.push_back(character.joints[segment->joints[k]].name);
      }
    }
  }
  if (points.empty()) return bones;
  bones.set_positions(Positions::Map(points[0].data(), 3, std::ssize(points)));
  bones.set_attribute({"object", Domain::kElement, 1, std::move(objects), std::move(names)});
  return bones;
}

}  // namespace sinew
