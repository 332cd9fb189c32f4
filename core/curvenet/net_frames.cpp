#include "core/curvenet/net_frames.h"

#include <algorithm>
#include <cmath>

#include "core/geometry/parallel.h"
#include "core/geometry/similarity.h"

namespace sinew {
namespace {

constexpr double kStraightCornerSine = 0.3;
constexpr double kMostSamples = 2e6;

/// `normal` after the smallest turn from one tangent to the next.
Vec3 transported(const Vec3& normal, const Vec3& from, const Vec3& to) {
  const Vec3 bisector = from + to;
  const double size = bisector.squaredNorm();
  return size < 1e-12 ? normal : Vec3(normal - 2 * normal.dot(to) / size * bisector);
}

Vec3 unit_across(const Vec3& vector, const Vec3& tangent) {
  const Vec3 across = vector - vector.dot(tangent) * tangent;
  return across.squaredNorm() > 1e-20 ? across.normalized() : tangent.unitOrthogonal();
}

}  // namespace

/// Segment k runs from sample k to the next. The entry at a curve's last sample is unused.
struct NetFrames::Segments {
  Segments(const Positions& samples, double least_length)
      : tangents(3, samples.cols()), lengths(samples.cols()) {
    for (Eigen::Index k = 0; k + 1 < samples.cols(); ++k) {
      const Vec3 step = samples.col(k + 1) - samples.col(k);
      lengths[k] = std::max(step.norm(), least_length);
      tangents.col(k) = step.isZero(0) ? Vec3::UnitX() : step.normalized();
    }
    tangents.rightCols<1>().setZero();
  }

  Positions tangents;
  Eigen::VectorXd lengths;
};

/// What an intersection tells one side of one end of a curve. No width means no intersection.
struct NetFrames::Bearing {
  Vec3 normal;
  double width = 0;

