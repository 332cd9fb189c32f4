#include "core/curvenet/curvenet.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/geometry/errors.h"
#include "core/mesh/weld.h"

namespace sinew {
namespace {

/// The direction, at `knot`, of the circle through three points.
Vec3 circle_tangent(const Vec3& before, const Vec3& knot, const Vec3& after) {
  const Vec3 in = knot - before;
  const Vec3 out = after - knot;
  return (in * out.squaredNorm() + out * in.squaredNorm()).normalized();
}

/// The direction in which a circular arc over `chord` meets its other end.
Vec3 mirrored(const Vec3& tangent, const Vec3& chord) {
  const Vec3 axis = chord.normalized();
  return 2 * tangent.dot(axis) * axis - tangent;
}

/// The handle that makes a cubic follow the circular arc with this tangent.
Vec3 arc_handle(const Vec3& tangent, const Vec3& chord) {
  return tangent * chord.norm() * 2 / (3 + 3 * std::max(0.0, tangent.dot(chord.normalized())));
}

void add_smooth_splines(const std::vector<Vec3>& knots, bool is_loop, std::vector<Vec3>& controls) {
  const std::size_t last = knots.size() - 1;
  std::vector<Vec3> tangents(knots.size(), (knots[last] - knots[0]).normalized());
  for (std::size_t k = 1; k < last; ++k) {
    tangents[k] = circle_tangent(knots[k - 1], knots[k], knots[k + 1]);
  }
  if (is_loop) {
    tangents[0] = tangents[last] = circle_tangent(knots[last - 1], knots[0], knots[1]);
  } else if (last > 1) {
    tangents[0] = mirrored(tangents[1], knots[1] - knots[0]);
    tangents[last] = mirrored(tangents[last - 1], knots[last] - knots[last - 1]);
  }
  for (std::size_t k = 0; k < last; ++k) {
    const Vec3 chord = knots[k + 1] - knots[k];
    controls.insert(controls.end(),
                    {knots[k], knots[k] + arc_handle(tangents[k], chord),
                     knots[k + 1] - arc_handle(tangents[k + 1], chord), knots[k + 1]});
  }
}

std::set<std::pair<int, int>> links(const Geometry& net) {
  std::set<std::pair<int, int>> pairs;
  for (int curve = 0; curve < net.element_count(); ++curve) {
    const auto points = net.element(curve);
    for (std::size_t k = 1; k < points.size(); ++k)
      pairs.insert(std::minmax(points[k - 1], points[k]));
  }
  return pairs;
}

}  // namespace

Curvenet::Curvenet(const Geometry& rest) : rest_(rest) {
  if (rest.kind != Kind::kCurves) {
    throw InputError(fmt::format(
        "{}: a curvenet is made of curves, but this holds none. Export it as polylines or edges.",
        rest.source));
  }
  Welded welded = weld(rest);
  knot_of_point_ = std::move(welded.vertex_of_point);
  knot_count_ = static_cast<int>(welded.vertices.cols());
  const std::size_t step = rest.basis == Basis::kBezier ? 3 : 1;
  for (int curve = 0; curve < rest.element_count(); ++curve) {
    std::vector<int> points(rest.element(curve).begin(), rest.element(curve).end());
    if ((points.size() - 1) % step != 0) {
      throw InputError(fmt::format(
          "{}: Bézier curve {} has {} points, but needs one more than a multiple of three.",
          rest.source, curve, points.size()));
    }
    if (step == 1) {
      const auto repeats =
          std::ranges::unique(points, {}, [&](int p) { return knot_of_point_[p]; });
      points.erase(repeats.begin(), repeats.end());
    }
    for (std::size_t k = step; k < points.size(); k += step) {
      splines_.push_back({knot_of_point_[points[k - step]], knot_of_point_[points[k]]});
    }
    if (points.size() > 1) curves_.push_back(std::move(points));
  }
  if (splines_.empty()) {
    throw InputError(
        fmt::format("{}: no curve of the curvenet has any length. Draw it again.", rest.source));
  }
}

Positions Curvenet::controls(const Geometry& pose) const {
  std::vector<Vec3> controls;
  controls.reserve(4 * splines_.size());
  std::vector<Vec3> points;
  for (const std::vector<int>& curve : curves_) {
    points.clear();
    for (const int point : curve) points.push_back(pose.position(point));
    if (rest_.basis == Basis::kBezier) {
      for (auto knot = points.begin(); knot + 1 != points.end(); knot += 3) {
        controls.insert(controls.end(), knot, knot + 4);
      }
    } else {
      add_smooth_splines(points, knot_of_point_[curve.front()] == knot_of_point_[curve.back()],
                         controls);
    }
  }
  return Positions::Map(controls.front().data(), 3, std::ssize(controls));
}

void Curvenet::require_pose(const Geometry& pose) const {
  const bool has_other_curves = pose.corners != rest_.corners || pose.offsets != rest_.offsets;
  if (pose.point_count() == rest_.point_count() && has_other_curves &&
      links(pose) == links(rest_)) {
    return;
  }
  require_same_topology(rest_, pose);
}

void sample_evenly(const Eigen::Matrix<double, 3, 4>& controls, int segments,
                   Eigen::Ref<Positions> out) {
  const auto at = [&](double t) -> Vec3 {
    const double s = 1 - t;
    return controls * Eigen::Vector4d(s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t);
  };
  const int steps = std::max(8, segments);
  double total = 0;
  thread_local std::vector<double> lengths;
  lengths.clear();
  for (Vec3 before = controls.col(0); std::ssize(lengths) < steps;) {
    const Vec3 next = at(static_cast<double>(lengths.size() + 1) / steps);
    total += lengths.emplace_back((next - before).norm());
    before = next;
  }
  int step = 0;
  double walked = 0;
  for (int k = 1; k < segments; ++k) {
    const double wanted = total * k / segments;
    for (; step + 1 < steps && walked + lengths[step] < wanted; ++step) walked += lengths[step];
    out.col(k) = at((step + (lengths[step] > 0 ? (wanted - walked) / lengths[step] : 0)) / steps);
  }
  out.col(0) = controls.col(0);
  out.col(segments) = controls.col(3);
}

}  // namespace sinew
