#include "core/wig/seat/quality.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/anatomy/pieces.h"
#include "core/base/parallel.h"
#include "core/base/run_together.h"
#include "core/base/scalar.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/cranium.h"
#include "core/wig/seat/probe_grid.h"

namespace sinew {
namespace {

/// A point deeper than this under the skin is inside it, in widths of the wig.
constexpr double kBuriedDepth = 0.005;
/// The nearest points that each sampled point is compared with.
constexpr int kNeighbours = 8;
/// About the most points that stretch, bend and the overall turn are measured on.
constexpr int kMostSamples = 200'000;
/// The most points whose neighbours are compared.
constexpr int kMostNeighbourhoods = 16'384;
/// 2^32 over the golden ratio: the multiplier of Fibonacci hashing.
constexpr std::uint32_t kFibonacciHash = 2654435769U;
/// The quantile that a figure reports, so that a few outliers do not decide it.
constexpr double kQualityQuantile = 0.95;
/// Points nearer than this count as one, in widths of the wig.
constexpr double kCoincidentDistance = 1e-5;
/// Neighbours that part by less than this look unparted, in widths of the wig.
constexpr double kSmallestParting = 0.03;
/// Bounds the ratio of squared distances, after over before, where two points collapse.
constexpr double kLeastSquaredStretch = 1e-12;
/// Roots that span less than this do not give a wig's width or scale, in widths of the crown.
constexpr double kLeastRootSpread = 0.5;
/// Roots farther than this from the source's skin are not judged, in widths of the wig.
constexpr double kHighestJudgedRoot = 0.1;
/// Keeps the logarithm of the ratio of widths finite.
constexpr double kLeastRelativeWidth = 1e-6;
/// The crown is where this many directions from the cranium's middle are higher than kCrownHeight.
constexpr int kCrownDirections = 300;
constexpr double kCrownHeight = 0.8;
/// A layer that leaves the source's crown this bare was not meant to cover it, in widths of the
/// wig.
constexpr double kBareCrownGap = 0.15;
/// A segment shorter than this share of its strand's mean is too short for its stretch to show.
constexpr double kShortSegment = 0.3;
/// The limit of "worst_stretch", as the logarithm of a ratio.
constexpr double kWorstStretchLimit = 1.6;
/// The limit of "width_error", as the logarithm of a ratio.
constexpr double kWidthErrorLimit = 0.35;
/// The limit of "root_distance_growth", in widths of the wig.
constexpr double kRootGrowthLimit = 0.005;
/// The limit of "newly_inside_share", as a share of the points.
constexpr double kInsideShareLimit = 0.005;
/// The limit of "segment_stretch", as the logarithm of a ratio.
constexpr double kStretchLimit = 0.7;
/// The limit of "bend_change_degrees".
constexpr int kBendLimit = 18;
/// The same for cards, whose faces are long and whose folds their texture hides.
constexpr int kFoldLimit = 30;
/// The limit of "neighbour_distance_change", as the logarithm of a ratio.
constexpr double kNeighbourChangeLimit = 0.9;
/// The limit of "crown_gap_growth", in widths of the wig.
constexpr double kCrownGapLimit = 0.1;
/// The limit of "turn_degrees".
constexpr int kTurnLimit = 25;

double degrees_between(const Vec3& a, const Vec3& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b)) * 180 / std::numbers::pi;
}

/// The wig before and after, both in widths of the source's roots.
class Comparison {
 public:
  Comparison(const Geometry& before, const Geometry& after, double width, double scale)
      : before_(before), after_(after), width_(width), scale_(scale) {}

  [[nodiscard]] double stretch() const {
    return log_ratio(over_corners([&](int a, int b, int /*c*/) { return distortion(a, b); }));
  }

