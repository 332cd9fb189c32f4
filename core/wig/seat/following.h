#pragma once

#include <stop_token>
#include <vector>

#include "core/wig/drape/posed_drape.h"
#include "core/wig/lattice.h"
#include "core/wig/seat/seating.h"

namespace sinew {

/// A character in some pose. None of it is owned.
struct PosedBody {
  const Head& head;
  const Collider& collider;
};

/// Carries a groom that is seated on a character at rest through that character's poses. Each pose
/// is solved alone, by a fixed number of small, smooth corrections. Which side of an ear or a
/// shoulder a strand lies on was settled at rest.
class GroomFollower {
 public:
  /// `rest` is the character at rest. There must be a layer.
  GroomFollower(std::vector<HairPaths> layers, const PosedBody& rest, double scalp_size);

  /// Each layer on `body`, whose scalp has that `pose`. Throws InputError if an option is out of
  /// range.
  [[nodiscard]] std::vector<Geometry> evaluate(const PosedBody& body, const ScalpPose& pose,
                                               const SeatOptions& options,
                                               const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  // The slots of all layers' paths are the points of one geometry. A layer's start at `first`.
  void hold_roots(const HairPaths& layer, int first, const ScalpPose& pose, double keep_length,
                  Geometry& slots) const;
  [[nodiscard]] Eigen::Matrix4Xf pushes(const Collider& collider, double scale, double clearance,
                                        const Geometry& slots) const;
  [[nodiscard]] Points smoothed(const Eigen::Matrix4Xf& weighted) const;

  std::vector<HairPaths> layers_;
  double size_;
  Geometry rest_;
  std::vector<bool> is_root_;
  PosedDrape drape_;
  Lattice lattice_;
  std::vector<float> heights_;  // Of each slot at rest.
};

}  // namespace sinew
