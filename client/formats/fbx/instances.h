#pragma once

#include <vector>

#include "client/formats/fbx/nodes.h"

namespace sinew::formats::fbx {

/// A mesh at one node, with the file's own points and polygons.
struct Instance {
  struct Influence {
    int point = 0;
    int joint = 0;
    double weight = 0;
  };

  int node = 0;
  const Object* model = nullptr;
  const Object* geometry = nullptr;
  Positions points;                ///< In the mesh's own space.
  std::vector<int> corners;        ///< The point of each.
  std::vector<int> offsets = {0};  ///< Polygon p owns corners offsets[p] to offsets[p+1].
  int first_point = 0;             ///< Among those of all instances.

  // These come from its skin, or else from its node.
  Eigen::Affine3d to_scene = Eigen::Affine3d::Identity();  ///< At rest.
  bool is_skinned = false;
  std::vector<Influence> influences;
  std::vector<double> dual_quaternion_shares;  ///< For each point. Empty if it blends linearly.
};

/// The meshes that the scene shows, in the order of their nodes. Of levels of detail, the first.
[[nodiscard]] std::vector<Instance> read_instances(Document& document,
                                                   const std::vector<Node>& nodes);

}  // namespace sinew::formats::fbx
