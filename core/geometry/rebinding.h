#pragma once

#include <optional>
#include <vector>

#include "core/geometry/space.h"

// Fits a character's skeleton, morphs and clips to new points of its mesh.
namespace sinew {

/// What becomes of one joint's keys, and of its place in its parent. Its scale does not change.
struct KeyChange {
  Eigen::Quaterniond turn = Eigen::Quaterniond::Identity();  ///< Only a root has any.
  double scale = 1;
  Vec3 shift = Vec3::Zero();

  [[nodiscard]] Vec3 translation(const Vec3& old) const { return scale * (turn * old) + shift; }
  [[nodiscard]] Eigen::Quaterniond rotation(const Eigen::Quaterniond& old) const {
    return turn * old;
  }
};

/// `changes` has one member for each joint.
void change_keys(std::vector<Channel>& channels, const std::vector<KeyChange>& changes);

struct Rebinding {
  Character character;             ///< With the same joints, morphs and weights, by number.
  std::vector<KeyChange> changes;  ///< For its other clips.
};

/// For a character that has been reshaped, as by a wrap. Each joint moves with the points around
/// it, and keeps its orientation but for the turn of the whole. `reshaped` is the mesh as it was at
/// `seconds` in the clip or, with none, in its bind pose with the default morph weights.
[[nodiscard]] Rebinding rebind(const Character& character, const Geometry& reshaped,
                               std::optional<double> seconds = {});

/// For one frame of a solved skin: the clip's pose at `seconds` becomes the default and the bind
/// pose, and `posed` the mesh. `placing` takes the character's space to that of `posed`, and does
/// not mirror.
[[nodiscard]] Rebinding rebind_in_pose(const Character& character, const Geometry& posed,
                                       double seconds, const SpaceChange& placing = {});

}  // namespace sinew
