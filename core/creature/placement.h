#pragma once

#include <optional>

#include "core/geometry/character.h"

// A set-up stays in the space that it was made in, wherever a shot puts its character.
namespace sinew {

struct Placement {
  /// Takes the set-up's space to where the character lies at rest in the scene.
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  /// The character with its rest pose in the set-up's space, and every animated pose as it was. So
  /// its joints carry the set-up into the scene. None if it lies there already.
  std::optional<Character> unplaced;

  [[nodiscard]] std::size_t byte_size() const { return unplaced ? unplaced->byte_size() : 0; }
};

/// `setup_mesh` has the character's points as they lay when it was set up. Some may have been
/// remodelled since. Throws InputError if their counts differ.
[[nodiscard]] Placement find_placement(const Character& character, const Geometry& setup_mesh);

/// The joint that carries the whole body: the last before its skeleton's weights branch or begin.
/// -1 if there are no joints.
[[nodiscard]] int trunk_joint(const Character& character);

/// False for a map that flattens, where rounding alone would choose a handedness.
[[nodiscard]] bool mirrors(const Mat3& map);

/// With its points and normals mapped. Mirrored faces still face outwards.
[[nodiscard]] Geometry transformed(Geometry geometry, const Eigen::Affine3d& map);

/// The cofactor matrix, which transforms normals up to their length. It needs no inverse, and
/// follows the winding through a mirror.
[[nodiscard]] Mat3 cofactors(const Mat3& map);

/// Reverses a mesh's faces and its normals, as one whose points have been mirrored needs.
void turn_inside_out(Geometry& mesh);

}  // namespace sinew
