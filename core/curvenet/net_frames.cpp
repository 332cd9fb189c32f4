#include "core/curvenet/net_frames.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/parallel.h"
#include "core/base/similarity.h"

namespace sinew {
namespace {

using Frame = Eigen::Matrix<double, 4, 3>;  // Padded, as in a MatrixField.

constexpr double kStraightCornerSine = 0.3;
constexpr double kMostSamples = 2e6;

/// `normal` after the smallest turn from one tangent to the next.
Vec3 transported(const Vec3& normal, const Vec3& from, const Vec3& to) {
  const Vec3 bisector = from + to;
  const double size = bisector.squaredNorm();
  return size < 1e-12 ? normal : Vec3(normal - 2 * normal.dot(to) / size * bisector);
}

}  // namespace

/// Segment k runs from sample k to the next. The entry at a curve's last sample is unused.
struct NetFrames::Segments {
  Segments(const Positions& samples, double least_length)
      : tangents(3, samples.cols()), lengths(samples.cols()) {
    for (Eigen::Index k = 0; k + 1 < samples.cols(); ++k) {
      const Vec3 step = samples.col(k + 1) - samples.col(k);
      const double length = step.norm();
      lengths[k] = std::max(length, least_length);
      tangents.col(k) = length == 0 ? Vec3::UnitX() : Vec3(step * (1 / length));
    }
    lengths.tail<1>().setZero();
    tangents.rightCols<1>().setZero();
  }

  Positions tangents;
  Eigen::VectorXd lengths;
};

/// What an intersection tells one side of one end of a curve. No width means no intersection.
struct NetFrames::EndFrame {
  Vec3 normal;
  double width = 0;

