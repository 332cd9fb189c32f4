#pragma once

#include <map>
#include <string>

#include "sinew/v1/rig.pb.h"

namespace sinew::wire {

/// Connects each unset `setup_mesh` to what it stands for, so that all the nodes on one character
/// share one space. Call it on a rig before anything else reads it.
void connect_setup_meshes(v1::Rig& rig);

/// The nodes whose values are taken to be in a set-up's space, each with the node of its
/// `setup_mesh`. Those must have been connected.
[[nodiscard]] std::map<std::string, std::string> nodes_in_setups(const v1::Rig& rig);

}  // namespace sinew::wire
