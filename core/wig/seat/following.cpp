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
/// The most that a point asks for in one round.
constexpr double kLongestPush = 0.04;
/// The way out is averaged over this radius, so that it turns gradually in a crease.
constexpr double kOutwardBlur = 0.05;

/// The gradient of the distance, by finite differences at the corners of a tetrahedron.
Vec3 blurred_outward(const Collider& collider, const Vec3& position, double radius) {
  Vec3 gradient = Vec3::Zero();
  for (const Vec3& corner : {Vec3(1, 1, 1), Vec3(1, -1, -1), Vec3(-1, 1, -1), Vec3(-1, -1, 1)}) {
    const Vec3 direction = corner.normalized();
    gradient += collider.closest(position + radius * direction).distance * direction;
  }
  return 0.75 / radius * gradient;
}

Geometry slots_of(const std::vector<HairPaths>& layers) {
  Geometry slots{.origin = layers.front().hair().origin};
  for (const HairPaths& layer : layers) {
    const int first = slots.point_count();
    slots.points.conservativeResize(3, first + layer.slot_count());
    for (int slot = 0; slot < layer.slot_count(); ++slot) {
      slots.points.col(first + slot) =
          (layer.position(layer.hair(), slot) - slots.origin).cast<float>();
    }
  }
  return slots;
}

std::vector<bool> root_slots(const std::vector<HairPaths>& layers) {
  std::vector<bool> is_root;
  for (const HairPaths& layer : layers) {
    const std::size_t first = is_root.size();
    is_root.resize(first + layer.slot_count());
    for (const HairPaths::Path& path : layer.paths())
      is_root[first + path.begin] = path.root.has_value();
  }
  return is_root;
}

/// The layer whose slots start at `first`. A point that is in no path moves with the head.
Geometry layer_at(const HairPaths& layer, int first, const Geometry& slots, const ScalpPose& pose) {
  const Geometry& hair = layer.hair();
  const Positions rest = hair.positions();
  Points points = (pose.overall.apply(rest).colwise() - slots.origin).cast<float>();
  for (int slot = 0; slot < layer.slot_count(); ++slot) {
    if (layer.point_of(slot) >= 0)
      points.col(layer.point_of(slot)) = slots.points.col(first + slot);
  }
  Geometry result = deformed(hair, slots.origin, std::move(points));
  if (layer.is_accessory())
    result = deformed(hair, fit_similarity(rest, result.positions()).apply(rest));
  result.axes = pose.axes;
  return result;
}

}  // namespace

GroomFollower::GroomFollower(std::vector<HairPaths> layers, const PosedBody& rest,
                             double scalp_size)
    : layers_(std::move(layers)),
      size_(scalp_size),
      rest_(slots_of(layers_)),
      is_root_(root_slots(layers_)),
      drape_(rest_, is_root_, rest.head),
      lattice_({rest_.points.rowwise().minCoeff(), rest_.points.rowwise().maxCoeff()},
               kFollowingCell * size_),
      heights_(rest_.point_count()) {
  parallel_for(rest_.point_count(), 1024, [&](int slot) {
    heights_[slot] = static_cast<float>(rest.collider.closest(rest_.position(slot)).distance);
  });
}

std::size_t GroomFollower::byte_size() const {
  std::size_t size = drape_.byte_size() + 4 * sizeof(float) * heights_.size();
  for (const HairPaths& layer : layers_) size += layer.byte_size();
  return size;
}

Points GroomFollower::smoothed(const Eigen::Matrix4Xf& weighted) const {
  Lattice::Field field = lattice_.spread(weighted, rest_.points);
  for (auto node : field.colwise()) node /= node[3] + 0.01F;
  return lattice_.interpolate(field, rest_.points);
}

