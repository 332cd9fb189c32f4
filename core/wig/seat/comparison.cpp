#include "core/wig/seat/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/spatial/nearest_points.h"

namespace sinew {
namespace {

/// In radii under the skull's centre: a layer that reaches the first depth hangs below the second.
constexpr double kLongHairDepth = 2.5;
constexpr double kHangingDepth = 0.5;
constexpr double kHangingShare = 0.5;
/// The nearest points that each sampled point is compared with.
constexpr int kNeighbours = 8;
/// About the most points that stretch and bend are measured on.
constexpr int kMostComparedPoints = 200'000;
/// The most points whose neighbours are compared.
constexpr int kMostNeighbourhoods = 16'384;
/// 2^32 over the golden ratio: the multiplier of Fibonacci hashing.
constexpr std::uint32_t kFibonacciHash = 2654435769U;
/// Points nearer than this count as one, in widths of the wig.
constexpr double kCoincidentDistance = 1e-5;
/// Neighbours that part by less than this look unparted, in widths of the wig.
constexpr double kSmallestParting = 0.03;
/// Bounds the ratio of squared distances, after over before, where two points collapse.
constexpr double kLeastSquaredStretch = 1e-12;
/// A segment is too short for its stretch to show if it is under this share of its strand's mean,
/// or of the wig's width.
constexpr double kShortInStrand = 0.3;
constexpr double kShortInWig = 0.005;

double degrees_between(const Vec3& a, const Vec3& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b)) / kDegree;
}

Vec3 segment_of(const Geometry& hair, int a, int b) {
  return (hair.points.col(b) - hair.points.col(a)).cast<double>();
}

double squared_gap(const Geometry& hair, int a, int b) {
  return segment_of(hair, a, b).squaredNorm();
}

/// Whether two points are so near that the ratio of their distances is rounding noise.
bool nearly_coincide(const Comparison& layer, int a, int b) {
  return squared_gap(layer.before, a, b) < square(kCoincidentDistance * layer.width);
}

/// abs(log(ratio)) of the distance between two points, which counts as at least `least`.
std::optional<double> distance_change(const Comparison& layer, int a, int b, double least = 0) {
  if (nearly_coincide(layer, a, b)) return std::nullopt;
  const double floor = square(layer.scale * least);
  const double on_head = square(layer.scale) * squared_gap(layer.before, a, b);
  const double on_body = square(layer.body_scale(layer.before.position(b))) * on_head;
  const double gap = squared_gap(layer.after, a, b);
  const double wanted = std::clamp(gap, std::min(on_head, on_body), std::max(on_head, on_body));
  return std::abs(std::log(std::max((gap + floor) / (wanted + floor), kLeastSquaredStretch))) / 2;
}

/// The quantile of `measure(a, b, c)` over runs of three points; c is -1 past a tip.
template <class Measure>
double over_corners(const Geometry& hair, const Measure& measure) {
  std::vector<double> values;
  const int stride = hair.count(Domain::kCorner) / kMostComparedPoints + 1;
  for (int element = 0; element < hair.element_count(); element += stride) {
    const auto points = hair.element(element);
    const auto at = [&](std::size_t k) {
      return k < points.size() || hair.kind == Kind::kMesh ? points[k % points.size()] : -1;
    };
    for (std::size_t k = 0; k < points.size() && at(k + 1) >= 0; ++k) {
      if (const auto value = measure(at(k), at(k + 1), at(k + 2))) values.push_back(*value);
    }
  }
  return percentile(std::move(values), kQualityQuantile);
}

/// Cards bend at the edges between their faces.
double fold_degrees(const Comparison& layer) {
  const CleanMesh cards = clean(layer.before);
  const TriangleMesh posed{cards.gather(layer.after), cards.mesh.triangles};
  const std::vector<int> twins = twin_edges(cards.mesh);
  std::vector<double> changes;
  for (int edge = 0; edge < std::ssize(twins); ++edge) {
    if (twins[edge] < edge) continue;
    const auto angle = [&](const TriangleMesh& mesh) {
      return degrees_between(mesh.vector_area(edge / 3), mesh.vector_area(twins[edge] / 3));
    };
    const double share = layer.hanging.has(cards.mesh.centre(edge / 3)) ? kHangingShare : 1;
    changes.push_back(share * std::abs(angle(posed) - angle(cards.mesh)));
  }
  return percentile(std::move(changes), kQualityQuantile);
}

}  // namespace

