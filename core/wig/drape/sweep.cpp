#include <algorithm>
#include <cmath>

#include "core/base/easing.h"
#include "core/wig/drape/drape.h"

// The fall of a drape. Lengths are in radii of the source's skull.
namespace sinew {
namespace {

/// Hair that lay this near the source's body was shaped by it. Twice as far off, it was not.
constexpr double kSupportedHeight = 0.9;
/// It has lost that support once it is this much further from the target's body.
constexpr double kLostSupport = 0.4;
/// The length over which a change of direction sets in and wears off.
constexpr double kDrapeStiffness = 0.4;
/// How far ahead hair sees the body coming.
constexpr double kDrapeLookAhead = 0.6;
/// How strongly hair that lands head on is turned away from the head.
constexpr double kDrapeSpread = 0.3;
/// Hair whose ways out nearly cancel bunches up, and does not shoot off along what is left.
constexpr double kLeastHeading = 0.2;
/// A leaning trunk bears the hair whose side has a cosine over these with its own upper side, up to
/// these heights over it.
constexpr double kFirstBorne = -0.5;
constexpr double kWhollyBorne = 0.1;
constexpr double kBorneHeight = 1.5;
constexpr double kUnborneHeight = 2.5;
/// Hair that may part is borne only between these upward parts of the body's normal under it.
constexpr double kFirstBearing = -0.1;
constexpr double kWhollyBearing = 0.45;
/// Hair this near the middle starts within the neck, and has no side to fall on. That part counts
/// as this much greater for it, and it comes out upwards.
constexpr double kSpineWidth = 0.45;
constexpr double kSpineBearing = 0.6;
constexpr double kSpineLift = 2;
/// From this lean on, such hair falls towards the trunk and not down, as steeply as this.
constexpr double kPressingLean = 40 * kDegree;
constexpr double kPressingSlope = 0.5;
/// The length in which friction brings hair back to the path that it had at rest.
constexpr double kFrictionLength = 2;
/// Friction sets in between these upward parts of the skin's normal.
constexpr double kFirstGrip = -0.2;
constexpr double kWholeGrip = 0.5;
/// Upside down, hair would have to fall through the head, so past this tilt it hangs less and less.
constexpr double kGreatestHang = 100 * kDegree;
constexpr double kHangFade = 60 * kDegree;

}  // namespace

/// One fall on one body, in the drape's frame.
class Drape::Sweep {
 public:
  Sweep(const Drape& drape, const HairFlow& flow, const Positions& carried,
        const DrapeTarget& target)
      : drape_(drape),
        flow_(flow),
        target_(target),
        on_target_(target.head_map * drape.frame_),
        from_target_(on_target_.inverse()),
        turn_(Mat3(from_target_.rotation * target.hanging_turn * drape.frame_.rotation)),
        lean_(Mat3(from_target_.rotation * target.lean * on_target_.rotation)),
        carried_(drape.frame_.inverse().apply(carried)),
        places_(carried_),
        thinning_(Positions::Zero(3, carried.cols())),
        courses_(carried.cols()) {
    turn_.angle() *= fade_out((turn_.angle() - kGreatestHang) / kHangFade);
    down_ = turn_ * -Vec3::UnitY();
    upper_side_ = turn_.inverse() * lean_.axis().cross(down_);
  }

  Positions run() {
    for (const int index : flow_.order) {
      const Course above = inherited_course(index);
      const Step step = styled_step(index, above);
      places_.col(index) = step.taken(step.direction);
      if (drape_.nodes_[index].heaviness > 0) fall(index, step, above);
    }
    return drape_.frame_.scale * drape_.frame_.rotation * (places_ - carried_);
  }

 private:
  struct BodyNearby {
    double height;
    Vec3 outward;
  };

  /// What a node passes on to those that hang from it.
  struct Course {
    Vec3 steering = Vec3::Zero();  ///< Round the body.
    double fallen = 0;             ///< From 0 on its styled direction, to 1 on that of falling.
    double height = 0;             ///< Over the body.
    double bearing = 0;            ///< The upward part of the body's normal.
  };

  /// From a node's parents to it. Only its part along the flow is turned and scaled, so the hair
  /// keeps its width.
  struct Step {
    Vec3 from;
    Vec3 direction;
    double length;   // On the source.
    double scale;    // Of the body there.
    double pressed;  // How far its weight presses it on a leaning trunk, from 0 to 1.
    double lifted;   // How far it comes out of such a trunk by the top, from 0 to 1.
    Vec3 away;       // From the head, and level.

    [[nodiscard]] Vec3 taken(const Vec3& heading) const { return from + scale * length * heading; }
  };

  [[nodiscard]] Course inherited_course(int index) const {
    Course sum;
    for (const auto& [parent, weight] : flow_.parents[index]) {
      sum.steering += weight * courses_[parent].steering;
      sum.fallen += weight * courses_[parent].fallen;
      sum.height += weight * courses_[parent].height;
      sum.bearing += weight * courses_[parent].bearing;
    }
    return sum;
  }

