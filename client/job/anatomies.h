#pragma once

#include "client/job/job.h"

namespace sinew::job {

/// Tells each find_anatomy node what its mesh's file knows: its rig, and which axes were stated.
/// `inputs` tell of the rig's uploads.
void inform_anatomies(client::Rig& rig, const Inputs& inputs);

}  // namespace sinew::job
