#pragma once

#include <stop_token>
#include <vector>

#include "core/wig/body_map.h"
#include "core/wig/lattice.h"
#include "core/wig/seat/seating.h"

namespace sinew {

/// Carries a layer that is seated on a character at rest through that character's poses. Which side
/// of an ear or a shoulder a strand lies on was settled at rest, and nothing here chooses again. So
/// the hair moves continuously, although each pose is solved alone.
class HairFollower {
 public:
  /// `rest` is the character's own collider.
  HairFollower(HairPaths paths, const Collider& rest, double scalp_size);

  /// `body` and `pose` are from the character at rest to the one that `collider` is of. Throws
  /// InputError if an option is out of range.
  [[nodiscard]] Geometry evaluate(const BodyMap& body, const ScalpPose& pose,
                                  const Collider& collider, const SeatOptions& options,
                                  const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const {
    return paths_.byte_size() + 4 * sizeof(float) * heights_.size();
  }

 private:
  // The slots of the hair's paths, as the points of a geometry.
  void hold_roots(const ScalpPose& pose, double keep_length, Geometry& slots) const;
  [[nodiscard]] Eigen::Matrix4Xf pushes(const Collider& collider, double scale, double clearance,
                                        const Geometry& slots) const;
  [[nodiscard]] Points smoothed(const Eigen::Matrix4Xf& weighted) const;

  HairPaths paths_;
  double size_;
  Geometry rest_;
  Lattice lattice_;
  std::vector<float> heights_;  // Of each slot at rest. Minus infinity for a root.
};

}  // namespace sinew
