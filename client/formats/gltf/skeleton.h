#pragma once

#include "client/formats/gltf/document.h"
#include "core/geometry/character.h"

namespace sinew::formats::gltf {

struct Skin {
  Eigen::Affine3d to_scene = Eigen::Affine3d::Identity();  ///< Places its meshes at rest.
  /// In the file's order; -1 if the inverse bind matrix is flat. Empty if no shown mesh uses it.
  std::vector<int> joints;
};

struct Skeleton {
  std::vector<Joint> joints;
  std::vector<int> joint_of_node;       ///< -1 for nodes that carry nothing.
  std::vector<int> parents;             ///< Of each node.
  std::vector<Eigen::Affine3d> places;  ///< Of each node in the scene, with no clip playing.
  std::vector<int> mesh_nodes;          ///< Those that the default scene shows, depth first.
  std::vector<Skin> skins;

  /// -1 for a joint that holds a shear, or a second skin's bind matrix.
  [[nodiscard]] std::vector<int> node_of_each_joint() const;
};

/// A character's node that is scaled to nothing is bound at full size, since a clip may show it.
enum class Use { kCharacter, kGeometry };

[[nodiscard]] Vec3 shown_scale(const Vec3& scale);

[[nodiscard]] Skeleton read_skeleton(const Document& document, Use use);

[[nodiscard]] inline bool is_weighted(const Json& primitive) {
  const Json::object_t& attributes = entries_in(primitive, "attributes");
  return attributes.contains("JOINTS_0") && attributes.contains("WEIGHTS_0");
}

}  // namespace sinew::formats::gltf