void GroomFollower::hold_roots(const HairPaths& layer, int first, const ScalpPose& pose,
                               double keep_length, Geometry& slots) const {
  const bool are_cards = layer.hair().kind == Kind::kMesh;
  Eigen::Matrix4Xf card_moves = Eigen::Matrix4Xf::Zero(4, are_cards ? slots.point_count() : 0);
  parallel_for(static_cast<int>(layer.paths().size()), 256, [&](int index) {
    const HairPaths::Path& path = layer.paths()[index];
    if (!path.root) return;
    const int root = first + path.begin;
    const Vec3 move = pose.carry(*path.root) - slots.position(root);
    if (are_cards) {
      card_moves.col(root) = move.cast<float>().homogeneous();
      return;
    }
    const auto rest = layer.rest(path);
    Vec3 before = Vec3::Zero();
    Vec3 placed = Vec3::Zero();
    for (int k = 0; k < std::ssize(rest); ++k) {
      const Vec3 here = slots.points.col(root + k).cast<double>() +
                        fade_out(rest[k].arc / (kRootFollowing * size_)) * move;
      const double length = k > 0 ? pose.overall.scale * (rest[k].arc - rest[k - 1].arc) : 0;
      const Vec3 segment = here - before;
      placed +=
          k > 0 ? Vec3((1 - keep_length) * segment + keep_length * length * segment.normalized())
                : segment;
      before = here;
      slots.points.col(root + k) = placed.cast<float>();
    }
  });
  if (!are_cards) return;
  slots.points.middleCols(first, layer.slot_count()) +=
      smoothed(card_moves).middleCols(first, layer.slot_count());
}

Eigen::Matrix4Xf GroomFollower::pushes(const Collider& collider, double scale, double clearance,
                                       const Geometry& slots) const {
  Eigen::Matrix4Xf result(4, slots.point_count());
  const ProbeGrid probes(collider, slots);
  parallel_for(slots.point_count(), 512, [&](int slot) {
    result.col(slot) << 0, 0, 0, 1;
    if (is_root_[slot]) return;
    const double height = heights_[slot];
    const double floor = scale * (height / (1 + std::max(height, 0.0) / (clearance * size_)) -
                                  kFollowingSlack * size_);
    const Vec3 position = slots.position(slot);
    if (probes.near(position).least_height(position) >= floor) return;
    const double depth = floor - collider.closest(position).distance;
    if (depth <= 0) return;
    const double onset = depth / (depth + scale * kPushOnset * size_);
    const double longest = scale * kLongestPush * size_;
    const Vec3 push = onset * longest * std::tanh(depth / longest) *
                      blurred_outward(collider, position, scale * kOutwardBlur * size_);
    result.col(slot) = ((1 + kPushWeight * onset) * push.homogeneous()).cast<float>();
  });
  return result;
}

std::vector<Geometry> GroomFollower::evaluate(const PosedBody& body, const ScalpPose& pose,
                                              const SeatOptions& options,
                                              const std::stop_token& stop) const {
  require_in_range(parameters::SeatHair::kClearance, options.clearance);
  require_in_range(parameters::SeatHair::kKeepLength, options.keep_length);
  Geometry slots = rest_;
  drape_.hang(body.head, pose.overall, slots);
  const Vec3 origin = pose.vertices.rowwise().mean();
  parallel_for(slots.point_count(), 2048, [&](int slot) {
    slots.points.col(slot) = (pose.overall(slots.position(slot)) - origin).cast<float>();
  });
  slots.origin = origin;
  for (int first = 0; const HairPaths& layer : layers_) {
    hold_roots(layer, first, pose, options.keep_length, slots);
    first += layer.slot_count();
  }
  for (int round = 0; round < kFollowingRounds; ++round) {
    throw_if_stopped(stop);
    const Eigen::Matrix4Xf wanted =
        pushes(body.collider, pose.overall.scale, options.clearance, slots);
    if (wanted.topRows<3>().isZero(0)) break;
    const Points moves = smoothed(wanted);
    for (int slot = 0; slot < slots.point_count(); ++slot) {
      if (!is_root_[slot]) slots.points.col(slot) += moves.col(slot);
    }
  }
  std::vector<Geometry> results;
  results.reserve(layers_.size());
  for (int first = 0; const HairPaths& layer : layers_) {
    results.push_back(layer_at(layer, first, slots, pose));
    first += layer.slot_count();
  }
  return results;
}

}  // namespace sinew
