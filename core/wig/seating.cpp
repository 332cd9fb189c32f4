#include "core/wig/seating.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/geometry/errors.h"
#include "core/geometry/parallel.h"
#include "core/geometry/scalar.h"
#include "core/wig/cranium.h"

namespace sinew {
namespace {

constexpr int kMostSampledPoints = 40'000;
constexpr int kFieldRounds = 4;
constexpr int kMostLifts = 6;
// Shares of the scalp's size.
constexpr double kLastClearance = 0.006;
constexpr double kCrownSlack = 0.025;
constexpr double kLongestDrift = 0.04;
// A point that must move outvotes this many neighbours that need not.
constexpr float kUrgentWeight = 4;

}  // namespace

/// One evaluation's inputs.
struct Seating::Pass {
  const Geometry& hair;
  const ScalpPose& scalp;
  const SeatOptions& options;
  const std::stop_token& stop;
  StrandMender mender;
  double root_scale;

  [[nodiscard]] Vec3 land(const Vec3& guess, const RestPoint& root) const {
    return mender.land(guess, root_scale * root.height);
  }
};

Seating::Seating(const Geometry& hair, const Roots& roots, const Head& source, const Scalp& scalp)
    : hair_(hair), size_(scalp.size()) {
  add_paths(roots, scalp);
  measure_rest(source);
  const Vec3 crown = highest_point(source, scalp.centre(), size_) - hair.origin;
  crown_gap_ = (hair.points.colwise() - crown.cast<float>()).colwise().norm().minCoeff();

  const int stride = static_cast<int>(point_of_slot_.size()) / kMostSampledPoints + 1;
  std::vector<int> sampled_points;
  sample_starts_ = {0};
  for (int path = 0; path < std::ssize(paths_); path += stride) {
    sampled_paths_.push_back(path);
    sampled_points.insert(sampled_points.end(), point_of_slot_.begin() + paths_[path].begin,
                          point_of_slot_.begin() + paths_[path].end);
    sample_starts_.push_back(static_cast<int>(sampled_points.size()));
  }
  sample_rest_ = hair.points(Eigen::all, sampled_points);
  for (const double cell : {0.25, 0.08}) lattices_.emplace_back(used_bounds(hair), cell * size_);
}

void Seating::add_paths(const Roots& roots, const Scalp& scalp) {
  const auto add = [&](std::span<const std::int32_t> points) -> Path& {
    const int begin = static_cast<int>(point_of_slot_.size());
    point_of_slot_.insert(point_of_slot_.end(), points.begin(), points.end());
    return paths_.emplace_back(Path{begin, static_cast<int>(point_of_slot_.size())});
  };
  if (hair_.kind == Kind::kCurves) {
    for (int strand = 0; strand < hair_.element_count(); ++strand) {
      Path& path = add(hair_.element(strand));
      path.root.emplace();
      if (roots.points[strand] != point_of_slot_[path.begin]) {
        std::reverse(point_of_slot_.begin() + path.begin, point_of_slot_.end());
      }
    }
  } else {
    std::vector<bool> is_used(hair_.point_count());
    for (const int point : hair_.corners) is_used[point] = true;
    for (int point = 0; point < hair_.point_count(); ++point) {
      if (!is_used[point]) continue;
      Path& path = add({&point, 1});
      if (std::ranges::binary_search(roots.points, point)) path.root.emplace();
    }
  }
  parallel_for(static_cast<int>(paths_.size()), 512, [&](int p) {
    if (paths_[p].root)
      paths_[p].root = scalp.anchor(hair_.position(point_of_slot_[paths_[p].begin]));
  });
}

void Seating::measure_rest(const Head& source) {
  rest_.resize(point_of_slot_.size());
  parallel_for(static_cast<int>(paths_.size()), 64, [&](int p) {
    for (int slot = paths_[p].begin; slot < paths_[p].end; ++slot) {
      const Vec3 position = hair_.position(point_of_slot_[slot]);
      RestPoint& point = rest_[slot];
      point.height = static_cast<float>(source.skin().closest(position).distance);
      if (slot == paths_[p].begin) continue;
      const RestPoint& before = rest_[slot - 1];
      const Vec3 back = hair_.position(point_of_slot_[slot - 1]) - position;
      point.arc = before.arc + static_cast<float>(back.norm());
      point.pierces = before.height <= 0 ||
                      (point.height + before.height < back.norm() &&
                       source.rays().is_blocked(position, back.normalized(), back.norm()));
    }
  });
}

/// Roots keep their height relative to the spread of their own layer, which may have grown less
/// than the whole scalp.
double Seating::root_scale(const ScalpPose& scalp) const {
  Positions before(3, sampled_paths_.size());
  Positions after(3, sampled_paths_.size());
  int count = 0;
  for (const int index : sampled_paths_) {
    const Path& path = paths_[index];
    if (!path.root) continue;
    before.col(count) = hair_.position(point_of_slot_[path.begin]);
    after.col(count++) = scalp.carry(*path.root);
  }
  if (count < 3) return scalp.overall.scale;
  return std::clamp(fit_similarity(before.leftCols(count), after.leftCols(count)).scale,
                    0.85 * scalp.overall.scale, scalp.overall.scale);
}

Points Seating::smooth_correction(const Pass& pass) const {
  const int count = static_cast<int>(sampled_paths_.size());
  std::vector<StrandPoint> points(sample_rest_.cols());
  std::vector<Vec3> root_goals(count);
  Positions current(3, sample_rest_.cols());
  parallel_for(count, 64, [&](int s) {
    const Path& path = paths_[sampled_paths_[s]];
    if (path.root) root_goals[s] = pass.land(pass.scalp.carry(*path.root), rest_[path.begin]);
    for (int slot = path.begin; slot < path.end; ++slot) {
      current.col(sample_starts_[s] + slot - path.begin) = pass.hair.position(point_of_slot_[slot]);
    }
  });

  std::vector<Lattice::Field> totals;
  for (const Lattice& lattice : lattices_) totals.push_back(lattice.zero_field());
  Eigen::Matrix4Xf wishes(4, sample_rest_.cols());  // A move, and its weight.
  for (int round = 0; round < kFieldRounds; ++round) {
    throw_if_stopped(pass.stop);
    parallel_for(count, 16, [&](int s) {
      const Path& path = paths_[sampled_paths_[s]];
      const int first = sample_starts_[s];
      const std::size_t length = path.end - path.begin;
      const Strand strand{
          {&rest_[path.begin], length}, {&points[first], length}, path.root.has_value()};
      for (int k = first; k < sample_starts_[s + 1]; ++k) points[k].position = current.col(k);
      if (path.root) pass.mender.move_root(strand, root_goals[s], 0.6);
      if (round + 1 < kFieldRounds) pass.mender.restore_lengths(strand, pass.options.keep_length);
      const bool was_lifted = pass.mender.lift(strand, pass.options.clearance);
      for (int k = first; k < sample_starts_[s + 1]; ++k) {
        const bool is_urgent = was_lifted || (k == first && path.root);
        wishes.col(k) << (points[k].position - current.col(k)).cast<float>(),
            is_urgent ? kUrgentWeight : 1;
      }
    });
    for (std::size_t level = 0; level < lattices_.size(); ++level) {
      Eigen::Matrix4Xf weighted = wishes;
      weighted.topRows<3>().array().rowwise() *= wishes.row(3).array();
      Lattice::Field field = lattices_[level].spread(weighted, sample_rest_);
      // Where there are few samples the field fades, and so stays smooth.
      for (auto node : field.colwise()) node /= node.w() + 0.1F;
      const Points moves = lattices_[level].interpolate(field, sample_rest_);
      wishes.topRows<3>() -= moves;
      current += moves.cast<double>();
      totals[level] += field;
    }
  }

  Points correction = lattices_[0].interpolate(totals[0], hair_.points);
  correction += lattices_[1].interpolate(totals[1], hair_.points);
  return correction;
}

/// Skulls peak in different places. If this one peaks between guides, the hair around drifts a
/// little way towards the peak, where a bare patch would show most.
void Seating::cover_crown(const Vec3& crown, double scale, Points& points) const {
  const double size = scale * size_;
  const Eigen::Vector3f peak = crown.cast<float>();
  Eigen::Index nearest = 0;
  const double gap =
      std::sqrt((points.colwise() - peak).colwise().squaredNorm().minCoeff(&nearest));
  const double excess =
      std::min(gap - scale * crown_gap_ - kCrownSlack * size, kLongestDrift * size);
  if (excess <= 0) return;
  const Eigen::Vector3f centre = points.col(nearest);
  const Eigen::Vector3f drift = static_cast<float>(excess / gap) * (peak - centre);
  for (auto point : points.colwise()) {
    point += static_cast<float>(fade_out((point - centre).norm() / (0.6 * size))) * drift;
  }
}

Geometry Seating::evaluate(const Geometry& hair, const ScalpPose& scalp, const Head& target,
                           const SeatOptions& options, const std::stop_token& stop) const {
  if (!(options.clearance > 0 && options.clearance <= 0.5)) {
    throw InputError(
        fmt::format("clearance is above 0 and at most 0.5, not {}.", options.clearance));
  }
  if (!(options.keep_length >= 0 && options.keep_length <= 1)) {
    throw InputError(fmt::format("keep_length is from 0 to 1, not {}.", options.keep_length));
  }
  require_same_topology(hair_, hair);
  const double scale = scalp.overall.scale;
  const Vec3 centre = scalp.vertices.rowwise().mean();
  const Pass pass{
      hair, scalp, options, stop, StrandMender(target, size_, scale, centre), root_scale(scalp)};
  Points points = hair.points + smooth_correction(pass);
  cover_crown(highest_point(target, centre, scale * size_) - hair.origin, scale, points);

  const double clearance = std::min(options.clearance, kLastClearance);
  Points mended(3, point_of_slot_.size());  // By slot, because strands may share a point.
  parallel_blocks(static_cast<int>(paths_.size()), 16, [&](int begin, int end) {
    throw_if_stopped(stop);
    std::vector<StrandPoint> scratch;
    for (const Path& path : std::span(paths_).subspan(begin, end - begin)) {
      scratch.clear();
      for (int slot = path.begin; slot < path.end; ++slot) {
        scratch.push_back({hair.origin + points.col(point_of_slot_[slot]).cast<double>()});
      }
      const Strand strand{{&rest_[path.begin], scratch.size()}, scratch, path.root.has_value()};
      if (path.root) {
        pass.mender.move_root(strand, pass.land(scratch[0].position, rest_[path.begin]), 0);
      }
      int lifts = 0;
      while (lifts < kMostLifts && pass.mender.lift(strand, clearance)) ++lifts;
      if (lifts == kMostLifts) pass.mender.force_out(strand, clearance);
      for (int slot = path.begin; slot < path.end; ++slot) {
        mended.col(slot) = (scratch[slot - path.begin].position - hair.origin).cast<float>();
      }
    }
  });
  for (int slot = 0; slot < mended.cols(); ++slot)
    points.col(point_of_slot_[slot]) = mended.col(slot);

  Geometry result = deformed(hair_, hair.origin, std::move(points));
  result.axes = target.axes();
  return result;
}

std::size_t Seating::byte_size() const {
  return hair_.byte_size() + paths_.size() * sizeof(Path) +
         rest_.size() * (sizeof(RestPoint) + sizeof(int));
}

}  // namespace sinew
