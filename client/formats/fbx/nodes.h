#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/formats/fbx/take.h"

namespace sinew::formats::fbx {

/// A Model: one place in the scene's hierarchy.
struct Node {
  /// The values of InheritType.
  enum class Inherit { kScaleByAxis, kWholeMatrix, kNoParentScale };

  const Object* model = nullptr;
  int parent = -1;  ///< An earlier node, or -1.
  Inherit inherit = Inherit::kWholeMatrix;
  bool has_scale_undone = false;  ///< Whether a child does not inherit its whole matrix.
  /// Whether the scale that it undoes is uneven in any take. One joint cannot hold that.
  bool undoes_uneven_scale = false;
};

/// Depth first. Throws InputError if the hierarchy is too deep.
[[nodiscard]] std::vector<Node> read_nodes(Document& document, std::vector<Take>& takes);

/// A node's place in its parent: scaled, turned, scaled by `unscale`, and then moved.
struct LocalPose {
  Vec3 translation = Vec3::Zero();
  Vec3 unscale = Vec3::Ones();
  Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
  Vec3 scale = Vec3::Ones();
};

/// How the nodes move in one take, with their pivots, offsets and ways of inheriting scale.
class Motion {
 public:
  /// Keeps a reference to `nodes`.
  Motion(const std::vector<Node>& nodes, Take& take);

  [[nodiscard]] LocalPose pose(int node, double seconds) const;
  /// Of all the keys that change its pose, in no order.
  [[nodiscard]] std::vector<double> key_times(int node) const;

 private:
  struct Transform {
    int order = 0;
    Property translation, rotation, scale;
    Property pre_rotation, post_rotation;
    Property rotation_offset, rotation_pivot, scale_offset, scale_pivot;
  };

  [[nodiscard]] Vec3 own_scale(int node, double seconds) const;
  /// Its own scale, times what it inherits axis by axis.
  [[nodiscard]] Vec3 whole_scale(int node, double seconds) const;

  const std::vector<Node>& nodes_;
  std::vector<Transform> transforms_;
};

/// From a mesh's points to its node. The node's children do not inherit it.
[[nodiscard]] Eigen::Affine3d geometric_transform(const Object& model);

}  // namespace sinew::formats::fbx
