#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/scalar.h"
#include "core/creature/autorig/limb_anatomy.h"
#include "core/creature/muscles.h"

namespace sinew {
namespace {

constexpr double kFatOverMuscle = 0.06;  // A share of the limb's radius.
constexpr double kFlexorShortening = 0.27;
constexpr double kLongestLever = 1.3;  // In radii of the limb.
// A hinge is taken to close this far, unless the clip closes it well itself.
constexpr double kUsualClosedBend = 125 * kDegree;
constexpr double kWellClosed = 60 * kDegree;

/// A muscle on one side of a segment. Places are shares of the segment's length, and sizes are
/// shares of the room between its centre and the skin.
struct MuscleLayout {
  const char* role;
  double side;  // 1 inside the bend, and -1 outside.
  double origin;
  double middle;
  double offset;
  double lift;
  double height;
  double width;
  double belly;
  double origin_tendon;
  double insertion_tendon;
};

// A belly swells and thins about its curve. The upper flexor's curve lies on the bone, so all of
// its bulge is outward. The upper extensor's lies under the skin, so it thins without a dent.
constexpr MuscleLayout kUpperFlexor{"flexor", 1, 0.08, 0.59, 0.1, 0.35, 0.5, 0.7, 0.6, 0.24, 0.1};
constexpr MuscleLayout kUpperExtensor{"extensor", -1,  0.1,  0.45, 0.8, -0.25,
                                      0.33,       0.5, 0.42, 0.03, 0.35};
constexpr MuscleLayout kLowerFlexor{"flexor", 1, 0.12, 0.42, 0.48, 0, 0.44, 0.6, 0.36, 0.03, 0.1};
constexpr MuscleLayout kLowerExtensor{"extensor", -1,   0.08, 0.38, 0.52, 0,
                                      0.4,        0.58, 0.34, 0.03, 0.1};

std::string readable_name(std::string name) {
  std::ranges::replace_if(
      name,
      [](char c) { return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9'); },
      '_');
  return name;
}

class MusclePlacer {
 public:
  MusclePlacer(const Character& character, const Flesh& flesh, const Limb& limb)
      : character_(character), flesh_(flesh), limb_(limb) {}

  /// At a `scale` of 0 the muscle would shrink to the limb's centre line.
  [[nodiscard]] Muscle build(const LimbSegment& segment, const MuscleLayout& layout,
                             double scale) const {
    const double side = layout.side * scale;
    const Vec3 sideways = segment.along().cross(segment.inside);
    Muscle muscle;
    muscle.name = readable_name(name_of(segment.joints[0])) + "_" + layout.role;
    muscle.path = {attachment(segment, layout.origin, 0.6 * layout.offset * side),
                   attachment(segment, layout.middle, layout.offset * side)};
    muscle.up = layout.side * segment.inside;
    const double depth = scale * room(segment, layout.middle, layout.side * segment.inside);
    muscle.up_radius = layout.height * depth;
    muscle.lift = layout.lift * depth;
    muscle.radius =
        scale * layout.width *
        std::min(room(segment, layout.middle, sideways), room(segment, layout.middle, -sideways));
    muscle.belly = layout.belly;
    muscle.origin_tendon = layout.origin_tendon;
    muscle.insertion_tendon = layout.insertion_tendon;

    if (&segment == &limb_.lower) {
      muscle.path.push_back(attachment(segment, 0.92, 0.4 * side));
      if (limb_.end_joint >= 0) muscle.path.back().second_joint = name_of(limb_.end_joint);
    } else if (layout.side > 0) {
      muscle.path.push_back(flexor_insertion(muscle));
    } else {
      // It passes over the point of the joint, or it would cut the corner.
      muscle.path.push_back(attachment(segment, 0.95, 0.6 * side));
      muscle.path.push_back(attachment(limb_.lower, 0.06, 0.6 * side));
    }
    return muscle;
  }

  /// Whether the limb's centre line sees all of the muscle, with some fat beyond it.
  [[nodiscard]] bool fits(const Muscle& muscle) const {
    const Geometry mesh = muscle_mesh(Muscles({muscle}).rest());
    for (int p = 0; p < mesh.point_count(); ++p) {
      const Vec3 place = mesh.position(p);
      const FleshSection section = nearest_section(place);
      const Vec3 out = place - section.centre;
      const double needed = out.norm() + kFatOverMuscle * section.radius;
      if (flesh_.depth(section.centre, out.normalized(), needed) < needed) return false;
    }
    return true;
  }

 private:
  [[nodiscard]] const std::string& name_of(int joint) const {
    return character_.joints[joint].name;
  }

  [[nodiscard]] double room(const LimbSegment& segment, double share, const Vec3& way) const {
    const FleshSection section = segment.section_at(share);
    return std::max(flesh_.depth(section.centre, way, 1.3 * section.radius), 0.1 * section.radius);
  }

  [[nodiscard]] MuscleAttachment attachment(const LimbSegment& segment, double share,
                                            double offset) const {
    const Vec3 way = std::copysign(1.0, offset) * segment.inside;
    return {segment.section_at(share).centre + std::abs(offset) * room(segment, share, way) * way,
            name_of(segment.joint_at(share))};
  }

  /// The place on the lower bone that shortens the flexor as wanted. It is deep in the limb, so
  /// that the tendon stays out of the crook.
  [[nodiscard]] MuscleAttachment flexor_insertion(const Muscle& muscle) const {
    const double in_clip = limb_.most_bend - limb_.rest_bend;
    const Eigen::AngleAxisd closing(
        in_clip > kWellClosed ? in_clip : std::max(kUsualClosedBend - limb_.rest_bend, 0.0),
        limb_.axis);
    const Vec3& hinge = limb_.lower.start;
    const Vec3& middle = muscle.path[1].position;
    const double fixed = (middle - muscle.path[0].position).norm();
    MuscleAttachment insertion;
    for (int percent = 5; percent <= 25; ++percent) {
      insertion = attachment(limb_.lower, percent / 100.0, 0.1);
      insertion.joint = name_of(limb_.lower.joints[0]);
      const double open = (insertion.position - middle).norm();
      const double closed = (hinge + closing * (insertion.position - hinge) - middle).norm();
      // A longer lever would lift the tendon out of the crook when the hinge is half closed.
      const bool is_longest =
          percent / 100.0 * limb_.lower.length() > kLongestLever * limb_.lower.sections[0].radius;
      if (is_longest || open - closed >= kFlexorShortening * (fixed + open)) break;
    }
    return insertion;
  }

  [[nodiscard]] FleshSection nearest_section(const Vec3& place) const {
    const FleshSection upper = limb_.upper.section_beside(place);
    const FleshSection lower = limb_.lower.section_beside(place);
    return (place - upper.centre).norm() <= (place - lower.centre).norm() ? upper : lower;
  }

  const Character& character_;
  const Flesh& flesh_;
  const Limb& limb_;
};

}  // namespace

std::vector<Muscle> limb_muscles(const Character& character, const Flesh& flesh, const Limb& limb,
                                 Report& report) {
  const MusclePlacer placer(character, flesh, limb);
  std::vector<Muscle> muscles;
  for (const auto& [segment, layout] :
       {std::pair(&limb.upper, kUpperFlexor), std::pair(&limb.upper, kUpperExtensor),
        std::pair(&limb.lower, kLowerFlexor), std::pair(&limb.lower, kLowerExtensor)}) {
    double fitting = 0;
    double too_large = 1.2;
    for (int halving = 0; halving < 6; ++halving) {
      const double scale = (fitting + too_large) / 2;
      (placer.fits(placer.build(*segment, layout, scale)) ? fitting : too_large) = scale;
    }
    if (fitting > 0.2) {
      muscles.push_back(placer.build(*segment, layout, fitting));
    } else {
      report.warnings.push_back(
          fmt::format("{}: there is no room under the skin for the {} of \"{}\". Add one by hand "
                      "if it is wanted.",
                      character.source, layout.role, character.joints[segment->joints[0]].name));
    }
  }
  return muscles;
}

}  // namespace sinew
