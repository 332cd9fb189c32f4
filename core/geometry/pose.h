#pragma once

#include <optional>
#include <vector>

#include "core/geometry/character.h"

// A character at one moment of its clip. Each throws InputError if the time is not finite.
namespace sinew {

/// For each joint: its place, or else the map from its place at rest to its place in a pose.
using JointMotions = std::vector<Eigen::Affine3d>;

/// A joint that is keyed to almost no size is `kUnshrunk` to full size, so it can be inverted.
enum class Scales { kAsKeyed, kUnshrunk };

/// With the translation, rotation and scale that the clip gives each.
[[nodiscard]] std::vector<Joint> posed_joints(const Character& character, double seconds,
                                              Scales which);

/// Where each `needed` joint is in the scene. The parents of needed joints must be needed too.
[[nodiscard]] JointMotions joint_places(const Character& character, double seconds,
                                        const std::vector<char>& needed, Scales which);

/// The mesh before its joints move it. With no time, each morph has its default weight.
[[nodiscard]] Positions morphed_positions(const Character& character,
                                          std::optional<double> seconds);

/// The weighted mean of a point's joints' motions. A point with no weight stays where it is.
[[nodiscard]] inline Eigen::Matrix4d blended_motion(const Character& character,
                                                    const JointMotions& motions, int point) {
  Eigen::Matrix4d sum = Eigen::Matrix4d::Zero();
  for (int row = 0; row < character.weights.rows(); ++row) {
    const double weight = character.weights(row, point);
    if (weight != 0) sum += weight * motions[character.influences(row, point)].matrix();
  }
  if (sum(3, 3) > 0) return sum * (1 / sum(3, 3));
  return Eigen::Matrix4d::Identity();
}

}  // namespace sinew