  static int index(int curve, bool is_curve_end, int side) {
    return 4 * curve + (is_curve_end ? 2 : 0) + side;
  }
};

/// Calls `visit(2 * segment + side, frame)` along a curve. Returns false for a lone curve, which
/// meets no other and so has no frames.
template <class Visit>
bool NetFrames::visit_frames(int curve, const Segments& segments, const std::vector<EndFrame>& ends,
                             const Visit& visit) const {
  const auto bearing = [&](bool is_end, int side) {
    return ends[EndFrame::index(curve, is_end, side)];
  };
  if (bearing(false, kLeft).width == 0 && bearing(true, kLeft).width == 0) return false;
  const int first = curves_[curve].first_sample;
  const int count = curves_[curve].last_sample - first;
  const auto tangent = [&](int k) -> Vec3 { return segments.tangents.col(first + k); };
  // Each side's normal is at some angle about the curve from this one, which does not twist.
  std::vector<Vec3> untwisted(count, tangent(0).unitOrthogonal());
  for (int k = 1; k < count; ++k)
    untwisted[k] = transported(untwisted[k - 1], tangent(k - 1), tangent(k));
  const auto angle_at = [&](int k, const Vec3& normal) {
    return std::atan2(untwisted[k].cross(normal).dot(tangent(k)), untwisted[k].dot(normal));
  };
  const double span = segments.lengths.segment(first, count - 1).sum();
  for (const int side : {kLeft, kRight}) {
    const EndFrame start = bearing(false, side);
    const EndFrame end = bearing(true, side);
    const bool has_both = start.width != 0 && end.width != 0;
    const double first_angle =
        start.width != 0 ? angle_at(0, start.normal) : angle_at(count - 1, end.normal);
    const double first_width = start.width != 0 ? start.width : end.width;
    const double twist = has_both ? std::remainder(angle_at(count - 1, end.normal) - first_angle,
                                                   2 * std::numbers::pi)
                                  : 0;
    const double widening = has_both ? end.width - start.width : 0;
    double share = 0;
    Frame frame = Frame::Zero();
    for (int k = 0; k < count; ++k) {
      const double length = segments.lengths[first + k];
      const double width = first_width + share * widening;
      const double cosine = std::cos(first_angle + share * twist);
      const double sine = std::sin(first_angle + share * twist);
      const Vec3 across = tangent(k).cross(untwisted[k]);
      frame.col(0).head<3>() = length * tangent(k);
      frame.col(1).head<3>() = width * (sine * untwisted[k] - cosine * across);
      frame.col(2).head<3>() = std::sqrt(length * width) * (cosine * untwisted[k] + sine * across);
      visit(2 * (first + k) + side, frame);
      share += length / span;
    }
  }
  return true;
}

NetFrames::NetFrames(const Curvenet& net, const Geometry& rest, const ClosestPointQuery& surface,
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
  rest_lengths_ = segments.lengths;
  inverse_rest_frames_.resize(2 * rest_samples_.cols(), Mat3::Identity());
  const std::vector<EndFrame> ends = end_frames(segments);
  for (int curve = 0; curve < std::ssize(curves_); ++curve) {
    has_lone_curve_ |= !visit_frames(curve, segments, ends, [&](int column, const Frame& frame) {
      inverse_rest_frames_[column] = Mat3(frame.topRows<3>()).inverse();
    });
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

void NetFrames::order_arms(const ClosestPointQuery& surface) {
  const Segments segments(rest_samples_, least_length_);
  const auto leaving = [&](const Arm& arm) -> Vec3 {
    return segments.tangents.col(segment_of(arm)) * (arm.is_curve_end ? -1 : 1);
  };
  for (std::vector<Arm>& arms : intersections_) {
    const Vec3 knot = rest_samples_.col(segment_of(arms[0]) + (arms[0].is_curve_end ? 1 : 0));
    const Vec3 normal = surface.smooth_normal(surface.closest(knot));
    const Vec3 east = unit_across(normal, leaving(arms[0]));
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

std::vector<NetFrames::EndFrame> NetFrames::end_frames(const Segments& segments) const {
  std::vector<EndFrame> result(4 * curves_.size());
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
        result[EndFrame::index(arm.curve, arm.is_curve_end, arm.is_curve_end ? 1 - side : side)] = {
            unit_across(leaving(k + side), normal), own + sine * (other - own)};
      }
    }
  }
  return result;
}

void NetFrames::turn_lone_curve(const Curve& curve, const Segments& segments, const Mat3& net_turn,
                                Eigen::Ref<MatrixField> gradients) const {
  // It turns as a whole, and where it is too straight to show a roll, the net's own turn decides.
  Mat3 turn = 1e-3 * (curve.last_sample - curve.first_sample) * net_turn;
  for (int k = curve.first_sample; k < curve.last_sample; ++k)
    turn.noalias() += segments.tangents.col(k) * rest_tangents_.col(k).transpose();
  turn = nearest_rotation(turn);
  for (Eigen::Index k = curve.first_sample; k < curve.last_sample; ++k) {
    // The least further turn that lays the segment along its tangent is two reflections.
    const Vec3 tangent = segments.tangents.col(k);
    const Vec3 rest_tangent = rest_tangents_.col(k);
    Vec3 bisector = turn * rest_tangent + tangent;
    if (bisector.squaredNorm() < 1e-12) bisector = 1e-6 * tangent.unitOrthogonal();
    const Vec3 mirrored = 2 / bisector.squaredNorm() * (turn.transpose() * bisector);
    const double stretch = segments.lengths[k] / rest_lengths_[k];
    Frame gradient = Frame::Zero();
    for (int axis = 0; axis < 3; ++axis) {
      gradient.col(axis).head<3>() =
          stretch * (turn.col(axis) - mirrored[axis] * bisector + 2 * rest_tangent[axis] * tangent);
    }
    for (const int side : {kLeft, kRight}) Frame::Map(&gradients(0, 2 * k + side)) = gradient;
  }
}

Positions NetFrames::evaluate(const Positions& controls, Eigen::Ref<MatrixField> gradients) const {
  Positions samples = sample(controls);
  const Segments segments(samples, least_length_);
  const std::vector<EndFrame> ends = end_frames(segments);
  const Mat3 net_turn =
      has_lone_curve_ ? fit_similarity(rest_samples_, samples).rotation : Mat3::Identity();
  parallel_for(static_cast<int>(curves_.size()), 4, [&](int c) {
    const bool has_frames = visit_frames(c, segments, ends, [&](int column, const Frame& frame) {
      Frame::Map(&gradients(0, column)) = frame.lazyProduct(inverse_rest_frames_[column]);
    });
    if (!has_frames) turn_lone_curve(curves_[c], segments, net_turn, gradients);

    // So far each column holds a segment's gradient. A sample takes the mean of its two segments.
    using Sides = Eigen::Matrix<double, 12, 2>;
    const auto sides = [&](int k) { return gradients.middleCols<2>(2L * k); };
    const auto [first, last, is_loop] = curves_[c];
    Sides before = sides(is_loop ? last - 1 : first);
    sides(last) = sides(is_loop ? first : last - 1);
    for (int k = first; k <= last; ++k) {
      const Sides after = sides(k);
      sides(k) = (before + after) / 2;
      before = after;
    }
  });
  return samples;
}

}  // namespace sinew