  Step styled_step(int index, const Course& above) {
    const Node& node = drape_.nodes_[index];
    const Vec3 rest = drape_.places_.col(index);
    const Vec3 side = Vec3(rest.x(), 0, rest.z()).normalized();
    const double on_spine = 1 - eased(std::abs(rest.x()), kSpineWidth, 2 * kSpineWidth);
    const double on_top =
        eased(above.bearing + kSpineBearing * on_spine, kFirstBearing, kWhollyBearing);
    const double borne = eased(upper_side_.dot(side), kFirstBorne, kWhollyBorne) *
                         (target_.may_part ? on_top : 1) *
                         (1 - eased(above.height, kBorneHeight, kUnborneHeight));
    const Eigen::AngleAxisd whole(Eigen::AngleAxisd(borne * lean_.angle(), lean_.axis()) * turn_);
    const Mat3 turn(Eigen::AngleAxisd(node.hanging * whole.angle(), whole.axis()));

    const Vec3 at_rest = rest - flow_.inherited(drape_.places_, index);
    const Vec3 on_head = carried_.col(index) - flow_.inherited(carried_, index);
    const double scale = target_.scale(drape_.frame_(rest - at_rest / 2));
    thinning_.col(index) = node.hanging * (scale - 1) * node.from_middle;
    const Vec3 step = turn * (on_head + node.hanging * (at_rest - on_head) + thinning_.col(index) -
                              flow_.inherited(thinning_, index));
    const Vec3 direction = turn * flow_.directions.col(index);
    const double length = step.dot(direction);
    const double pressed = borne * eased(lean_.angle(), 0, kPressingLean);
    return {.from = flow_.inherited(places_, index) + step - length * direction,
            .direction = direction,
            .length = length,
            .scale = scale,
            .pressed = pressed,
            .lifted = pressed * on_spine,
            .away = turn * side};
  }

  void fall(int index, const Step& step, Course course) {
    const Node& node = drape_.nodes_[index];
    const double kept = std::exp(-std::max(step.length, 0.0) / kDrapeStiffness);
    course.steering *= kept;
    Vec3 falling = down_ + step.pressed * (step.direction - down_);
    const auto heading = [&]() -> Vec3 {
      const Vec3 sum =
          step.direction + course.fallen * (falling - step.direction) + course.steering;
      return sum / std::max(sum.norm(), kLeastHeading);
    };
    const Vec3 guess = step.taken(heading());
    BodyNearby body = body_near(index, guess);
    if (target_.collider != nullptr && body.height < node.floor)
      body.outward = (body.outward - kSpineLift * step.lifted * down_).normalized();
    course.height = body.height;
    course.bearing = -body.outward.dot(down_);
    const double size = std::min(step.scale, 1.0);

    falling -= step.pressed * kPressingSlope * body.outward;
    const double gap = body.height / size - std::lerp(node.height, node.floor, step.pressed);
    const double supported = 1 - eased(node.height, kSupportedHeight, 2 * kSupportedHeight);
    const double lost = eased(gap, 0, kLostSupport) * std::lerp(supported, 1.0, step.pressed);
    course.fallen = std::lerp(node.hanging * lost, course.fallen, kept);
    if (target_.collider == nullptr) {
      course.steering += (1 - kept) * node.hanging * (1 - course.fallen) *
                         friction(index, guess, heading(), body.outward);
    }

    // It may close on the body as fast as it did on the source.
    const double ahead = kDrapeLookAhead * std::sqrt(size);
    const double approach = node.outward.dot(flow_.directions.col(index));
    const double goal = std::min(size * node.floor, size * node.height + ahead * approach);
    const double shortfall = (goal - body.height) / ahead - body.outward.dot(heading());
    const double head_on = std::max(course.bearing, 0.0);
    course.steering += node.heaviness * std::clamp(shortfall, 0.0, 1.0) *
                       (body.outward + kDrapeSpread * head_on * step.away);

    const Vec3 place = step.taken(heading());
    const double sunk = size * node.floor - body.height - body.outward.dot(place - guess);
    places_.col(index) = place + node.heaviness * std::max(sunk, 0.0) * body.outward;
    courses_[index] = course;
  }

  [[nodiscard]] BodyNearby body_near(int index, const Vec3& place) const {
    if (target_.collider != nullptr) {
      const SurfacePoint nearest = target_.collider->closest(on_target_(place));
      return {nearest.distance / on_target_.scale, from_target_.rotation * nearest.outward};
    }
    const Vec3 normal = from_target_.rotation * target_.stuck_normals.col(index);
    return {drape_.nodes_[index].height + normal.dot(slip(index, place)), normal};
  }

  [[nodiscard]] Vec3 slip(int index, const Vec3& place) const {
    return place - from_target_(target_.stuck_places.col(index));
  }

  /// The turn towards the path that the hair had at rest, where the skin bears its weight.
  [[nodiscard]] Vec3 friction(int index, const Vec3& place, const Vec3& heading,
                              const Vec3& normal) const {
    const double grip =
        eased(-normal.dot(down_), kFirstGrip, kWholeGrip) *
        (1 - eased(drape_.nodes_[index].height, kSupportedHeight / 2, kSupportedHeight));
    const Vec3 back = -slip(index, place);
    return grip / kFrictionLength * (back - back.dot(heading) * heading);
  }

  const Drape& drape_;
  const HairFlow& flow_;
  const DrapeTarget& target_;
  Similarity on_target_;
  Similarity from_target_;
  Eigen::AngleAxisd turn_;  // From following the head to hanging.
  Eigen::AngleAxisd lean_;
  Vec3 down_;
  Vec3 upper_side_;  // Of the leaning trunk, as a direction at rest.
  Positions carried_;
  Positions places_;
  Positions thinning_;  // Each node's move towards the middle of its lock.
  std::vector<Course> courses_;
};

Positions Drape::moves(const Positions& carried, const DrapeTarget& target) const {
  return flow_ ? Sweep(*this, *flow_, carried, target).run() : Positions::Zero(3, carried.cols());
}

}  // namespace sinew