  /// Of the one segment or edge that has grown most.
  [[nodiscard]] double worst_stretch() const {
    std::vector<double> worst(before_.element_count(), 1);
    parallel_for(before_.element_count(), 1024, [&](int element) {
      const auto points = before_.element(element);
      double sum = 0;
      for (std::size_t k = 1; k < points.size(); ++k)
        sum += squared_gap(before_, points[k - 1], points[k]);
      const double least =
          std::max(square(kShortSegment) * sum / static_cast<double>(points.size()),
                   square(kBuriedDepth * width_));
      for (std::size_t k = 1; k < points.size(); ++k) {
        const double was = std::max(squared_gap(before_, points[k - 1], points[k]), least);
        worst[element] = std::max(
            worst[element], squared_gap(after_, points[k - 1], points[k]) / (square(scale_) * was));
      }
    });
    return log_ratio(std::ranges::max(worst));
  }

  [[nodiscard]] double bend() const {
    if (before_.kind == Kind::kMesh) return fold();
    // The chord between two angles on the unit circle grows with their difference.
    const double chord = over_corners([&](int a, int b, int c) -> std::optional<double> {
      if (c < 0 || nearly_coincide(a, b) || nearly_coincide(b, c)) return std::nullopt;
      const auto angle = [&](const Geometry& hair) -> Eigen::Vector2d {
        const Vec3 in = (hair.points.col(b) - hair.points.col(a)).cast<double>();
        const Vec3 out = (hair.points.col(c) - hair.points.col(b)).cast<double>();
        const Eigen::Vector2d turn(in.dot(out), in.cross(out).norm());
        return turn.isZero(0) ? Eigen::Vector2d::UnitX() : turn.normalized();
      };
      return (angle(after_) - angle(before_)).norm();
    });
    return std::asin(std::min(chord / 2, 1.0)) * 360 / std::numbers::pi;
  }

  [[nodiscard]] double neighbour_shear() const {
    const NearestPoints<3> tree(before_.points);
    const int total = before_.point_count();
    const int count = std::min(total, kMostNeighbourhoods);
    std::vector<double> changes(1L * kNeighbours * count, -1);
    parallel_for(count, 512, [&](int sample) {
      // Unevenly spaced, or they could all be at one place along their strands.
      const std::int64_t begin = 1L * sample * total / count;
      const std::int64_t choices = (sample + 1L) * total / count - begin;
      const std::uint32_t noise = sample * kFibonacciHash;
      const int point = static_cast<int>(begin + (choices * noise >> 32));
      std::array<NearestPoints<3>::Match, kNeighbours + 1> matches{};
      const int found = tree.nearest(before_.points.col(point), matches);
      for (int k = 1; k < found; ++k)
        changes[sample * kNeighbours + k - 1] =
            distortion(point, matches[k].index, kSmallestParting * width_).value_or(-1);
    });
    std::erase(changes, -1);
    return log_ratio(percentile(std::move(changes), kQualityQuantile));
  }

 private:
  /// Cards bend at the edges between their faces.
  [[nodiscard]] double fold() const {
    const CleanMesh cards = clean(before_);
    const TriangleMesh posed{cards.gather(after_), cards.mesh.triangles};
    const std::vector<int> twins = twin_edges(cards.mesh);
    std::vector<double> changes;
    for (int edge = 0; edge < std::ssize(twins); ++edge) {
      if (twins[edge] < edge) continue;
      const auto angle = [&](const TriangleMesh& mesh) {
        return degrees_between(mesh.vector_area(edge / 3), mesh.vector_area(twins[edge] / 3));
      };
      changes.push_back(std::abs(angle(posed) - angle(cards.mesh)));
    }
    return percentile(std::move(changes), kQualityQuantile);
  }

  [[nodiscard]] static double squared_gap(const Geometry& hair, int a, int b) {
    return (hair.points.col(a) - hair.points.col(b)).cast<double>().squaredNorm();
  }

  /// Whether two points are so near that the ratio of their distances is rounding noise.
  [[nodiscard]] bool nearly_coincide(int a, int b) const {
    return squared_gap(before_, a, b) < square(kCoincidentDistance * width_);
  }

