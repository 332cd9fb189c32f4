#include "core/wig/quality.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/geometry/nearest_points.h"
#include "core/geometry/parallel.h"
#include "core/geometry/scalar.h"
#include "core/wig/cranium.h"

namespace sinew {
namespace {

constexpr double kDeep = 0.005;
constexpr int kNeighbours = 8;
constexpr int kMostSamples = 200'000;

double degrees_between(const Vec3& a, const Vec3& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b)) * 180 / std::numbers::pi;
}

/// The wig before and after, both in widths of the source's roots.
class Comparison {
 public:
  Comparison(const Geometry& before, const Geometry& after, double width, double scale)
      : before_(before), after_(after), width_(width), scale_(scale) {}

  [[nodiscard]] double stretch() const {
    return over_corners([&](int a, int b, int /*c*/) { return log_ratio(a, b); });
  }

  [[nodiscard]] double bend() const {
    if (before_.kind == Kind::kMesh) return fold();
    return over_corners([&](int a, int b, int c) -> std::optional<double> {
      if (c < 0 || !log_ratio(a, b) || !log_ratio(b, c)) return std::nullopt;
      const auto angle = [&](const Geometry& hair) {
        return degrees_between(hair.position(b) - hair.position(a),
                               hair.position(c) - hair.position(b));
      };
      return std::abs(angle(after_) - angle(before_));
    });
  }

  [[nodiscard]] double neighbour_shear() const {
    const NearestPoints<3> tree(before_.points);
    const int stride = before_.point_count() / kMostSamples + 1;
    std::vector<double> changes(1L * kNeighbours * (before_.point_count() / stride), -1);
    parallel_for(before_.point_count() / stride, 512, [&](int sample) {
      std::array<NearestPoints<3>::Match, kNeighbours + 1> matches{};
      const int found = tree.nearest(before_.points.col(1L * sample * stride), matches);
      for (int k = 1; k < found; ++k) {
        changes[sample * kNeighbours + k - 1] =
            log_ratio(sample * stride, matches[k].index).value_or(-1);
      }
    });
    std::erase(changes, -1);
    return percentile(std::move(changes), 0.95);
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
    return percentile(std::move(changes), 0.95);
  }

  /// Nothing for points that all but coincided, whose ratio is rounding noise.
  [[nodiscard]] std::optional<double> log_ratio(int a, int b) const {
    const double was = (before_.points.col(a) - before_.points.col(b)).norm();
    const double is = (after_.points.col(a) - after_.points.col(b)).norm() / scale_;
    if (was < 1e-5 * width_) return std::nullopt;
    return std::abs(std::log(std::max(is / was, 1e-6)));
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
    return percentile(std::move(values), 0.95);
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

double gap_to_hair(const Vec3& position, const Geometry& hair) {
  if (hair.kind == Kind::kMesh)
    return std::abs(Surface(clean(hair).mesh).closest(position).distance);
  return (hair.points.colwise() - (position - hair.origin).cast<float>())
      .colwise()
      .norm()
      .minCoeff();
}

Positions sampled_positions(const Geometry& hair) {
  const int stride = hair.count(Domain::kCorner) / kMostSamples + 1;
  Positions positions(3, hair.count(Domain::kCorner) / stride);
  for (int k = 0; k < positions.cols(); ++k)
    positions.col(k) = hair.position(hair.corners[1L * k * stride]);
  return positions;
}

}  // namespace

Quality measure_refit(const Geometry& hair, const Roots& roots, const Head& source,
                      const Geometry& refitted, const Head& target) {
  require_same_topology(hair, refitted);
  const Positions new_roots =
      refitted.points(Eigen::all, roots.points).cast<double>().colwise() + refitted.origin;
  const Crown old_crown =
      measure_crown(source, source.axes(), cranium_under(source, source.axes(), roots.positions));
  const Crown new_crown =
      measure_crown(target, refitted.axes, cranium_under(target, refitted.axes, new_roots));
  const double old_width = side_to_side(roots.positions, source.axes());
  // The roots of a ponytail, a crest or a few strands say nothing of a wig's width.
  const bool has_width = old_width > 0.5 * old_crown.width;
  const double width = has_width ? old_width : old_crown.width;
  const Similarity overall = fit_similarity(sampled_positions(hair), sampled_positions(refitted));
  const bool has_spread = bounds(roots.positions).diagonal().norm() > 0.5 * old_crown.width;
  const double scale = has_spread               ? fit_similarity(roots.positions, new_roots).scale
                       : hair.point_count() > 1 ? overall.scale
                                                : new_crown.width / old_crown.width;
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
    if (height < 0.1) root_growths[k] = std::abs(new_height(roots.points[k])) - height;
  });
  std::vector<char> is_buried(hair.point_count());
  parallel_for(hair.point_count(), 512, [&](int point) {
    is_buried[point] = new_height(point) < -kDeep && old_height(point) >= -kDeep ? 1 : 0;
  });
  Quality quality;
  for (int point = 0; point < hair.point_count(); ++point) {
    if (is_buried[point] != 0) quality.buried_points.push_back(point);
  }

  const Comparison comparison(hair, refitted, width, scale);
  const double relative_width =
      side_to_side(new_roots, refitted.axes) / new_crown.width / (old_width / old_crown.width);
  const Mat3 turn =
      refitted.axes.rotation().transpose() * overall.rotation * source.axes().rotation();
  quality.report.figures = {
      {"root_distance_growth", std::max(0.0, percentile(root_growths, 0.95)), 0.005,
       "Roots float off the skin, or are sunk in it. Check that the target has a whole scalp."},
      {"newly_inside_share", static_cast<double>(quality.buried_points.size()) / hair.point_count(),
       0.005,
       "Hair is inside the target, where the preview shows red. Check that its skin does not pass "
       "through itself there."},
      {"segment_stretch", comparison.stretch(), 0.3,
       "Strands are stretched or squashed, because the heads differ greatly in shape or the hair "
       "runs into the body."},
      {"bend_change_degrees", comparison.bend(), 10,
       "Strands are bent out of shape. Look for ears, horns or shoulders in the hair's way."},
      {"neighbour_distance_change", comparison.neighbour_shear(), 0.5,
       "Neighbouring strands are pulled apart or together. Look for ears, horns or shoulders in "
       "the hair's way."},
      {"crown_gap_growth",
       std::max(0.0,
                (gap_to_hair(new_crown.top, refitted) / scale - gap_to_hair(old_crown.top, hair)) /
                    width),
       0.05,
       "The crown is more bare than on the source. Check that the target is the right way up."},
      {"width_error", has_width ? std::abs(std::log(std::max(relative_width, 1e-6))) : 0, 0.25,
       "The wig is too wide or too narrow for the cranium. Look for large ears or a hat."},
      {"turn_degrees", rotation_degrees(turn), 20,
       "The wig is turned on the target. Check the up and forward axes of both heads."},
      {"scale", scale}};
  return quality;
}

}  // namespace sinew
