#pragma once

#include "client/formats/asset.h"
#include "client/formats/gltf/document.h"

namespace sinew::formats::gltf {

/// Where a character's joints and morphs are in a document.
struct RigNodes {
  std::vector<int> node_of_joint;                  ///< -1 for one that has none.
  std::map<int, std::vector<int>> morphs_of_node;  ///< The morph of each target.
};

/// Adds nothing if no channel has a node. A clip that starts before time 0 is moved to start there.
void add_clip(Document& document, const std::string& name, const std::vector<Channel>& channels,
              const std::vector<Morph>& morphs, const RigNodes& nodes);

/// Counted from `zero`, and parted where they repeat, since each must be after the one before.
[[nodiscard]] Eigen::MatrixXf legal_times(const Eigen::MatrixXf& times, float zero);

/// Returns whether the length of any key was further than `slack` from 1.
bool normalise_rotations(Eigen::MatrixXf& keys, bool has_slopes, float slack);

}  // namespace sinew::formats::gltf
