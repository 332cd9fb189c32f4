#pragma once

#include "client/formats/format.h"
#include "client/formats/gltf/contents.h"

// Changes to a document that was read. None removes or renumbers a node: see `Pruner`.
namespace sinew::formats::gltf {

/// Takes the primitives that are not selected from the nodes that show them, and from the rest the
/// vertices that no primitive uses.
void keep_parts(Document& document, const PartSelection& parts);

/// Gives each node a mesh that no other node has, so that it can be changed.
void unshare_meshes(Document& document, const std::set<int>& nodes);

/// Mends the common faults that Sinew's reader tolerates and the specification does not. It warns
/// of those whose mending changes a value.
void repair(Document& document, const Writing& writing);

/// A node that scales only some axes to nothing could not show a new shape, so those get a scale
/// of 1.
void unflatten_props(Document& document, const Skeleton& rest);

/// Moves the joints, their keys and their bind matrices with the `live` part of the reshaped mesh.
/// Nodes above the joints stay as they are.
void move_joints(Document& document, const Contents& rest, const Geometry& reshaped,
                 const Subset& live);

/// A moment of a clip, by node.
struct NodePose {
  std::map<int, Joint> transforms;
  std::map<int, std::vector<double>> morph_weights;
};

/// `character` was read from this document, and may have a clip from elsewhere.
[[nodiscard]] NodePose pose_at(const Document& document, const Character& character,
                               double seconds);

/// Makes it the default pose and the bind pose. The document has been placed since it was taken.
void bind_in_pose(Document& document, const Skeleton& rest, const NodePose& pose,
                  const SpaceChange& placing);

/// Takes away its skin weights and morph targets.
void unrig_primitive(Json& primitive);

/// Leaves only the primitives of `contents` and their materials, and binds them to the character's
/// skeleton. They must hold its mesh, and be unrigged. Unlike the others, it renumbers all nodes.
void replace_rig(Document& document, const Contents& contents, const Character& character,
                 const Asset& asset, const Writing& writing);

}  // namespace sinew::formats::gltf
