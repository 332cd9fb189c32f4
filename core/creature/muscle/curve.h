#pragma once

#include <Eigen/Geometry>

#include <span>
#include <vector>

#include "core/creature/muscle.h"

namespace sinew {

/// The transform from the rest pose of each attachment of one muscle.
using AttachmentMaps = std::span<const Eigen::Affine3d>;

/// The factor by which the attachments' transforms scale the rig.
[[nodiscard]] double rig_scale(AttachmentMaps maps);

/// A place on a curve, and two unit vectors at right angles.
struct CurveFrame {
  Vec3 position = Vec3::Zero();
  Vec3 tangent = Vec3::UnitX();
  Vec3 normal = Vec3::UnitY();

  /// As a rotation, whose first two columns are the tangent and the normal.
  [[nodiscard]] Mat3 axes() const;
  /// This frame under `map`. If that flattens a direction, another stands in for it.
  [[nodiscard]] CurveFrame carried(const Eigen::Affine3d& map) const;
  /// With its normal turned by the least rotation onto a new tangent.
  [[nodiscard]] CurveFrame swung(const Vec3& new_tangent) const;
  /// The next rotation-minimising frame, by the double reflection of Wang et al., 2008.
  [[nodiscard]] CurveFrame transported(const Vec3& new_position, const Vec3& new_tangent) const;
  /// The roll about the tangent that best turns this onto `other`, in radians. It fades to zero
  /// towards half a turn of roll or of swing, where it would otherwise jump.
  [[nodiscard]] double roll_to(const CurveFrame& other) const;
};

/// The centripetal Catmull-Rom spline through a muscle's attachments, which may coincide.
class MuscleCurve {
 public:
  MuscleCurve(const std::vector<MuscleAttachment>& path, AttachmentMaps maps);

  [[nodiscard]] double length() const { return distances_.back(); }
  /// The share of the length at which an attachment lies.
  [[nodiscard]] double share_of(int attachment) const;

  struct Point {
    Vec3 position;
    Vec3 tangent;  ///< Unit, or zero where the curve has no direction.
  };
  [[nodiscard]] Point at(double share) const;

 private:
  /// A cubic, by its coefficients from the constant up.
  using Segment = Eigen::Matrix<double, 3, 4>;
  std::vector<Segment> segments_;
  int steps_ = 1;                  ///< Per segment.
  std::vector<double> distances_;  ///< From the origin to each step.
};

}  // namespace sinew
