#include "core/wig/groom/hair_operators.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>

#include "core/base/hashed.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/mesh/resample.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/strand_shape.h"

namespace sinew {
namespace {

using Eigen::Vector3f;
using Weights = std::vector<double>;
/// A full turn, in radians.
constexpr double kTurn = 2 * std::numbers::pi;
/// A strand whose heading has this cosine with its clump's is drawn in fully.
constexpr double kClumpHeadingCosine = 0.8;
/// Clumping fades out as the cosine falls this far below kClumpHeadingCosine.
constexpr double kClumpHeadingFade = 0.3;
/// The fewest segments in one turn of a curl.
constexpr int kSegmentsPerCurl = 8;
/// How fast a curl's phase changes along each axis of the scalp, in radians per scalp size.
constexpr int kCurlPhaseRate = 9;
/// A curl grows to its full radius over this share of the strand's length.
constexpr double kCurlRampLength = 0.25;

template <class Body>
void for_each_strand(const StrandSet& strand_set, const Body& body) {
  parallel_for(strand_set.count(), 256, body);
}

/// Moves each point by `offset(u)`, given along two directions across its spine. They form a
/// rotation-minimising frame, since a Frenet frame would flip.
template <class Offset>
void displace(StrandSet& strand_set, int index, const Offset& offset) {
  auto strand = strand_set.strand(index);
  const Points line = spine_of(strand, strand_set.coil_reaches[index]);
  const int last = strand_set.points_per_strand - 1;
  Vector3f side = strand_set.sideways.col(index);
  for (int k = 1; k <= last; ++k) {
    const Vector3f tangent = (line.col(std::min(k + 1, last)) - line.col(k - 1)).normalized();
    side = (side - side.dot(tangent) * tangent).normalized();
    const Eigen::Vector2f across =
        (strand_set.size * offset(1.0 * k / last)).template cast<float>();
    strand.col(k) += across.x() * side + across.y() * tangent.cross(side);
  }
}

void run(const Clump& clump, const Weights& weights, StrandSet& strand_set) {
  require_in_range(parameters::HairOperator::Clump::kStrength, clump.strength);
  require_in_range(parameters::HairOperator::Clump::kSpacing, clump.spacing);
  // The lowest id in a cell leads it, which adding more hair does not change.
  std::map<std::int64_t, int> leader_of_cell;
  for (int s = 0; s < strand_set.count(); ++s) {
    int& leader =
        leader_of_cell
            .try_emplace(cell_key(strand_set.rest_roots.col(s).cast<double>(), clump.spacing), s)
            .first->second;
    if (strand_set.ids[s] < strand_set.ids[leader]) leader = s;
  }
  std::vector<int> leaders;
  leaders.reserve(leader_of_cell.size());
  for (const auto& [cell, leader] : leader_of_cell) leaders.push_back(leader);
  const NearestPoints<3> nearest(strand_set.rest_roots(Eigen::all, leaders));
  for_each_strand(strand_set, [&](int s) {
    const int leader = leaders[nearest.nearest(strand_set.rest_roots.col(s)).index];
    if (leader == s) return;
    const auto centre = strand_set.strand(leader);
    auto strand = strand_set.strand(s);
    const auto heading = [](const auto& line) -> Vector3f {
      return (line.template rightCols<1>() - line.col(0)).normalized();
    };
    // A strand on the other side of a parting stays there.
    const double attraction =
        clump.strength * weights[s] *
        fade_out((kClumpHeadingCosine - heading(centre).dot(heading(strand))) / kClumpHeadingFade);
    const Points gap = spine_of(
        centre - strand, std::max(strand_set.coil_reaches[s], strand_set.coil_reaches[leader]));
    for (int k = 1; k < strand_set.points_per_strand; ++k)
      strand.col(k) +=
          static_cast<float>(attraction * k / (strand_set.points_per_strand - 1)) * gap.col(k);
  });
}

void add_points(StrandSet& strand_set, int points_per_strand) {
  if (points_per_strand <= strand_set.points_per_strand) return;
  if (1.0 * points_per_strand * strand_set.count() > kMostGrownPoints) {
    throw InputError(fmt::format(
        "The curl would need over {:g} points. Use fewer turns or strands.", kMostGrownPoints));
  }
  Points finer(3, 1L * points_per_strand * strand_set.count());
  std::vector<float> widths(strand_set.widths.empty() ? 0 : finer.cols());
  for_each_strand(strand_set, [&](int s) {
    finer.middleCols(1L * s * points_per_strand, points_per_strand) =
        smoothly_resampled(strand_set.strand(s), points_per_strand);
    for (int k = 0; k < points_per_strand && !widths.empty(); ++k) {
      const float at = static_cast<float>(k * (strand_set.points_per_strand - 1)) /
                       static_cast<float>(points_per_strand - 1);
      const float* old = &strand_set.widths[1L * s * strand_set.points_per_strand];
      widths[1L * s * points_per_strand + k] = std::lerp(
          old[static_cast<int>(at)], old[static_cast<int>(std::ceil(at))], at - std::floor(at));
    }
  });
  strand_set.points = std::move(finer);
  strand_set.widths = std::move(widths);
  strand_set.points_per_strand = points_per_strand;
}

void run(const Curl& curl, const Weights& weights, StrandSet& strand_set) {
  require_in_range(parameters::HairOperator::Curl::kRadius, curl.radius);
  require_in_range(parameters::HairOperator::Curl::kTurns, curl.turns);
  if (curl.radius == 0) return;
  add_points(strand_set, static_cast<int>(std::ceil(kSegmentsPerCurl * std::abs(curl.turns))) + 1);
  for_each_strand(strand_set, [&](int s) {
    // Nearby strands are nearly in phase, so that a lock curls as one.
    const double phase = kCurlPhaseRate * strand_set.rest_roots.col(s).sum() +
                         hashed(strand_set.seed, strand_set.ids[s], 0);
    displace(strand_set, s, [&](double u) -> Eigen::Vector2d {
      const double angle = kTurn * curl.turns * u + phase;
      return curl.radius * weights[s] * (1 - fade_out(u / kCurlRampLength)) *
             Eigen::Vector2d(std::cos(angle), std::sin(angle));
    });
  });
}

void run(const Frizz& frizz, const Weights& weights, StrandSet& strand_set) {
  require_in_range(parameters::HairOperator::Frizz::kAmount, frizz.amount);
  require_in_range(parameters::HairOperator::Frizz::kWaves, frizz.waves);
  for_each_strand(strand_set, [&](int s) {
    const auto noise = [&](double t, std::uint64_t axis) {
      const auto knot = [&](double k) {
        return 2 * hashed(strand_set.seed, strand_set.ids[s],
                          2 * static_cast<std::uint64_t>(k) + axis) -
               1;
      };
      return std::lerp(knot(t + 1), knot(t), fade_out(t - std::floor(t)));
    };
    displace(strand_set, s, [&](double u) -> Eigen::Vector2d {
      return frizz.amount * weights[s] * u *
             Eigen::Vector2d(noise(frizz.waves * u, 0), noise(frizz.waves * u, 1));
    });
  });
}

void run(const Length& length, const Weights& weights, StrandSet& strand_set) {
  require_in_range(parameters::HairOperator::Length::kScale, length.scale);
  require_in_range(parameters::HairOperator::Length::kVariation, length.variation);
  for_each_strand(strand_set, [&](int s) {
    const double share = std::lerp(
        1.0, length.scale * (1 - length.variation * hashed(strand_set.seed, strand_set.ids[s], 0)),
        weights[s]);
    if (share != 1)
      strand_set.strand(s) =
          smoothly_resampled(strand_set.strand(s), strand_set.points_per_strand, share);
  });
}

void run(const Width& width, const Weights& weights, StrandSet& strand_set) {
  require_in_range(parameters::HairOperator::Width::kRoot, width.root);
  require_in_range(parameters::HairOperator::Width::kTip, width.tip);
  strand_set.widths.resize(strand_set.points.cols());
  for_each_strand(strand_set, [&](int s) {
    for (int k = 0; k < strand_set.points_per_strand; ++k) {
      float& value = strand_set.widths[1L * s * strand_set.points_per_strand + k];
      const double wanted = strand_set.size * std::lerp(width.root, width.tip,
                                                        k / (strand_set.points_per_strand - 1.0));
      value = static_cast<float>(std::lerp(value, wanted, weights[s]));
    }
  });
}

}  // namespace

void apply(const HairOperator& styling, const std::vector<double>& weights, StrandSet& strand_set) {
  std::visit([&](const auto& style) { run(style, weights, strand_set); }, styling.style);
}

}  // namespace sinew
