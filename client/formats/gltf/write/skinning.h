#pragma once

#include "client/formats/gltf/accessors.h"

namespace sinew::formats::gltf {

/// Each column comes to name a joint once, and only those below `joint_count`, with weights that
/// sum to 1. One with no weight follows its first joint. Returns whether any had to change.
bool make_weights_legal(Eigen::MatrixXi& joints, Eigen::MatrixXf& weights, int joint_count);

/// Of four rows.
[[nodiscard]] Elements joint_elements(const Eigen::MatrixXi& joints);

}  // namespace sinew::formats::gltf