  /// The larger of their squared distances, before and after, over the smaller. It sorts as
  /// abs(log(ratio)) does, and needs no root or logarithm.
  [[nodiscard]] std::optional<double> distortion(int a, int b, double least = 0) const {
    if (nearly_coincide(a, b)) return std::nullopt;
    const double floor = square(scale_ * least);
    const double was = square(scale_) * squared_gap(before_, a, b) + floor;
    const double is = std::max(squared_gap(after_, a, b) + floor, kLeastSquaredStretch * was);
    return std::max(was, is) / std::min(was, is);
  }

  [[nodiscard]] static double log_ratio(double distortion) {
    return std::log(std::max(distortion, 1.0)) / 2;
  }

  /// The 95th percentile of `measure(a, b, c)` over runs of three points; c is -1 past a tip.
  template <class Measure>
  [[nodiscard]] double over_corners(const Measure& measure) const {
    std::vector<double> values;
    const int stride = before_.count(Domain::kCorner) / kMostSamples + 1;
    for (int element = 0; element < before_.element_count(); element += stride) {
      const auto points = before_.element(element);
      const auto at = [&](std::size_t k) {
        return k < points.size() || before_.kind == Kind::kMesh ? points[k % points.size()] : -1;
      };
      for (std::size_t k = 0; k < points.size() && at(k + 1) >= 0; ++k) {
        if (const auto value = measure(at(k), at(k + 1), at(k + 2))) values.push_back(*value);
      }
    }
    return percentile(std::move(values), kQualityQuantile);
  }

  const Geometry& before_;
  const Geometry& after_;
  double width_;
  double scale_;
};

double side_to_side(const Positions& positions, const Axes& axes) {
  const Eigen::RowVectorXd across = axes.rotation().col(0).transpose() * positions;
  return across.maxCoeff() - across.minCoeff();
}

Positions sampled_positions(const Geometry& hair) {
  const int stride = hair.count(Domain::kCorner) / kMostSamples + 1;
  Positions positions(3, hair.count(Domain::kCorner) / stride);
  for (int k = 0; k < positions.cols(); ++k)
    positions.col(k) = hair.position(hair.corners[1L * k * stride]);
  return positions;
}

/// How far the barest tenth of the top of a head is from any hair.
double crown_gap(const Cranium& cranium, const Geometry& hair) {
  std::optional<ClosestPointQuery> cards;
  if (hair.kind == Kind::kMesh) cards.emplace(clean(hair).mesh);
  const Positions samples = sampled_positions(hair);
  const Positions directions = sphere_directions(kCrownDirections);
  std::vector<double> gaps((directions.row(1).array() > kCrownHeight).count(), -1);
  parallel_for(static_cast<int>(gaps.size()), 4, [&](int k) {
    const std::optional<Vec3> place = cranium.skin_toward(directions.col(k));
    if (!place) return;
    gaps[k] = cards ? std::abs(cards->closest(*place).distance)
                    : std::sqrt((samples.colwise() - *place).colwise().squaredNorm().minCoeff());
  });
  std::erase(gaps, -1);
  return percentile(std::move(gaps), 0.9);
}

}  // namespace

