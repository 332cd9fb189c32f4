#include "core/wrap/guide_curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/geometry/errors.h"
#include "core/mesh/resample.h"
#include "core/wrap/landmark_pairs.h"

namespace sinew {
namespace {

constexpr int kMostGuideCurves = 200;
constexpr int kTraceSamples = 256;
constexpr int kMostPinsOfCurve = 64;
constexpr int kStepsOfSpline = 16;

Points polyline_of(const Geometry& curves, int curve) {
  Points points = curves.points(Eigen::all, curves.element(curve));
  if (curves.basis != Basis::kBezier) return points;
  const Eigen::Index splines = (points.cols() - 1) / 3;
  if (points.cols() != 3 * splines + 1) {
    throw InputError(
        fmt::format("{}: Bézier curve {} (counting from 0) has {} points, but needs 3 for each "
                    "span and 1 more.",
                    curves.source, curve, points.cols()));
  }
  Points line = points.rightCols(1).replicate(1, splines * kStepsOfSpline + 1);
  for (Eigen::Index k = 0; k + 1 < line.cols(); ++k) {
    const float t = static_cast<float>(k % kStepsOfSpline) / kStepsOfSpline;
    const float s = 1 - t;
    line.col(k) = points.middleCols<4>(3 * (k / kStepsOfSpline)) *
                  Eigen::Vector4f(s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t);
  }
  return line;
}

struct Trace {
  Trace(const Geometry& curves, int curve) {
    const Points line = curves.element(curve).empty() ? Points() : polyline_of(curves, curve);
    if (line.cols() < 2 || (line.colwise() - line.col(0)).isZero(0)) {
      throw InputError(fmt::format("{}: curve {} (counting from 0) has no length. Delete it.",
                                   curves.source, curve));
    }
    is_loop = line.leftCols(1) == line.rightCols(1);
    const Points even = resampled(line, kTraceSamples + (is_loop ? 1 : 0));
    samples = even.leftCols(kTraceSamples).cast<double>().colwise() + curves.origin;
  }

  Positions samples;
  bool is_loop;
};

/// Empty unless each curve has a name of its own.
std::vector<std::string> curve_names(const Geometry& curves, const char* attribute_name) {
  const Attribute* attribute = curves.find_attribute(attribute_name);
  if (attribute == nullptr || attribute->domain != Domain::kElement || attribute->labels.empty())
    return {};
  std::vector<std::string> names;
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    std::string name = pairing_name(*attribute, curve);
    if (std::ranges::count(names, name) > 0) return {};
    names.push_back(std::move(name));
  }
  return names;
}

/// The target's curve for each of the source's.
std::vector<int> partners_of(const Geometry& on_source, const Geometry& on_target) {
  std::vector<int> partners(on_source.element_count());
  std::iota(partners.begin(), partners.end(), 0);
  for (const char* attribute : {"object", "group"}) {
    const std::vector<std::string> from = curve_names(on_source, attribute);
    const std::vector<std::string> to = curve_names(on_target, attribute);
    if (from.empty() || !std::ranges::is_permutation(from, to)) continue;
    for (int& partner : partners)
      partner = static_cast<int>(std::ranges::find(to, from[partner]) - to.begin());
    break;
  }
  return partners;
}

/// The samples `to`, in the direction and from the start that bring them nearest to `from`.
Positions in_step_with(const Positions& from, const Positions& to, bool is_loop) {
  // A shift of either changes every candidate's distance alike, so only their shapes decide.
  const Positions shape = from.colwise() - from.rowwise().mean();
  Positions best = to;
  for (const Positions& way : {to, Positions(to.rowwise().reverse())}) {
    const Positions twice = way.replicate(1, 2);
    for (int start = 0; start < (is_loop ? kTraceSamples : 1); ++start) {
      const auto candidate = twice.middleCols(start, kTraceSamples);
      if (shape.cwiseProduct(candidate - best).sum() > 0) best = candidate;
    }
  }
  return best;
}

/// How many of the mesh's edges long the curve is.
double length_in_edges(const Positions& samples, const ClosestPointQuery& surface) {
  const TriangleMesh& mesh = surface.mesh();
  double edges = 0;
  for (int k = 1; k < kTraceSamples; ++k) {
    const Mat3 corners =
        mesh.vertices(Eigen::all, mesh.triangles.col(surface.closest(samples.col(k)).triangle));
    const double edge = (corners - corners(Eigen::all, {1, 2, 0})).colwise().norm().mean();
    edges += (samples.col(k) - samples.col(k - 1)).norm() / edge;
  }
  return edges;
}

}  // namespace

GuideCurves::GuideCurves(const Geometry& on_source, const Geometry& on_target) {
  for (const Geometry* curves : {&on_source, &on_target}) {
    if (curves->kind == Kind::kCurves && curves->element_count() <= kMostGuideCurves) continue;
    throw InputError(
        fmt::format("{}: a wrap is guided by curves, {} at most. Is this the right file?",
                    curves->source, kMostGuideCurves));
  }
  if (on_source.element_count() != on_target.element_count()) {
    throw InputError(fmt::format("{} has {} curves, and {} has {}. Give each curve one partner.",
                                 on_source.source, on_source.element_count(), on_target.source,
                                 on_target.element_count()));
  }
  const std::vector<int> partners = partners_of(on_source, on_target);
  for (int curve = 0; curve < on_source.element_count(); ++curve) {
    const Trace from(on_source, curve);
    const Trace to(on_target, partners[curve]);
    if (from.is_loop != to.is_loop) {
      throw InputError(fmt::format(
          "Curve {} of {} pairs with curve {} of {} (counting from 0), but only one is closed. "
          "Close both, or give the two sets the same names or the same order.",
          curve, on_source.source, partners[curve], on_target.source));
    }
    pairs_.push_back({{from.samples, to.samples}, from.is_loop});
  }
}

PointPairs GuideCurves::traces() const {
  PointPairs all;
  for (const Pair& pair : pairs_) all.append(pair.samples);
  return all;
}

PointPairs GuideCurves::centres() const {
  PointPairs all;
  for (const Pair& pair : pairs_)
    all.append({pair.samples.from.rowwise().mean(), pair.samples.to.rowwise().mean()});
  return all;
}

PointPairs GuideCurves::point_pairs(const ClosestPointQuery& source,
                                    const ClosestPointQuery& target,
                                    const Eigen::Affine3d& alignment) const {
  PointPairs all;
  for (const auto& [samples, is_loop] : pairs_) {
    const Positions goals = in_step_with(alignment * samples.from, samples.to, is_loop);
    // More pairs than edges would fight over the same vertices.
    const double edges = std::fmin(length_in_edges(samples.from, source), kMostPinsOfCurve);
    const int count = std::max(is_loop ? 3 : 2, static_cast<int>(edges));
    PointPairs own{Positions(3, count), Positions(3, count)};
    for (int k = 0; k < count; ++k) {
      const int at = is_loop ? k * kTraceSamples / count : k * (kTraceSamples - 1) / (count - 1);
      own.from.col(k) = source.closest(samples.from.col(at)).position;
      own.to.col(k) = target.closest(goals.col(at)).position;
    }
    all.append(own);
  }
  return all;
}

}  // namespace sinew
