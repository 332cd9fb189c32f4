#include "core/wig/seat/strand_corrector.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/scalar.h"
#include "core/base/similarity.h"

namespace sinew {
namespace {

/// The most sweeps along a strand before its points are projected straight out of the skin.
constexpr int kMostSweeps = 6;
/// The height over the skin that counts as just clear, as a share of the scalp's size.
constexpr double kLeastClearance = 0.006;
/// A point this little below its floor is left alone, as a share of the scalp's size.
constexpr double kHeightSlack = 3e-4;
/// Hair that bends this tightly all along starts to be a curl, as a share of the scalp's size.
constexpr double kCurlRadius = 0.16;
/// The length of strand to each side that a curl's rotation is fitted to, in scalp sizes.
constexpr double kCurlWindow = 0.6;
/// The step of the search for a way round an obstacle, as a share of the scalp's size.
constexpr double kDetourStep = 0.015;
/// The farthest that a strand steps aside, as a share of the scalp's size.
constexpr double kLongestDetour = 0.24;
/// The same where its neighbours do not step with it, and a longer one would be a stray hair.
constexpr double kLongestLoneDetour = 0.06;
/// The skin counts as flat this far around a probe, as a share of the scalp's size.
constexpr double kProbeTrust = 0.03;
/// How far past its segment a detour must be free, as a share of the scalp's size.
constexpr double kDetourLookAhead = 0.1;
/// The directions in which a detour is tried, about the strand from outwards, in radians.
constexpr std::array kDetourAngles = {0.0, 0.8, -0.8, 1.6, -1.6};
/// How much dearer a detour is than one straight outwards, per radian.
constexpr double kDetourAnglePenalty = 0.5;
/// A segment meets the skin head on if it has this cosine with the inward normal.
constexpr double kHeadOnCosine = 0.6;
/// The most iterations that project a point to a height over the skin.
constexpr int kProjectionIterations = 3;
/// A projection stops at a step below this share of kSlack.
constexpr double kProjectionTolerance = 0.3;
/// The most times that a point which the sweeps left buried is pushed out.
constexpr int kPushOutIterations = 4;
/// The most that a segment is stretched, in the stretch of its whole strand.
constexpr double kMostLocalStretch = 1.8;
/// A strand with fewer points is never a curl.
constexpr int kFewestCurlPoints = 8;
/// The most curvature that one corner counts for, in curvatures of kCurlRadius.
constexpr int kSharpestCurlCorner = 3;
/// Curvature is averaged over a length of at least the scalp's size divided by this.
constexpr int kShortestCurlsPerSize = 4;
/// How fast a strand becomes a curl, per curvature of kCurlRadius above the first.
constexpr int kCurlOnsetRate = 2;
/// A curl turns by at least this much in all, in radians.
constexpr int kLeastCurlTurning = 6;
/// A move's reach squared over its height, which sets how gently it bends, in scalp sizes.
constexpr int kBumpRadius = 3;
/// The segments that are added to a move's reach, so that a coarse strand bends smoothly too.
constexpr int kBumpSegments = 2;
/// A move fades out this many times as far towards the tip as towards the root.
constexpr int kTipwardReach = 2;

}  // namespace

StrandCorrector::StrandCorrector(const Collider& target, double size, double scale, Vec3 centre)
    : target_(target), size_(size), scale_(scale), centre_(std::move(centre)) {}

StrandPoint StrandCorrector::project_to_height(Vec3 guess, double height) const {
  Probe latest;
  for (int round = 0; round < kProjectionIterations; ++round) {
    const SurfacePoint skin = target_.skin().closest(guess);
    latest = {guess, skin.distance, skin.outward};
    const double rise = height - skin.distance;
    // Past an open border there is no inside for a buried root to be in.
    if (skin.on_border && height < 0) {
      guess = skin.position;
      break;
    }
    guess += rise * skin.outward;
    // On the way to the nearest place, no other can become nearer.
    if (height * rise <= 0) {
      latest = {guess, height, skin.outward};
      break;
    }
    if (std::abs(rise) < kProjectionTolerance * kHeightSlack * scale_ * size_) break;
  }
  // The probe is of the skin alone, so it promises no free space where there is more.
  return {.position = guess, .probe = target_.is_skin_alone() ? latest : Probe{}};
}

void StrandCorrector::move_root(const Strand& strand, const StrandPoint& goal, double reach) const {
  const Vec3 move = goal.position - strand.points[0].position;
  strand.points[0].probe = goal.probe;
  const double fade = std::max(reach * size_, reach_for(strand, 0, move.norm()));
  for (std::size_t k = 0; k < strand.points.size(); ++k) {
    strand.points[k].position += fade_out(strand.rest[k].arc / fade) * move;
  }
}

void StrandCorrector::restore_lengths(const Strand& strand, double share) const {
  Vec3 before = strand.points[0].position;
  for (std::size_t k = 1; k < strand.points.size(); ++k) {
    const Vec3 segment = strand.points[k].position - before;
    const double length = scale_ * (strand.points[k].shape - strand.points[k - 1].shape).norm();
    before = strand.points[k].position;
    strand.points[k].position = strand.points[k - 1].position + (1 - share) * segment +
                                share * length * segment.normalized();
  }
}

void StrandCorrector::restore_curls(const Strand& strand) const {
  const std::size_t count = strand.points.size();
  if (count < kFewestCurlPoints) return;
  const auto wanted = [&](std::size_t k) -> Vec3 {
    return strand.points[k].shape - strand.points[k - 1].shape;
  };
  double turning = 0;
  for (std::size_t k = 2; k < count; ++k) {
    // Capped, so that a few sharp corners do not pass for a curl.
    turning += std::min((wanted(k).normalized() - wanted(k - 1).normalized()).norm(),
                        kSharpestCurlCorner * wanted(k).norm() / (kCurlRadius * size_));
  }
  const double tightness = turning * kCurlRadius * size_ /
                           std::max<double>(strand.rest.back().arc, size_ / kShortestCurlsPerSize);
  const double share = 1 - fade_out(kCurlOnsetRate * (tightness - 1));
  if (share == 0 || turning < kLeastCurlTurning) return;

  std::vector<Vec3> segments(count);
  for (std::size_t k = 1; k < count; ++k)
    segments[k] = strand.points[k].position - strand.points[k - 1].position;
  for (std::size_t k = 1; k < count; ++k) {
    Mat3 covariance = Mat3::Zero();
    Vec3 old_axis = Vec3::Zero();
    Vec3 new_axis = Vec3::Zero();
    const auto add = [&](std::size_t j) {
      const double weight =
          fade_out(std::abs(strand.rest[j].arc - strand.rest[k].arc) / (kCurlWindow * size_));
      covariance += weight * segments[j] * wanted(j).transpose();
      old_axis += weight * wanted(j);
      new_axis += weight * segments[j];
      return weight > 0;
    };
    for (std::size_t j = k; j < count && add(j);) ++j;
    for (std::size_t j = k - 1; j > 0 && add(j);) --j;
    const Mat3 turn = nearest_rotation(covariance + new_axis * old_axis.transpose());
    strand.points[k].position = strand.points[k - 1].position + (1 - share) * segments[k] +
                                share * scale_ * turn * wanted(k);
  }
}

bool StrandCorrector::lift(const Strand& strand, double clearance) const {
  return sweep(strand, clearance, kProbeTrust, kLongestDetour);
}

/// A point within `trust` times the size of its last probe takes the skin there as flat.
bool StrandCorrector::sweep(const Strand& strand, double clearance, double trust,
                            double longest_detour) const {
  bool has_moved = false;
  for (std::size_t k = 0; k < strand.points.size(); ++k) {
    StrandPoint& point = strand.points[k];
    const double floor = floor_for(strand.rest[k], clearance);
    const double lowest = floor - kHeightSlack * scale_ * size_;
    if (k > 0 && point.least_height() < lowest) {
      // The free space around the point before may reach this one too.
      const Probe& borrowed = strand.points[k - 1].probe;
      if (borrowed.least_height(point.position) > std::max(lowest, 0.0)) point.probe = borrowed;
    }
    if (point.least_height() < lowest) probe(point, trust);
    if (k == 0 && strand.is_rooted) continue;
    if (const auto detour = k > 0 ? find_detour(strand, k, longest_detour) : std::nullopt) {
      nudge(strand, k, *detour);
      probe(point, 0);
      has_moved = true;
    }
    if (point.likely_height() < lowest) {
      nudge(strand, k, (floor - point.likely_height()) * point.probe.outward);
      has_moved = true;
    }
  }
  return has_moved;
}

bool StrandCorrector::spread_stretch(const Strand& strand) const {
  const std::size_t count = strand.points.size();
  const auto wanted = [&](std::size_t k) {
    return (strand.points[k].shape - strand.points[k - 1].shape).norm();
  };
  const auto length = [&](std::size_t k) {
    return (strand.points[k].position - strand.points[k - 1].position).norm();
  };
  double wanted_sum = 0;
  double sum = 0;
  for (std::size_t k = 1; k < count; ++k) {
    wanted_sum += wanted(k);
    sum += length(k);
  }
  if (!(wanted_sum > 0)) return false;
  const auto most = [&](std::size_t k) { return kMostLocalStretch * sum / wanted_sum * wanted(k); };
  double excess = 0;
  for (std::size_t k = 1; k < count; ++k) excess += std::max(length(k) - most(k), 0.0);
  if (excess == 0) return false;

  // The rest of the strand slides up to close each gap, so the strand keeps its path.
  const std::vector<StrandPoint> old(strand.points.begin(), strand.points.end());
  std::size_t next = 1;
  double ahead = 0;  // Of the place reached, from the point before `next`.
  for (std::size_t k = 1; k < count; ++k) {
    ahead += std::min((old[k].position - old[k - 1].position).norm(), most(k));
    Vec3 segment = old[next].position - old[next - 1].position;
    while (ahead > segment.norm() && next + 1 < count) {
      ahead -= segment.norm();
      ++next;
      segment = old[next].position - old[next - 1].position;
    }
    strand.points[k].position = old[next - 1].position + ahead * segment.normalized();
  }
  return true;
}

void StrandCorrector::clear_of_skin(const Strand& strand) const {
  for (int round = 0; round < kMostSweeps; ++round) {
    if (!sweep(strand, kLeastClearance, 0, kLongestLoneDetour)) return;
  }
  for (std::size_t k = strand.is_rooted ? 1 : 0; k < strand.points.size(); ++k) {
    StrandPoint& point = strand.points[k];
    const double floor = floor_for(strand.rest[k], kLeastClearance);
    for (int round = 0; round < kPushOutIterations; ++round) {
      probe(point, 0);
      if (point.probe.height >= std::min(floor, 0.0) - kHeightSlack * scale_ * size_) break;
      point.position += (floor - point.probe.height) * point.probe.outward;
    }
  }
}

double StrandCorrector::floor_for(const RestPoint& point, double clearance) const {
  // It levels off smoothly, so that hair pressed against the skin keeps its stacking order.
  return scale_ * point.height / (1 + std::max(0.0F, point.height) / (clearance * size_));
}

double StrandCorrector::reach_for(const Strand& strand, std::size_t at, double distance) const {
  // The curvature of a bump is its height over its reach squared, so this bends all alike.
  const double segment = at == 0 ? 0 : strand.rest[at].arc - strand.rest[at - 1].arc;
  return std::sqrt(kBumpRadius * size_ * distance / scale_) + kBumpSegments * segment +
         kHeightSlack * size_;
}

/// An ear is thin enough to lie between two points, and a shoulder is met head on. The nearest way
/// out would thread the one and crumple the strand on the other, so the strand steps aside.
std::optional<Vec3> StrandCorrector::find_detour(const Strand& strand, std::size_t at,
                                                 double longest) const {
  const StrandPoint& before = strand.points[at - 1];
  const StrandPoint& point = strand.points[at];
  const Vec3 from = before.position;
  const double segment = (point.position - from).norm();
  if (strand.rest[at].pierces || strand.rest[at].height <= 0 || before.likely_height() <= 0 ||
      before.least_height() + point.least_height() >= segment) {
    return std::nullopt;
  }
  const Vec3 ahead = (point.position - from).normalized();
  const auto hit = target_.trace(from, ahead, segment);
  if (!hit || (point.likely_height() <= 0 && hit->normal.normalized().dot(ahead) > -kHeadOnCosine))
    return std::nullopt;

  const Vec3 outward = ahead.cross(Vec3(from - centre_).cross(ahead)).normalized();
  const double size = scale_ * size_;
  const double length = segment + kDetourLookAhead * size;
  // A root holds the hair near it, so hair that grows under a collar passes through the collar.
  const double tether = strand.is_rooted ? kMostLocalStretch * strand.rest[at].arc : HUGE_VAL;
  // Outwards is cheapest: hair that goes over an ear is not trapped behind it.
  for (int step = 1; step * kDetourStep <= std::min(longest, tether / size_); ++step) {
    for (const double angle : kDetourAngles) {
      const double distance =
          step * kDetourStep * size / (1 + kDetourAnglePenalty * std::abs(angle));
      const Vec3 side = std::cos(angle) * outward + std::sin(angle) * ahead.cross(outward);
      if (!target_.is_blocked(from + distance * side, ahead, length) &&
          !target_.is_blocked(from, side, distance)) {
        return distance * side;
      }
    }
  }
  return std::nullopt;
}

void StrandCorrector::nudge(const Strand& strand, std::size_t at, const Vec3& move) const {
  const double reach = reach_for(strand, at, move.norm());
  const double arc = strand.rest[at].arc;
  const double reach_back = strand.is_rooted ? std::min(reach, arc) : reach;
  for (std::size_t k = at; k > 0 && arc - strand.rest[k - 1].arc < reach_back; --k) {
    strand.points[k - 1].position += fade_out((arc - strand.rest[k - 1].arc) / reach_back) * move;
  }
  for (std::size_t k = at;
       k < strand.points.size() && strand.rest[k].arc - arc < kTipwardReach * reach; ++k) {
    strand.points[k].position +=
        fade_out((strand.rest[k].arc - arc) / (kTipwardReach * reach)) * move;
  }
}

void StrandCorrector::probe(StrandPoint& point, double trust) const {
  if (std::isfinite(point.probe.height) &&
      (point.position - point.probe.at).norm() <= trust * scale_ * size_)
    return;
  const SurfacePoint skin = target_.closest(point.position);
  point.probe = {point.position, skin.distance, skin.outward};
}

}  // namespace sinew
