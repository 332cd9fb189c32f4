#pragma once

#include "core/creature/muscle/curve.h"
#include "core/creature/muscle/surface.h"

namespace sinew {

/// One muscle, with all that is measured in the relaxed pose.
class MuscleShape {
 public:
  /// Throws InputError, naming the muscle, for a value out of range.
  explicit MuscleShape(Muscle muscle);

  /// Its rings on `curve`, which `maps` gave, before it swells to keep its volume.
  [[nodiscard]] MuscleRings rings(const MuscleCurve& curve, AttachmentMaps maps,
                                  double activation) const;

  /// Moves the centres of `rings` so that the lift grows as they would in becoming `swollen`. A
  /// lifted belly thus swells away from its curve, as one that lies on a bone does.
  void grow_lift(const MuscleRings& swollen, MuscleRings& rings) const;

  [[nodiscard]] const Muscle& muscle() const { return muscle_; }
  [[nodiscard]] const MuscleRings& rest() const { return rest_; }
  [[nodiscard]] double rest_length() const { return rest_length_; }
  [[nodiscard]] double rest_volume() const { return rest_volume_; }
  [[nodiscard]] double belly_radius() const { return (width_ + height_) / 2; }
  /// Each ring's part in any swelling: about 1 at the belly, and little or none in the tendons.
  [[nodiscard]] const RingValues& bulge() const { return bulge_; }

 private:
  void measure_profile();
  void measure_frames(const MuscleCurve& curve);

  Muscle muscle_;
  double rest_length_ = 0;
  double width_ = 0;
  double height_ = 0;
  RingValues fullness_{};  ///< 1 at the belly, and 0 in the tendons.
  RingValues radii_{};     ///< Each ring's radius, as a share of the belly's.
  RingValues bulge_{};
  CurveFrame origin_;
  CurveFrame insertion_;
  MuscleRings rest_;
  double rest_volume_ = 0;
};

}  // namespace sinew