Quality measure_refit(const RefittedLayer& layer, const Head& source, const Head& target,
                      const Collider& collider) {
  const Geometry& hair = layer.hair;
  const Geometry& refitted = layer.refitted;
  const Roots& roots = layer.roots;
  require_same_topology(hair, refitted);
  const Positions new_roots =
      refitted.points(Eigen::all, roots.points).cast<double>().colwise() + refitted.origin;
  // A fit that knows better than the anatomy how the head is held has said so.
  const Axes& axes = refitted.axes.unturned ? refitted.axes : target.axes();
  const Cranium old_cranium(source, source.axes());
  const Cranium new_cranium(target, axes);
  const Similarity overall =
      fit_similarity(sampled_positions(layer.wanted), sampled_positions(refitted));
  const double old_width = side_to_side(roots.positions, source.axes());
  // The roots of a ponytail, a crest or a few strands say nothing of a wig's width.
  const bool has_width = old_width > kLeastRootSpread * old_cranium.width();
  const double width = has_width ? old_width : old_cranium.width();
  const bool has_spread =
      bounds(roots.positions).diagonal().norm() > kLeastRootSpread * old_cranium.width();
  const double scale = has_spread               ? fit_similarity(roots.positions, new_roots).scale
                       : hair.point_count() > 1 ? overall.scale
                                                : new_cranium.width() / old_cranium.width();
  const auto old_height = [&](int point) {
    return source.skin().closest(hair.position(point)).distance / width;
  };
  const auto new_height = [&](int point) {
    return target.skin().closest(refitted.position(point)).distance / (scale * width);
  };

  std::vector<double> root_growths(roots.points.size());
  parallel_for(static_cast<int>(root_growths.size()), 512, [&](int k) {
    // A root that starts in a band or another layer, far off the skin, is not judged by the skin.
    const double height = std::abs(old_height(roots.points[k]));
    if (height < kHighestJudgedRoot)
      root_growths[k] = std::abs(new_height(roots.points[k])) - height;
  });
  Quality quality;
  const auto find_buried = [&] {
    const ProbeGrid probes(collider, refitted);
    std::vector<char> is_buried(hair.point_count());
    parallel_for(hair.point_count(), 512, [&](int point) {
      const Vec3 position = refitted.position(point);
      if (probes.near(position).least_height(position) >= -kBuriedDepth * scale * width) return;
      const bool is_inside = collider.closest(position).distance < -kBuriedDepth * scale * width;
      is_buried[point] = is_inside && old_height(point) >= -kBuriedDepth ? 1 : 0;
    });
    for (int point = 0; point < hair.point_count(); ++point) {
      if (is_buried[point] != 0) quality.buried_points.push_back(point);
    }
  };
  const Comparison comparison(layer.wanted, refitted, width, scale);
  double shear = 0;
  double bend = 0;
  double stretch = 0;
  run_together([&] { shear = comparison.neighbour_shear(); }, find_buried,
               [&] { bend = comparison.bend(); }, [&] { stretch = comparison.stretch(); });

  const double old_gap = crown_gap(old_cranium, hair) / width;
  const double relative_width =
      side_to_side(new_roots, axes) / new_cranium.width() / (old_width / old_cranium.width());
  const Mat3 turn = axes.rotation().transpose() * overall.rotation * source.axes().rotation();
  quality.report.figures = {
      {"root_distance_growth", std::max(0.0, percentile(root_growths, kQualityQuantile)),
       kRootGrowthLimit,
       "Roots float off the skin, or are sunk in it. Check that the target has a whole scalp."},
      {"newly_inside_share", static_cast<double>(quality.buried_points.size()) / hair.point_count(),
       kInsideShareLimit,
       "Hair is inside the target, where the preview shows red. Check that its skin does not pass "
       "through itself there."},
      {"segment_stretch", stretch, kStretchLimit,
       "Strands are stretched or squashed, because the heads differ greatly in shape or the hair "
       "runs into the body."},
      {"worst_stretch", comparison.worst_stretch(), kWorstStretchLimit,
       "A strand is torn, where something stands in its way. Look for it in the preview."},
      {"bend_change_degrees", bend, hair.kind == Kind::kMesh ? kFoldLimit : kBendLimit,
       "Strands are bent out of shape. Look for ears, horns or shoulders in the hair's way."},
      {"neighbour_distance_change", shear, kNeighbourChangeLimit,
       "Neighbouring strands are pulled apart or together. Look for ears, horns or shoulders in "
       "the hair's way."},
      {"crown_gap_growth",
       old_gap < kBareCrownGap
           ? std::max(0.0, crown_gap(new_cranium, refitted) / (scale * width) - old_gap)
           : 0,
       kCrownGapLimit,
       "The crown is more bare than on the source. Check that the target is the right way up."},
      {"width_error",
       has_width ? std::abs(std::log(std::max(relative_width, kLeastRelativeWidth))) : 0,
       kWidthErrorLimit,
       "The wig is too wide or too narrow for the cranium. Look for large ears or a hat."},
      {"turn_degrees", rotation_degrees(turn), kTurnLimit,
       "The wig is turned on the target. Check the up and forward axes of both heads."},
      {"scale", scale}};
  return quality;
}

}  // namespace sinew