  static int index(int curve, bool is_curve_end, int side) {
    return 4 * curve + (is_curve_end ? 2 : 0) + side;
  }
};

NetFrames::NetFrames(const Curvenet& net, const Geometry& rest, const Surface& surface,
                     double spacing)
    : least_length_(1e-6 * spacing) {
  const Positions controls = net.controls(rest);
  double length = 0;
  for (Eigen::Index k = 0; k < controls.cols(); ++k) {
    if (k % 4 != 0) length += (controls.col(k) - controls.col(k - 1)).norm();
  }
  trace_curves(net, controls, std::max(spacing, length / kMostSamples));
  rest_samples_ = sample(controls);
  order_arms(surface);
  const Segments segments(rest_samples_, least_length_);
  rest_tangents_ = segments.tangents;
  inverse_rest_frames_ = frames(rest_samples_, segments);
  for (auto& sides : inverse_rest_frames_) {
    for (Mat3& frame : sides) frame = frame.inverse().eval();
  }
}

void NetFrames::trace_curves(const Curvenet& net, const Positions& controls, double spacing) {
  const auto& splines = net.splines();
  struct Exit {
    int spline;
    bool is_reversed;
  };
  std::vector<std::vector<Exit>> exits(net.knot_count());
  for (int s = 0; s < std::ssize(splines); ++s) {
    exits[splines[s].from].push_back({s, false});
    exits[splines[s].to].push_back({s, true});
  }
  // Two splines that meet at a sharp corner give a frame, as three or more do.
  const auto passes_through = [&](int knot) {
    if (exits[knot].size() != 2) return false;
    const auto leaving = [&](const Exit& exit) -> Vec3 {
      const int end = 4 * exit.spline + (exit.is_reversed ? 3 : 0);
      return (controls.col(end + (exit.is_reversed ? -1 : 1)) - controls.col(end)).normalized();
    };
    return leaving(exits[knot][0]).cross(leaving(exits[knot][1])).norm() < 2 * kStraightCornerSine;
  };
  std::vector<std::vector<Arm>> arms(net.knot_count());
  std::vector<bool> is_traced(splines.size());
  const auto trace = [&](int start, Exit exit) {
    if (is_traced[exit.spline]) return;
    const int first = curves_.empty() ? 0 : curves_.back().last_sample + 1;
    int last = first;
    int knot = start;
    while (!is_traced[exit.spline]) {
      is_traced[exit.spline] = true;
      const auto polygon = controls.middleCols<4>(4L * exit.spline);
      const double length = (polygon.rightCols<3>() - polygon.leftCols<3>()).colwise().norm().sum();
      pieces_.push_back({exit.spline, exit.is_reversed, last,
                         std::max(2, static_cast<int>(std::ceil(length / spacing)))});
      last += pieces_.back().segments;
      knot = exit.is_reversed ? splines[exit.spline].from : splines[exit.spline].to;
      if (!passes_through(knot)) break;
      exit = exits[knot][exits[knot][0].spline == exit.spline ? 1 : 0];
    }
    if (!passes_through(start)) {
      arms[start].push_back({static_cast<int>(curves_.size()), false});
      arms[knot].push_back({static_cast<int>(curves_.size()), true});
    }
    curves_.push_back({first, last, passes_through(start)});
  };
  for (const bool loops : {false, true}) {
    for (int knot = 0; knot < net.knot_count(); ++knot) {
      if (passes_through(knot) != loops) continue;
      for (const Exit exit : exits[knot]) trace(knot, exit);
    }
  }
  for (auto& around : arms) {
    if (around.size() >= 2) intersections_.push_back(std::move(around));
  }
}

int NetFrames::segment_of(const Arm& arm) const {
  return arm.is_curve_end ? curves_[arm.curve].last_sample - 1 : curves_[arm.curve].first_sample;
}

void NetFrames::order_arms(const Surface& surface) {
  const Segments segments(rest_samples_, least_length_);
  const auto leaving = [&](const Arm& arm) -> Vec3 {
    return segments.tangents.col(segment_of(arm)) * (arm.is_curve_end ? -1 : 1);
  };
  for (std::vector<Arm>& arms : intersections_) {
    const Vec3 knot = rest_samples_.col(segment_of(arms[0]) + (arms[0].is_curve_end ? 1 : 0));
    const Vec3 normal = surface.smooth_normal(surface.closest(knot));
    const Vec3 east = unit_across(leaving(arms[0]), normal);
    const Vec3 north = normal.cross(east);
    std::ranges::stable_sort(arms, {}, [&](const Arm& arm) {
      return std::atan2(leaving(arm).dot(north), leaving(arm).dot(east));
    });
    for (std::size_t k = 0; k < arms.size(); ++k) {
      const double sine = leaving(arms[k]).cross(leaving(arms[(k + 1) % arms.size()])).dot(normal);
      if (std::abs(sine) >= kStraightCornerSine) arms[k].corner_sign = std::copysign(1.0, sine);
    }
  }
  // Curves that only graze one another say nothing about the surface between them.
  std::erase_if(intersections_, [](const std::vector<Arm>& arms) {
    return std::ranges::all_of(arms, [](const Arm& arm) { return arm.corner_sign == 0; });
  });
}

Positions NetFrames::sample(const Positions& controls) const {
  Positions samples(3, curves_.back().last_sample + 1);
  for (const Piece& piece : pieces_) {
    Eigen::Matrix<double, 3, 4> polygon = controls.middleCols<4>(4L * piece.spline);
    if (piece.is_reversed) polygon.rowwise().reverseInPlace();
    sample_evenly(polygon, piece.segments,
                  samples.middleCols(piece.first_sample, piece.segments + 1));
  }
  return samples;
}

std::vector<NetFrames::Bearing> NetFrames::bearings(const Segments& segments) const {
  std::vector<Bearing> result(4 * curves_.size());
  for (const std::vector<Arm>& arms : intersections_) {
    const int count = static_cast<int>(arms.size());
    const auto leaving = [&](int k) -> Vec3 {
      const Arm& arm = arms[k % count];
      return segments.tangents.col(segment_of(arm)) * (arm.is_curve_end ? -1 : 1);
    };
    const auto corner = [&](int k) -> Vec3 {
      return arms[k % count].corner_sign * leaving(k).cross(leaving(k + 1));
    };
    for (int k = 0; k < count; ++k) {
      Vec3 normal = corner(k);
      for (int reach = 1; normal.squaredNorm() < 1e-12 && reach < count; ++reach) {
        normal = corner(k + reach) + corner(k + count - reach);
      }
      const double sine = leaving(k).cross(leaving(k + 1)).norm();
      // The corner is left of the arm that opens it, and right of the arm that closes it.
      for (const int side : {kLeft, kRight}) {
        const Arm& arm = arms[(k + side) % count];
        const double own = segments.lengths[segment_of(arm)];
        const double other = segments.lengths[segment_of(arms[(k + 1 - side) % count])];
        result[Bearing::index(arm.curve, arm.is_curve_end, arm.is_curve_end ? 1 - side : side)] = {
            unit_across(normal, leaving(k + side)), own + sine * (other - own)};
      }
    }
  }
  return result;
}

NetFrames::Frames NetFrames::frames(const Positions& samples, const Segments& segments) const {
  const std::vector<Bearing> ends = bearings(segments);
  Frames result(samples.cols(), {Mat3::Identity(), Mat3::Identity()});
  parallel_for(static_cast<int>(curves_.size()), 1, [&](int c) {
    const int first = curves_[c].first_sample;
    const int count = curves_[c].last_sample - first;
    const auto tangent = [&](int k) -> Vec3 { return segments.tangents.col(first + k); };
    const double span = segments.lengths.segment(first, count - 1).sum();
    for (const int side : {kLeft, kRight}) {
      Bearing start = ends[Bearing::index(c, false, side)];
      const Bearing& end = ends[Bearing::index(c, true, side)];
      if (start.width == 0 && end.width == 0) return;
      if (start.width == 0) {
        start = end;
        for (int k = count - 1; k > 0; --k) {
          start.normal = transported(start.normal, tangent(k), tangent(k - 1));
        }
      }
      std::vector<Vec3> normals = {start.normal};
      for (int k = 1; k < count; ++k) {
        normals.push_back(transported(normals.back(), tangent(k - 1), tangent(k)));
      }
      const double twist =
          end.width == 0 ? 0
                         : std::atan2(normals.back().cross(end.normal).dot(tangent(count - 1)),
                                      normals.back().dot(end.normal));
      const double widening = end.width == 0 ? 0 : end.width - start.width;
      double walked = 0;
      for (int k = 0; k < count; ++k) {
        const double share = walked / span;
        const double length = segments.lengths[first + k];
        const double width = start.width + share * widening;
        const Vec3 normal = std::cos(share * twist) * normals[k] +
                            std::sin(share * twist) * tangent(k).cross(normals[k]);
        result[first + k][side] << length * tangent(k), width * normal.cross(tangent(k)),
            std::sqrt(length * width) * normal;
        walked += length;
      }
    }
  });
  return result;
}

NetFrames::Pose NetFrames::evaluate(const Positions& controls) const {
  Pose pose{sample(controls)};
  const Segments segments(pose.samples, least_length_);
  const Frames posed = frames(pose.samples, segments);
  const Mat3 net_turn = fit_similarity(rest_samples_, pose.samples).rotation;
  std::vector<bool> has_frames(curves_.size());
  for (const auto& arms : intersections_) {
    for (const Arm& arm : arms) has_frames[arm.curve] = true;
  }

  pose.gradients.resize(pose.samples.cols());
  parallel_for(static_cast<int>(curves_.size()), 1, [&](int c) {
    const auto [first, last, is_loop] = curves_[c];
    // A lone curve has no frames. It turns as a whole, and where it is too straight to show a
    // roll, the net's own turn decides.
    Mat3 turn = 1e-3 * (last - first) * net_turn;
    if (!has_frames[c]) {
      for (int k = first; k < last; ++k) {
        turn += segments.tangents.col(k) * rest_tangents_.col(k).transpose();
      }
      turn = nearest_rotation(turn);
    }
    const auto of_segment = [&](int k) -> std::array<Mat3, 2> {
      if (has_frames[c]) {
        return {posed[k][kLeft] * inverse_rest_frames_[k][kLeft],
                posed[k][kRight] * inverse_rest_frames_[k][kRight]};
      }
      const double rest_length = (rest_samples_.col(k + 1) - rest_samples_.col(k)).norm();
      const Mat3 gradient =
          segments.lengths[k] / std::max(rest_length, least_length_) *
          rotation_between(turn * rest_tangents_.col(k), segments.tangents.col(k)) * turn;
      return {gradient, gradient};
    };
    std::array<Mat3, 2> before = of_segment(is_loop ? last - 1 : first);
    for (int k = first; k <= last; ++k) {
      const std::array<Mat3, 2> after = k < last  ? of_segment(k)
                                        : is_loop ? of_segment(first)
                                                  : before;
      pose.gradients[k] = {(before[kLeft] + after[kLeft]) / 2,
                           (before[kRight] + after[kRight]) / 2};
      before = after;
    }
  });
  return pose;
}

}  // namespace sinew
