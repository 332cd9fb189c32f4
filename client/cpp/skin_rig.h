#pragma once

#include "client/cpp/rig.h"

namespace sinew::client {

/// Adds the node "proposal" of the node "character", and the outputs "proposed_muscles",
/// "proposed_bones" and "proposed_maps".
void add_skin_proposal(Rig& rig);

/// Adds the nodes "skinned", "bones", "muscles", "skin" and "preview", and their outputs. The rig
/// must have, or be given, the nodes "character" and "maps", and "rest_bones" if `has_bones`.
/// `muscles` is what the proposal gave.
void add_muscles_and_skin(Rig& rig, const Geometry& muscles, bool has_bones);

}  // namespace sinew::client
