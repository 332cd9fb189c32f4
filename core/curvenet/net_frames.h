#pragma once

#include <vector>

#include "core/curvenet/curvenet.h"
#include "core/solve/fields.h"
#include "core/spatial/closest_point.h"

namespace sinew {

/// A side of a curve, looking along it with the surface's normal up.
enum Side : int { kLeft = 0, kRight = 1 };

/// Samples a curvenet, and gives each side of each sample a deformation gradient. Nobody authors
/// twist or width: both come from how curves meet at intersections.
class NetFrames {
 public:
  /// Samples lie about `spacing` apart at rest. `surface` orders the curves at each intersection.
  NetFrames(const Curvenet& net, const Geometry& rest, const ClosestPointQuery& surface,
            double spacing);

  /// A run of samples from one intersection or loose end to the next, or around a loop.
  struct Curve {
    int first_sample;
    int last_sample;
    bool is_loop = false;  ///< It meets no intersection, and ends where it starts.
  };
  [[nodiscard]] const std::vector<Curve>& curves() const { return curves_; }
  [[nodiscard]] const Positions& rest_samples() const { return rest_samples_; }

  /// Returns the posed samples, and puts each one's gradients in column 2 * sample + Side.
  /// `controls` comes from Curvenet::controls.
  [[nodiscard]] Positions evaluate(const Positions& controls,
                                   Eigen::Ref<MatrixField> gradients) const;

 private:
  struct Piece {
    int spline;
    bool is_reversed;
    int first_sample;
    int segments;
  };
  /// A curve leaving an intersection, and the corner between it and the next, counter-clockwise.
  struct Arm {
    int curve;
    bool is_curve_end;
    /// Turns the cross product of the corner's arms outwards. Zero for a corner so straight that
    /// it borrows its neighbours' normal; deciding that at rest keeps poses from popping.
    double corner_sign = 0;
  };
  struct Segments;
  struct EndFrame;

  void trace_curves(const Curvenet& net, const Positions& controls, double spacing);
  void order_arms(const ClosestPointQuery& surface);
  [[nodiscard]] Positions sample(const Positions& controls) const;
  [[nodiscard]] int segment_of(const Arm& arm) const;
  [[nodiscard]] std::vector<EndFrame> end_frames(const Segments& segments) const;
  template <class Visit>
  bool visit_frames(int curve, const Segments& segments, const std::vector<EndFrame>& ends,
                    const Visit& visit) const;
  void turn_lone_curve(const Curve& curve, const Segments& segments, const Mat3& net_turn,
                       Eigen::Ref<MatrixField> gradients) const;

  std::vector<Piece> pieces_;
  std::vector<Curve> curves_;
  std::vector<std::vector<Arm>> intersections_;
  Positions rest_samples_;
  Positions rest_tangents_;
  Eigen::VectorXd rest_lengths_;
  std::vector<Mat3> inverse_rest_frames_;  // Laid out as the gradients are.
  bool has_lone_curve_ = false;
  double least_length_ = 0;
};

}  // namespace sinew
