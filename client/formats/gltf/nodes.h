#pragma once

#include <optional>

#include "client/formats/gltf/document.h"
#include "core/geometry/rebinding.h"

// The transforms of a document's nodes, and the keys that move them.
namespace sinew::formats::gltf {

/// For each node, or -1. Throws Damage if a node has two.
[[nodiscard]] std::vector<int> parents_of(const Document& document);

/// One joint, or two if the node's matrix shears, the second being the first's child.
[[nodiscard]] std::vector<Joint> joints_of_node(const Document& document, int node);
[[nodiscard]] Eigen::Affine3d local_matrix(const Joint& joint);
/// Gives the node the joint's translation, rotation and scale, in place of any matrix.
void set_transform(Json& node, const Joint& joint);

struct AnimationTarget {
  Channel::Target property = Channel::Target::kTranslation;
  int node = -1;
  int mesh = -1;   ///< In place of a node, for a mesh's default weights.
  int morph = -1;  ///< If it is one weight, and not all.

  auto operator<=>(const AnimationTarget&) const = default;
};

/// Nothing for a channel that animates something else, such as a material.
[[nodiscard]] std::optional<AnimationTarget> target_of(const Json& channel);
[[nodiscard]] const Json& sampler_of(const Json& animation, const Json& channel);

struct NodeChange {
  KeyChange keys;
  double growth = 1;  ///< Multiplies its scale.
};

/// Changes the nodes' own transforms, and their keys in every clip.
void change_nodes(Document& document, const std::map<int, NodeChange>& changes);

/// What a change of space does to a node with no parent. A mirror becomes a negative scale.
[[nodiscard]] NodeChange change_of_root(const SpaceChange& change);
/// Changes only the root nodes, so that cameras, lights and what extensions attach all follow.
void change_space(Document& document, const SpaceChange& change);

/// VRM 0.x alone faces -Z.
enum class Facing { kAsGltf, kAsVrm };
/// One that has been turned has this in its asset's extras, so that it is not turned again.
constexpr const char* kVrmMark = "vrmTurnedToPositiveZ";
/// Does nothing to any other document.
void set_vrm_facing(Document& document, Facing facing);

}  // namespace sinew::formats::gltf
