#pragma once

#include <optional>
#include <vector>

#include "core/creature/skin/body.h"
#include "core/creature/skin/dual_quaternions.h"
#include "core/solve/local_rotations.h"
#include "core/solve/sparse_solver.h"

namespace sinew {

/// Moves the skin with its driver and with the inner bodies under its fat, before any force acts.
class SkinCarrier {
 public:
  /// `character` may be null.
  SkinCarrier(const SkinBody& body, const Character* character);

  /// `pose` must have the body's counts of points. Throws InputError if it lacks a joint.
  [[nodiscard]] CarriedSkin carry(const SkinBody& body, const SkinPose& pose) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  [[nodiscard]] CarriedSkin carry_unscaled(const SkinBody& body, const SkinPose& pose) const;
  void slide_over_inner_bodies(const SkinBody& body, CarriedSkin& carried) const;
  void ride_on_inner_bodies(const SkinBody& body, CarriedSkin& carried) const;

  bool has_fat_ = false;
  std::vector<int> carrying_;  // The vertices that are bound at all, or have fat.
  std::optional<SkinUnscaler> unscaler_;
  std::optional<DualQuaternionCorrection> joints_;
  std::optional<LocalRotations> rotations_;  // With no character.
  SparseSolver offset_blur_;
  // With no driver, these spread the inner bodies' motion to the skin that has no fat.
  Eigen::VectorXd trust_;
  SparseSolver rotation_blur_;
  SparseSolver place_blur_;
};

}  // namespace sinew
