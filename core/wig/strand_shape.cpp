#include "core/wig/strand_shape.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sinew {
namespace {

/// The share of a strand's length that resampling may cut off: as a coil of 30 points a turn loses.
constexpr double kUnseenShortening = 0.002;
/// The share of its length that resampling may cut off a strand, with as many points as its own.
constexpr double kMostShortening = 0.02;
/// Hair that only rises, follows the skull and flicks out at its end turns by less, in radians.
constexpr double kMostSpineTurning = 1.5 * std::numbers::pi;
/// The widest half-window that smooths coils away, as a share of the strand's length.
constexpr float kLongestCoilReach = 0.25F;
/// Each step of a search for a point count or a window adds its value divided by this.
constexpr int kSearchGrowthDivisor = 4;
/// The passes of a box filter that smooth a strand to its spine.
constexpr int kBoxFilterPasses = 3;

Points segments_of(const StrandView& strand) {
  return strand.rightCols(strand.cols() - 1) - strand.leftCols(strand.cols() - 1);
}

double total_turning(const StrandView& strand) {
  const Points segments = segments_of(strand);
  double sum = 0;
  for (Eigen::Index k = 1; k < segments.cols(); ++k) {
    const float cosine = segments.col(k - 1).normalized().dot(segments.col(k).normalized());
    sum += std::acos(std::clamp(cosine, -1.0F, 1.0F));
  }
  return sum;
}

/// The mean of the points within `half` of each. Past an end, the strand is mirrored through it.
Points running_mean(const Points& strand, Eigen::Index half) {
  const Eigen::Index last = strand.cols() - 1;
  const auto at = [&](Eigen::Index k) -> Vec3 {
    const Eigen::Index end = std::clamp<Eigen::Index>(k, 0, last);
    return 2 * strand.col(end).cast<double>() - strand.col(2 * end - k).cast<double>();
  };
  Vec3 sum = static_cast<double>(2 * half + 1) * at(0);
  Points mean = strand;
  for (Eigen::Index k = 1; k < last; ++k) {
    sum += at(k + half) - at(k - half - 1);
    mean.col(k) = (sum / static_cast<double>(2 * half + 1)).cast<float>();
  }
  return mean;
}

}  // namespace

double length_of(const StrandView& strand) { return segments_of(strand).colwise().norm().sum(); }

Points smoothly_resampled(const StrandView& strand, int count, double share) {
  const Eigen::Index last = strand.cols() - 2;
  if (last < 0) return strand.replicate(1, count);
  Points headings = segments_of(strand);
  const Eigen::RowVectorXf lengths = headings.colwise().norm();
  for (auto heading : headings.colwise()) heading.normalize();
  // That of the parabola through a point and its neighbours. At an end it is the segment's own.
  const auto tangent = [&](Eigen::Index point) -> Eigen::Vector3f {
    const Eigen::Index before = std::max<Eigen::Index>(point - 1, 0);
    const Eigen::Index after = std::min(point, last);
    const float both = lengths[before] + lengths[after];
    const float weight = both > 0 ? lengths[after] / both : 0;
    return weight * headings.col(before) + (1 - weight) * headings.col(after);
  };
  const double step = share * lengths.sum() / (count - 1);
  Points result(3, count);
  Eigen::Index segment = 0;
  double walked = 0;
  for (int k = 0; k < count; ++k) {
    for (; segment < last && walked + lengths[segment] < k * step; ++segment)
      walked += lengths[segment];
    const auto along = static_cast<float>(k * step - walked);
    const auto heading = headings.col(segment);
    result.col(k) = strand.col(segment) + along * heading;
    if (along <= 0 || along >= lengths[segment]) continue;
    // How far a cubic Hermite curve lies from its chord.
    const float t = along / lengths[segment];
    result.col(k) +=
        along * (1 - t) *
        ((1 - t) * (tangent(segment) - heading) - t * (tangent(segment + 1) - heading));
  }
  return result;
}

std::optional<int> points_to_follow(const StrandView& strand, int least, int most) {
  const auto own = static_cast<int>(strand.cols());
  const double length = length_of(strand);
  for (int count = least;;
       count = std::min({count + count / kSearchGrowthDivisor, count < own ? own : most, most})) {
    const double allowed = count < std::min(own, most) ? kUnseenShortening : kMostShortening;
    if (length_of(smoothly_resampled(strand, count)) >= (1 - allowed) * length) return count;
    if (count == most) return std::nullopt;
  }
}

Points spine_of(const StrandView& strand, float reach) {
  const auto half = std::lround(reach * static_cast<float>(strand.cols() - 1));
  Points spine = strand;
  // Three passes come close to a Gaussian, which no coil of another pitch gets through.
  for (int pass = 0; pass < kBoxFilterPasses && half > 0; ++pass) spine = running_mean(spine, half);
  return spine;
}

float coil_reach(const StrandView& strand) {
  const auto segments = static_cast<float>(strand.cols() - 1);
  float reach = 0;
  for (int half = 1;
       reach < kLongestCoilReach && total_turning(spine_of(strand, reach)) > kMostSpineTurning;
       half += 1 + half / kSearchGrowthDivisor)
    reach = std::min(static_cast<float>(half) / segments, kLongestCoilReach);
  return reach;
}

}  // namespace sinew
