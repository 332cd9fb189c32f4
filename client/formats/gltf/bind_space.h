#pragma once

#include <Eigen/Geometry>

#include <span>

// A skin does not say where its bind pose stands in the scene: any invertible map of its meshes and
// bind matrices gives the same skinning.
namespace sinew::formats::gltf {

/// A node of a skin.
struct BoundNode {
  int node = 0;
  int slot = 0;
  Eigen::Affine3d bind;   ///< In the space of the skin's meshes.
  Eigen::Affine3d place;  ///< In the scene, as the file was saved.
};

constexpr double kChainRounding = 1e-5;  ///< What an exporter's floats lose down a chain of joints.

/// Whether two maps agree to within `share`, for things of that `size`.
[[nodiscard]] bool maps_agree(const Eigen::Affine3d& a, const Eigen::Affine3d& b, double size,
                              double share);

/// From a skin's meshes to the scene. If the nodes were saved in the bind pose, it stands where
/// they do. If not, the root's own lean and travel are part of the pose, so it stands in the one of
/// `spaces` that best fits the nodes. `bound` starts with its root, and spans `mesh_size`.
[[nodiscard]] Eigen::Affine3d mesh_to_scene(std::span<const BoundNode> bound, double mesh_size,
                                            std::span<const Eigen::Affine3d> spaces);

}  // namespace sinew::formats::gltf
