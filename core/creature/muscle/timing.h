#pragma once

#include <cstdint>
#include <map>

#include "core/creature/muscle/shape.h"
#include "core/creature/muscles.h"

namespace sinew {

/// The animation around one time, sampled on demand on a fixed grid that begins at the scene's
/// start. What is read from it is continuous in time, and neighbouring frames share their samples.
class MotionSamples {
 public:
  static constexpr double kPerSecond = 24;

  /// Refers to `motion`, which must give `attachments` maps.
  MotionSamples(const AttachmentMotion& motion, const MuscleScene& scene, std::size_t attachments);

  [[nodiscard]] double elapsed() const { return elapsed_; }
  [[nodiscard]] AttachmentMaps now() const { return now_; }
  /// Before the start, the start's pose holds.
  [[nodiscard]] AttachmentMaps at(std::int64_t sample);

 private:
  [[nodiscard]] std::vector<Eigen::Affine3d> checked(double seconds) const;

  const AttachmentMotion& motion_;
  std::size_t attachments_;
  double seconds_;
  double start_;
  double elapsed_;
  std::vector<Eigen::Affine3d> now_;
  std::map<std::int64_t, std::vector<Eigen::Affine3d>> samples_;
};

/// The activation from 0 to 1: the authored value, plus anticipation of the muscle's shortening.
/// `first` is the index of the muscle's first attachment among the samples.
[[nodiscard]] double muscle_activation(const MuscleShape& shape, std::size_t first,
                                       MotionSamples& samples);

/// Moves the inner rings as damped springs would, after the attachments' recent accelerations.
void add_jiggle(const MuscleShape& shape, std::size_t first, MotionSamples& samples,
                const MuscleCurve& curve, double activation, MuscleRings& rings);

}  // namespace sinew
