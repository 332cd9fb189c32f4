#pragma once

#include <Eigen/Geometry>

#include <cstdint>
#include <string>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

struct Joint {
  std::string name;  ///< Unique in its character.
  int parent = -1;   ///< An earlier joint, or -1.
  // Its place in its parent where no channel says otherwise: scaled, then turned, then moved.
  Vec3 translation = Vec3::Zero();
  Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
  Vec3 scale = Vec3::Ones();
  Eigen::Affine3d bind = Eigen::Affine3d::Identity();  ///< Its place in the scene, at rest.
};

struct Morph {
  std::string name;
  double weight = 0;                 ///< Where no channel says otherwise.
  std::vector<std::int32_t> points;  ///< Those that it moves,
  Points offsets;                    ///< and how far, at rest.
};

/// The keys of one property. Unless it loops, it holds still before the first and after the last.
struct Channel {
  enum class Target { kTranslation, kRotation, kScale, kMorph };
  enum class Interpolation { kLinear, kStep, kCubic };

  Target target = Target::kTranslation;
  int index = 0;  ///< Of the joint or the morph.
  Interpolation interpolation = Interpolation::kLinear;
  std::vector<float> times;  ///< Seconds, never falling. There is at least one.
  /// Per key 3 numbers, or x, y, z, w for a rotation, or 1 for a morph. A cubic key has three such:
  /// the slope per second before it, its value, and the slope after.
  std::vector<float> values;
  double loop_start = 0;    ///< Where the part that repeats starts, in seconds.
  double loop_seconds = 0;  ///< How long that part is. 0 means that it does not loop.

  [[nodiscard]] int width() const {
    return target == Target::kMorph ? 1 : target == Target::kRotation ? 4 : 3;
  }
  /// Numbers beyond its width are 0. A rotation need not be of unit length.
  [[nodiscard]] Eigen::Vector4d value_at(double seconds) const;
};

/// A skeleton, one clip of its animation, and the mesh that it carries.
struct Character {
  std::string source;  ///< File or node name, quoted in errors.
  std::vector<Joint> joints;
  std::vector<Morph> morphs;
  std::vector<Channel> channels;
  Geometry mesh;               ///< At rest, in the scene's space. A bare skeleton has no points.
  Eigen::MatrixXi influences;  ///< A column of joints for each point,
  Eigen::MatrixXf weights;     ///< and their shares, which sum to 1. Spare ones are 0.

  /// False for a bare skeleton, and for rigid parts, which have a single row of influences.
  [[nodiscard]] bool is_skinned() const { return influences.rows() > 1 && influences.cols() > 0; }
  /// The time of the first key, or 0 if there is none.
  [[nodiscard]] double start() const;
  /// The time of the last key, or 0.
  [[nodiscard]] double duration() const;
  /// Throws InputError, listing some that it has, if there is no such joint.
  [[nodiscard]] int joint_index(const std::string& name) const;
  [[nodiscard]] std::size_t byte_size() const;
};

/// Whether it is finite, and flattens nothing. Its size does not matter.
[[nodiscard]] bool is_invertible(const Eigen::Affine3d& map);

/// Throws InputError, naming the element, if a number is not finite, an index is out of range, a
/// bind matrix cannot be inverted, or the arrays disagree. It does not require the weights' sum.
void validate(const Character& character);

}  // namespace sinew
