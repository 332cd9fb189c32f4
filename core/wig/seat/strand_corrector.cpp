#include "core/wig/seat/strand_corrector.h"

#include <algorithm>
#include <cmath>

#include "core/base/scalar.h"
#include "core/base/similarity.h"

namespace sinew {
namespace {

constexpr int kMostSweeps = 6;
// Shares of the scalp's size.
constexpr double kLeastClearance = 0.006;
constexpr double kSlack = 3e-4;       // A point this little below its floor is left alone.
constexpr double kCurlRadius = 0.16;  // Hair that bends this tightly all along starts to be a curl.
constexpr double kCurlWindow = 0.6;
constexpr double kDetourStep = 0.015;
constexpr double kLongestDetour = 0.24;

}  // namespace

StrandCorrector::StrandCorrector(const Head& target, double size, double scale, Vec3 centre)
    : target_(target), size_(size), scale_(scale), centre_(std::move(centre)) {}

StrandPoint StrandCorrector::land(Vec3 guess, double height) const {
  Probe latest;
  for (int round = 0; round < 3; ++round) {
    const SurfacePoint skin = target_.skin().closest(guess);
    latest = {guess, skin.distance, skin.outward};
    const double rise = height - skin.distance;
    // Past an open border there is no inside for a buried root to be in.
    if (skin.on_border && height < 0) return {.position = skin.position, .probe = latest};
    guess += rise * skin.outward;
    // On the way to the nearest place, no other can become nearer.
    if (height * rise <= 0) return {.position = guess, .probe = {guess, height, skin.outward}};
    if (std::abs(rise) < 0.3 * kSlack * scale_ * size_) break;
  }
  return {.position = guess, .probe = latest};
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
  if (count < 8) return;
  const auto wanted = [&](std::size_t k) -> Vec3 {
    return strand.points[k].shape - strand.points[k - 1].shape;
  };
  double turning = 0;
  for (std::size_t k = 2; k < count; ++k) {
    // Capped, so that a few sharp corners do not pass for a curl.
    turning += std::min((wanted(k).normalized() - wanted(k - 1).normalized()).norm(),
                        3 * wanted(k).norm() / (kCurlRadius * size_));
  }
  const double tightness =
      turning * kCurlRadius * size_ / std::max<double>(strand.rest.back().arc, size_ / 4);
  const double share = 1 - fade_out(2 * (tightness - 1));
  if (share == 0 || turning < 6) return;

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

bool StrandCorrector::lift(const Strand& strand, double clearance, double trust) const {
  bool has_moved = false;
  for (std::size_t k = 0; k < strand.points.size(); ++k) {
    StrandPoint& point = strand.points[k];
    const double floor = floor_for(strand.rest[k], clearance);
    const double lowest = floor - kSlack * scale_ * size_;
    if (k > 0 && point.least_height() < lowest) {
      // The free space around the point before may reach this one too.
      const Probe& borrowed = strand.points[k - 1].probe;
      if (borrowed.least_height(point.position) > std::max(lowest, 0.0)) point.probe = borrowed;
    }
    if (point.least_height() < lowest) probe(point, trust);
    if (k == 0 && strand.is_rooted) continue;
    if (const auto detour = k > 0 ? way_round(strand, k) : std::nullopt) {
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

void StrandCorrector::clear_of_skin(const Strand& strand) const {
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    if (!lift(strand, kLeastClearance, 0)) return;
  }
  for (std::size_t k = strand.is_rooted ? 1 : 0; k < strand.points.size(); ++k) {
    StrandPoint& point = strand.points[k];
    const double floor = floor_for(strand.rest[k], kLeastClearance);
    for (int round = 0; round < 4; ++round) {
      probe(point, 0);
      if (point.probe.height >= std::min(floor, 0.0) - kSlack * scale_ * size_) break;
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
  return std::sqrt(3 * size_ * distance / scale_) + 2 * segment + kSlack * size_;
}

/// An ear is thin enough to lie between two points, and a shoulder is met head on. The nearest way
/// out would thread the one and crumple the strand on the other, so the strand steps aside.
std::optional<Vec3> StrandCorrector::way_round(const Strand& strand, std::size_t at) const {
  const StrandPoint& before = strand.points[at - 1];
  const StrandPoint& point = strand.points[at];
  const Vec3 from = before.position;
  const double segment = (point.position - from).norm();
  if (strand.rest[at].pierces || strand.rest[at].height <= 0 || before.likely_height() <= 0 ||
      before.least_height() + point.least_height() >= segment) {
    return std::nullopt;
  }
  const Vec3 ahead = (point.position - from).normalized();
  const auto hit = target_.rays().trace(from, ahead, segment);
  if (!hit || (point.likely_height() <= 0 && hit->normal.normalized().dot(ahead) > -0.6))
    return std::nullopt;

  const Vec3 outward = ahead.cross(Vec3(from - centre_).cross(ahead)).normalized();
  const double size = scale_ * size_;
  const double length = segment + 0.1 * size;
  // Outwards is cheapest: hair that goes over an ear is not trapped behind it.
  for (int step = 1; step * kDetourStep <= kLongestDetour; ++step) {
    for (const double angle : {0.0, 0.8, -0.8, 1.6, -1.6}) {
      const double distance = step * kDetourStep * size / (1 + 0.5 * std::abs(angle));
      const Vec3 side = std::cos(angle) * outward + std::sin(angle) * ahead.cross(outward);
      if (!target_.rays().is_blocked(from + distance * side, ahead, length) &&
          !target_.rays().is_blocked(from, side, distance)) {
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
  for (std::size_t k = at; k < strand.points.size() && strand.rest[k].arc - arc < 2 * reach; ++k) {
    strand.points[k].position += fade_out((strand.rest[k].arc - arc) / (2 * reach)) * move;
  }
}

void StrandCorrector::probe(StrandPoint& point, double trust) const {
  if (std::isfinite(point.probe.height) &&
      (point.position - point.probe.at).norm() <= trust * scale_ * size_)
    return;
  const SurfacePoint skin = target_.skin().closest(point.position);
  point.probe = {point.position, skin.distance, skin.outward};
}

}  // namespace sinew
