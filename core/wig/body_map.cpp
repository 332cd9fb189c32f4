#include "core/wig/body_map.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"

// Lengths are in radii of the source's skull. A depth is measured down from its centre.
namespace sinew {
namespace {

/// Hair keeps its proportions down to the nape, and then eases into those of the body.
constexpr double kNapeDepth = 1;
constexpr double kSquashEasing = 0.5;
constexpr double kLeastSquash = 0.1;
constexpr double kMostSquash = 1.5;
/// On a body with no waist, hair reaches no more of the way to the ground than this.
constexpr double kShareOfHeight = 0.8;
/// Hair this near a root stays with its scalp, and passes to the body over the next distance.
constexpr double kFirmGrip = 0.25;
constexpr double kGripFade = 0.9;
constexpr int kMostGrippingRoots = 500;
/// Of a person, for a source that is only a head.
constexpr double kUsualWaistDepth = 7;
constexpr double kUsualShoulderDepth = 2.5;
constexpr double kUsualChest = 1.4;
constexpr double kUsualBack = -1.5;
/// Between these depths, hair passes from following the head to hanging.
constexpr double kFirstHanging = 2.1;
constexpr double kWhollyHanging = 4.2;
/// The depth of the place in the neck that it hangs from.
constexpr double kPivotDepth = 1.5;
/// Short hair takes a smaller tilt for a difference in the shape of two heads, and no pose.
constexpr double kLeastTilt = 15 * kDegree;
/// The share of a turn of the head that even the lowest hair is drawn round by.
constexpr double kTurnFollowed = 0.2;
constexpr double kProfileStep = 0.25;
constexpr int kMostProfileSteps = 200;
/// The trunk counts towards a profile this far to each side, which leaves out the arms.
constexpr double kProfileHalfWidth = 1;
/// Hair falls from the sides and back of a head, so it comes no further in than these.
constexpr double kLeastChest = 0.3;
constexpr double kLeastBack = -1.1;
/// Hair that lies along an animal's back swings out from here, by no more than this.
Vec3 nape() { return {0, 0, -0.9}; }
constexpr double kMostSwing = 100 * kDegree;
constexpr double kFastestSwing = 20 * kDegree;  // For each unit of length.
/// How far it then sinks to either side, for each square of its distance from the spine.
constexpr double kDroop = 0.4;

/// Upright, and facing as the trunk does.
Mat3 trunk_rotation(const Head& head) {
  const Vec3 up = head.axes().of_scene().up;
  const auto chest = head.anatomy().landmark("chest");
  const auto beside = head.anatomy().landmark("chest_left");
  const Vec3 left = unit_across(
      up, chest && beside ? Vec3(*beside - *chest) : Vec3(head.axes().rotation().col(0)));
  return Axes{up, left.cross(up)}.rotation();
}

/// Along the body, so that it is the same in any pose.
std::optional<double> way_to_waist(const Head& head) {
  const auto neck = head.anatomy().landmark("neck");
  const auto waist = head.anatomy().landmark("waist");
  if (!neck || !waist || head.anatomy().landmark("left_foreleg_tip")) return std::nullopt;
  return (*neck - head.centre()).norm() + (*waist - *neck).norm();
}

/// From 1 for a trunk that stands under its head, to 0 for one that trails behind it.
double uprightness(const Head& head) {
  const auto neck = head.anatomy().landmark("neck");
  const auto hips = head.anatomy().landmark("hips");
  if (!neck || !hips || !way_to_waist(head)) return 0;
  const double cosine = head.axes().of_scene().up.dot((*neck - *hips).normalized());
  return fade_out((std::acos(std::clamp(cosine, -1.0, 1.0)) - 30 * kDegree) / (30 * kDegree));
}

/// The depth at which hair of that `depth` ends on a body whose waist is `there`, not `here`. The
/// head is a body's own size, so the difference grows from the nape down.
double depth_on_body(double depth, double here, double there) {
  const double from = std::max(here - kNapeDepth, 1.0);
  const double to = std::max(there - kNapeDepth, kLeastSquash * from);
  const double power = std::log1p(to) / std::log1p(from);
  return kNapeDepth + std::expm1(power * std::log1p(depth - kNapeDepth));
}

/// What the length of hair under the nape is multiplied by. `on_target` is the source's frame
/// there.
double squash_for(double depth, const Head& source, const Head& target,
                  const Similarity& on_target) {
  double end = depth;
  if (const auto waist = way_to_waist(target)) {
    const auto own = way_to_waist(source);
    const double rise = target.axes().of_scene().up.dot(on_target.translation - target.centre());
    end = depth_on_body(depth, own ? 2 * *own / source.width() : kUsualWaistDepth,
                        (*waist + rise) / on_target.scale);
  } else if (const auto ground = target.anatomy().landmark("ground")) {
    const double height = target.axes().of_scene().up.dot(on_target.translation - *ground);
    end = std::min(end, kShareOfHeight * height / on_target.scale);
  }
  return std::clamp((end - kNapeDepth) / (depth - kNapeDepth), kLeastSquash, kMostSquash);
}

/// Calls `visit(step, place)` wherever the `level` of an edge of the body passes one of `count`
/// steps.
template <class Level, class Visit>
void each_section(const Head& head, const Similarity& frame, int count, const Level& level,
                  const Visit& visit) {
  for (const TriangleMesh* mesh : {&head.skin().mesh(), &head.obstacles()}) {
    const Positions local = frame.inverse().apply(mesh->vertices);
    Eigen::VectorXd levels(local.cols());
    for (int v = 0; v < local.cols(); ++v) levels[v] = level(local.col(v)) / kProfileStep;
    for (const auto& triangle : mesh->triangles.colwise()) {
      for (int k = 0; k < 3; ++k) {
        const int a = triangle[k];
        const int b = triangle[(k + 1) % 3];
        const double last = std::min(levels[b], count - 1.0);
        for (auto step = static_cast<int>(std::clamp(levels[a] + 1, 0.0, 1.0 * count));
             step <= last; ++step) {
          const double share = (step - levels[a]) / (levels[b] - levels[a]);
          visit(step, Vec3(local.col(a) + share * (local.col(b) - local.col(a))));
        }
      }
    }
  }
}

int step_count(double depth) {
  return static_cast<int>(std::min(depth / kProfileStep + 6, 1.0 * kMostProfileSteps));
}

/// What a place counts less for, if it is off to the side. It lets an arm come and go smoothly.
double sideways_discount(const Vec3& place) {
  return 2 * std::max(std::abs(place.x()) - kProfileHalfWidth, 0.0);
}

/// As hair would drape over it: what has once been pushed out hangs straight from there.
std::vector<Eigen::Vector2d> draped_profile(const Head& head, const Similarity& frame,
                                            double depth) {
  const int count = step_count(depth);
  std::vector<Eigen::Vector2d> profile(count, {kLeastBack, kLeastChest});
  const auto depth_of = [](const Vec3& place) { return -place.y(); };
  each_section(head, frame, count, depth_of, [&](int step, const Vec3& place) {
    profile[step] = {std::min(profile[step][0], place.z() + sideways_discount(place)),
                     std::max(profile[step][1], place.z() - sideways_discount(place))};
  });
  const auto neck = head.anatomy().landmark("neck");
  const double neck_depth = neck ? -frame.inverse()(*neck).y() : kUsualShoulderDepth;
  const bool has_trunk = way_to_waist(head).has_value();
  for (int step = 0; step < count; ++step) {
    Eigen::Vector2d& own = profile[step];
    const double under_neck = step * kProfileStep - neck_depth;
    // Hair hangs beside the face, and not from the chin.
    own[1] = std::lerp(own[1], kLeastChest, fade_out(under_neck / 0.5));
    if (!has_trunk) {
      const double share = 1 - fade_out((step * kProfileStep - kUsualShoulderDepth) / 2);
      own = {std::min(own[0], std::lerp(kLeastBack, kUsualBack, share)),
             std::max(own[1], std::lerp(kLeastChest, kUsualChest, share))};
    }
    if (step > 0)
      own = {std::min(own[0], profile[step - 1][0]), std::max(own[1], profile[step - 1][1])};
  }
  return profile;
}

/// For each distance from the nape, the angle from straight down at which hair would lie along the
/// neck and back.
std::vector<double> swings_over_back(const Head& head, const Similarity& frame, double length) {
  const int count = step_count(length + 2);
  std::vector<double> swings(count);
  const auto from_nape = [](const Vec3& place) { return (place - nape()).tail<2>().norm(); };
  each_section(head, frame, count, from_nape, [&](int step, const Vec3& place) {
    const Vec3 offset = place - nape();
    // What is over the nape is the head.
    const double swing = std::atan2(-offset.z(), -offset.y()) * fade_out(offset.z() / 0.3 + 1) *
                         (1 - fade_out(step * kProfileStep - 0.5));
    swings[step] =
        std::max(swings[step], std::min(swing, kMostSwing) - sideways_discount(2 * place));
  });
  for (int step = count - 2; step >= 0; --step)
    swings[step] = std::max(swings[step], swings[step + 1] - kFastestSwing * kProfileStep);
  for (int step = 2; step < count; ++step) {
    const double hanging = std::asin(std::sin(swings[step - 1]) * (step - 1) / step);
    swings[step] =
        std::max({swings[step], hanging, swings[step - 1] - kFastestSwing * kProfileStep});
  }
  return swings;
}

/// Blurred, and a little early, since hair starts to swing out before it gets there.
template <class Value>
Value profile_at(const std::vector<Value>& profile, double depth) {
  constexpr int kBlurSteps = 3;
  const double middle = std::clamp(depth / kProfileStep + 1, 0.0, 1.0 * kMostProfileSteps);
  Value sum = 0 * profile.front();
  double total = 0;
  for (int step = static_cast<int>(middle) - kBlurSteps + 1; step <= middle + kBlurSteps; ++step) {
    const double weight = fade_out(std::abs(step - middle) / kBlurSteps);
    sum += weight * profile[std::clamp(step, 0, static_cast<int>(profile.size()) - 1)];
    total += weight;
  }
  return sum / total;
}

}  // namespace

BodyMap::BodyMap(const Geometry& hair, const Roots& roots, const Head& source, const Head& target,
                 const Similarity& head_map, Change change)
    : frame_{trunk_rotation(source), source.width() / 2, source.centre()},
      to_frame_(frame_.inverse()) {
  const Vec3 down = -frame_.rotation.col(1) / frame_.scale;
  const double depth = (down.cast<float>().transpose() * hair.points).maxCoeff() +
                       down.dot(hair.origin - frame_.translation);
  if (!(depth > kNapeDepth + kSquashEasing)) return;
  const Similarity on_target = head_map * frame_;

  if (change == Change::kCharacter) squash_ = squash_for(depth, source, target, on_target);

  const double is_long = 1 - fade_out(depth - kUsualShoulderDepth);
  // The longer hair is, the higher up its weight draws it.
  first_hanging_ =
      kFirstHanging * fade_out((depth - kFirstHanging) / (2 * kWhollyHanging - 2 * kFirstHanging));
  if (depth > kFirstHanging) {
    to_trunk_ = Mat3(on_target.rotation.transpose() * trunk_rotation(target));
    const double angle = to_trunk_.angle();
    const double share = change == Change::kCharacter
                             ? 1 - (1 - is_long) * fade_out(angle / kLeastTilt)
                             : 1 - kTurnFollowed * square(to_trunk_.axis().y());
    // Upside down, hair would have to fall through the head.
    to_trunk_.angle() *= share * fade_out((angle - 100 * kDegree) / (60 * kDegree));
  }
  if (is_long > 0 && target.anatomy().landmark("chest")) {
    const Vec3 pivot(0, -mapped_depth(kPivotDepth), 0);
    const Similarity hanging =
        on_target * Similarity{to_trunk_.toRotationMatrix(), 1, pivot - to_trunk_ * pivot};
    draping_ = is_long * uprightness(target);
    if (draping_ > 0) {
      source_profile_ = draped_profile(source, frame_, depth);
      target_profile_ = draped_profile(target, hanging, mapped_depth(depth));
    }
    if (draping_ < is_long) {
      swings_ = swings_over_back(target, hanging, mapped_depth(depth));
      const std::vector<double> own = swings_over_back(source, frame_, depth);
      for (std::size_t step = 0; step < swings_.size(); ++step) {
        const double more = swings_[step] - own[std::min(step, own.size() - 1)];
        swings_[step] = (is_long - draping_) * std::max(more, 0.0);
      }
    }
  }
  if (std::abs(squash_ - 1) < 1e-4 && to_trunk_.angle() < 1e-4 && draping_ == 0 && swings_.empty())
    return;
  const auto some = Eigen::seq(0, Eigen::last, roots.positions.cols() / kMostGrippingRoots + 1);
  roots_.emplace(to_frame_.apply(roots.positions(Eigen::all, some)).cast<float>());
}

double BodyMap::mapped_depth(double depth) const {
  const double past = depth - kNapeDepth;
  const double eased = past > kSquashEasing
                           ? past
                           : square(std::max(past + kSquashEasing, 0.0)) / (4 * kSquashEasing);
  return depth + (squash_ - 1) * eased;
}

Vec3 BodyMap::on_body(Vec3 place) const {
  const double depth = -place.y();
  const double hanging = 1 - fade_out((depth - first_hanging_) / (kWhollyHanging - first_hanging_));
  place.y() = -mapped_depth(depth);
  if (draping_ > 0) {
    const Eigen::Vector2d from = profile_at(source_profile_, depth);
    const Eigen::Vector2d change = profile_at(target_profile_, -place.y()) - from;
    const double is_behind = fade_out((place.z() - from[0]) / (from[1] - from[0]));
    place.z() += draping_ * hanging * std::lerp(change[1], change[0], is_behind);
  }
  if (!swings_.empty()) {
    const double swing = profile_at(swings_, (place - nape()).tail<2>().norm());
    const double share =
        (1 - fade_out(depth / kPivotDepth + 0.3)) * fade_out((place.z() + 0.9) / 0.9);
    place.z() += share * std::sin(swing) * kDroop * std::min(square(place.x()), 3.0);
    place = nape() + Eigen::AngleAxisd(share * swing, Vec3::UnitX()) * (place - nape());
  }
  const Vec3 pivot(0, -mapped_depth(kPivotDepth), 0);
  return pivot + Eigen::AngleAxisd(hanging * to_trunk_.angle(), to_trunk_.axis()) * (place - pivot);
}

Vec3 BodyMap::operator()(const Vec3& position) const {
  if (!roots_) return position;
  const Vec3 place = to_frame_(position);
  const double grip =
      fade_out((roots_->nearest(place.cast<float>()).distance - kFirmGrip) / kGripFade);
  return frame_(grip * place + (1 - grip) * on_body(place));
}

Geometry BodyMap::apply(const Geometry& hair) const {
  if (!roots_) return hair;
  Points points(3, hair.point_count());
  parallel_for(hair.point_count(), 4096, [&](int point) {
    points.col(point) = ((*this)(hair.position(point)) - hair.origin).cast<float>();
  });
  return deformed(hair, hair.origin, std::move(points));
}

}  // namespace sinew
