#include "core/wig/seat/following.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"

// Lengths are shares of the scalp's size.
namespace sinew {
namespace {

/// Of the lattice that spreads a push to the hair around it.
constexpr double kFollowingCell = 0.15;
constexpr int kFollowingRounds = 8;
/// The length of strand over which a root's own move fades out.
constexpr double kRootFollowing = 0.6;
/// A point may sink this far before it is pushed, so that hair at rest is left alone.
constexpr double kFollowingSlack = 0.002;
/// A push sets in gently over this depth, and then weighs this many points that need none.
constexpr double kPushOnset = 0.01;
constexpr double kPushWeight = 6;
/// The most that a point asks for in one round. Deep in a crease, its way out may flip.
constexpr double kLongestPush = 0.04;

Geometry slots_of(const HairPaths& paths) {
  Geometry slots{.origin = paths.hair().origin, .points = Points(3, paths.slot_count())};
  for (int slot = 0; slot < paths.slot_count(); ++slot)
    slots.points.col(slot) = (paths.position(paths.hair(), slot) - slots.origin).cast<float>();
  return slots;
}

}  // namespace

HairFollower::HairFollower(HairPaths paths, const Collider& rest, double scalp_size)
    : paths_(std::move(paths)),
      size_(scalp_size),
      rest_(slots_of(paths_)),
      lattice_(used_bounds(paths_.hair()), kFollowingCell * size_),
      heights_(paths_.slot_count()) {
  parallel_for(paths_.slot_count(), 1024, [&](int slot) {
    heights_[slot] = static_cast<float>(rest.closest(rest_.position(slot)).distance);
  });
  for (const HairPaths::Path& path : paths_.paths()) {
    if (path.root) heights_[path.begin] = -HUGE_VALF;
  }
}

Points HairFollower::smoothed(const Eigen::Matrix4Xf& weighted) const {
  Lattice::Field field = lattice_.spread(weighted, rest_.points);
  for (auto node : field.colwise()) node /= node[3] + 0.01F;
  return lattice_.interpolate(field, rest_.points);
}

void HairFollower::hold_roots(const ScalpPose& pose, double keep_length, Geometry& slots) const {
  const bool are_cards = paths_.hair().kind == Kind::kMesh;
  Eigen::Matrix4Xf card_moves = Eigen::Matrix4Xf::Zero(4, are_cards ? paths_.slot_count() : 0);
  parallel_for(static_cast<int>(paths_.paths().size()), 256, [&](int index) {
    const HairPaths::Path& path = paths_.paths()[index];
    if (!path.root) return;
    const Vec3 move = pose.carry(*path.root) - slots.position(path.begin);
    if (are_cards) {
      card_moves.col(path.begin) = move.cast<float>().homogeneous();
      return;
    }
    const auto rest = paths_.rest(path);
    Vec3 before = Vec3::Zero();
    Vec3 placed = Vec3::Zero();
    for (int k = 0; k < std::ssize(rest); ++k) {
      const Vec3 here = slots.points.col(path.begin + k).cast<double>() +
                        fade_out(rest[k].arc / (kRootFollowing * size_)) * move;
      const double length = k > 0 ? pose.overall.scale * (rest[k].arc - rest[k - 1].arc) : 0;
      const Vec3 segment = here - before;
      placed +=
          k > 0 ? Vec3((1 - keep_length) * segment + keep_length * length * segment.normalized())
                : segment;
      before = here;
      slots.points.col(path.begin + k) = placed.cast<float>();
    }
  });
  if (are_cards) slots.points += smoothed(card_moves);
}

Eigen::Matrix4Xf HairFollower::pushes(const Collider& collider, double scale, double clearance,
                                      const Geometry& slots) const {
  Eigen::Matrix4Xf result(4, paths_.slot_count());
  const ProbeGrid probes(collider, slots);
  parallel_for(paths_.slot_count(), 512, [&](int slot) {
    result.col(slot) << 0, 0, 0, 1;
    const double height = heights_[slot];
    const double floor = scale * (height / (1 + std::max(height, 0.0) / (clearance * size_)) -
                                  kFollowingSlack * size_);
    const Vec3 position = slots.position(slot);
    if (probes.near(position).least_height(position) >= floor) return;
    const SurfacePoint nearest = collider.closest(position);
    const double depth = std::max(floor - nearest.distance, 0.0);
    const double onset = depth / (depth + scale * kPushOnset * size_);
    const double longest = scale * kLongestPush * size_;
    const Vec3 push = onset * longest * std::tanh(depth / longest) * nearest.outward;
    result.col(slot) = ((1 + kPushWeight * onset) * push.homogeneous()).cast<float>();
  });
  return result;
}

Geometry HairFollower::evaluate(const BodyMap& body, const ScalpPose& pose,
                                const Collider& collider, const SeatOptions& options,
                                const std::stop_token& stop) const {
  require_in_range(parameters::SeatHair::kClearance, options.clearance);
  require_in_range(parameters::SeatHair::kKeepLength, options.keep_length);
  Geometry slots{.origin = pose.vertices.rowwise().mean(),
                 .points = Points(3, paths_.slot_count())};
  parallel_for(paths_.slot_count(), 2048, [&](int slot) {
    slots.points.col(slot) =
        (pose.overall(body(rest_.position(slot))) - slots.origin).cast<float>();
  });
  hold_roots(pose, options.keep_length, slots);
  for (int round = 0; round < kFollowingRounds; ++round) {
    throw_if_stopped(stop);
    const Eigen::Matrix4Xf wanted = pushes(collider, pose.overall.scale, options.clearance, slots);
    if (wanted.topRows<3>().isZero(0)) break;
    const Points moves = smoothed(wanted);
    for (int slot = 0; slot < paths_.slot_count(); ++slot) {
      if (heights_[slot] > -HUGE_VALF) slots.points.col(slot) += moves.col(slot);
    }
  }

  const Geometry& hair = paths_.hair();
  Points points = (pose.overall.apply(hair.positions()).colwise() - slots.origin).cast<float>();
  for (int slot = 0; slot < paths_.slot_count(); ++slot) {
    if (paths_.point_of(slot) >= 0) points.col(paths_.point_of(slot)) = slots.points.col(slot);
  }
  Geometry result = deformed(hair, slots.origin, std::move(points));
  if (paths_.is_accessory()) {
    const Positions rest = hair.positions();
    result = deformed(hair, fit_similarity(rest, result.positions()).apply(rest));
  }
  result.axes = pose.axes;
  return result;
}

}  // namespace sinew