HangingPart::HangingPart(const Positions& hair, const Head& source) : source_(source) {
  for (const auto& position : hair.colwise())
    is_long_ |= depth_under_skull(source, position) > kLongHairDepth;
}

bool HangingPart::has(const Vec3& position) const {
  return is_long_ && depth_under_skull(source_, position) > kHangingDepth;
}

double Comparison::stretch() const {
  return over_corners(before, [&](int a, int b, int /*c*/) -> std::optional<double> {
    const auto change = distance_change(*this, a, b);
    return change && hanging.has(before.position(b)) ? kHangingShare * *change : change;
  });
}

double Comparison::worst_stretch() const {
  std::vector<double> worst(before.element_count(), 1);
  parallel_for(before.element_count(), 1024, [&](int element) {
    const auto points = before.element(element);
    double sum = 0;
    for (std::size_t k = 1; k < points.size(); ++k)
      sum += squared_gap(before, points[k - 1], points[k]);
    const double least = std::max(square(kShortInStrand) * sum / static_cast<double>(points.size()),
                                  square(kShortInWig * width));
    for (std::size_t k = 1; k < points.size(); ++k) {
      const double was = std::max(squared_gap(before, points[k - 1], points[k]), least);
      worst[element] = std::max(
          worst[element], squared_gap(after, points[k - 1], points[k]) / (square(scale) * was));
    }
  });
  return std::log(std::ranges::max(worst)) / 2;
}

double Comparison::bend_degrees() const {
  if (before.kind == Kind::kMesh) return fold_degrees(*this);
  return over_corners(before, [&](int a, int b, int c) -> std::optional<double> {
    if (c < 0 || nearly_coincide(*this, a, b) || nearly_coincide(*this, b, c)) return std::nullopt;
    const auto angle = [&](const Geometry& hair) {
      return degrees_between(segment_of(hair, a, b), segment_of(hair, b, c));
    };
    const double change = angle(after) - angle(before);
    // A bend over the source's shoulder may fall out.
    return hanging.has(before.position(b)) ? kHangingShare * std::max(change, 0.0)
                                           : std::abs(change);
  });
}

double Comparison::neighbour_shear() const {
  const NearestPoints<3> tree(before.points);
  const int total = before.point_count();
  const int count = std::min(total, kMostNeighbourhoods);
  std::vector<double> changes(1L * kNeighbours * count, -1);
  parallel_for(count, 512, [&](int sample) {
    // Unevenly spaced, or they could all be at one place along their strands.
    const std::int64_t begin = 1L * sample * total / count;
    const std::int64_t choices = (sample + 1L) * total / count - begin;
    const std::uint32_t noise = sample * kFibonacciHash;
    const int point = static_cast<int>(begin + (choices * noise >> 32));
    if (hanging.has(before.position(point))) return;
    std::array<NearestPoints<3>::Match, kNeighbours + 1> matches{};
    const int found = tree.nearest(before.points.col(point), matches);
    for (int k = 1; k < found; ++k) {
      changes[sample * kNeighbours + k - 1] =
          distance_change(*this, point, matches[k].index, kSmallestParting * width).value_or(-1);
    }
  });
  std::erase(changes, -1);
  return percentile(std::move(changes), kQualityQuantile);
}

Positions sampled_positions(const Geometry& hair, int most) {
  const int stride = hair.count(Domain::kCorner) / most + 1;
  Positions positions(3, hair.count(Domain::kCorner) / stride);
  for (int k = 0; k < positions.cols(); ++k)
    positions.col(k) = hair.position(hair.corners[1L * k * stride]);
  return positions;
}

}  // namespace sinew
