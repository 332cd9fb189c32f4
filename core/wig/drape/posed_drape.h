#pragma once

#include <optional>
#include <vector>

#include "core/wig/drape/drape.h"
#include "core/wrap/surface_binding.h"

namespace sinew {

/// Lets the hair that a character wears at rest hang in its other poses. Friction keeps each lock
/// on the side of a shoulder that it lay on, so no pose has a choice to make.
class PosedDrape {
 public:
  /// `hair` is points alone, of which at least one `is_root`.
  PosedDrape(const Geometry& hair, const std::vector<bool>& is_root, const Head& head);

  /// Moves the points of the hair at rest to where `head_map` should take them from.
  void hang(const Head& posed, const Similarity& head_map, Geometry& hair) const;

  [[nodiscard]] std::size_t byte_size() const {
    return drape_.byte_size() + (stuck_ ? stuck_->byte_size() : 0);
  }

 private:
  struct Voxels {
    Positions centres;  // Of the hair in each.
    std::vector<bool> has_root;
    double side = 0;
  };
  static Voxels voxels_of(const Geometry& hair, const std::vector<bool>& is_root, double side);

  Voxels voxels_;
  Drape drape_;
  std::optional<Mat3> trunk_;
  Vec3 up_;
  std::optional<SurfaceBinding> stuck_;  // Of the voxels, and then of a place just over each.
};

}  // namespace sinew
