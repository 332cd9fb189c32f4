#pragma once

#include <string>
#include <vector>

#include "client/cpp/rig.h"

namespace sinew::client {

/// Adds the nodes of a wig refit to a rig that already has the nodes "source" and "target", and one
/// named after each of `layers`.
///
/// The nodes are "proposal", "fit", "profile" and "scalp", and for each layer LAYER_shell,
/// LAYER_refit, LAYER_follow, LAYER_seat and LAYER_quality. Any can be replaced by an upload.
/// Each layer gets the output LAYER, and LAYER_buried, which brings its quality figures.
void add_wig_refit(Rig& rig, const std::vector<std::string>& layers);

/// Adds the node and output "preview": the source beside the result, with faults in red.
void add_wig_preview(Rig& rig, const std::vector<std::string>& layers,
                     const std::string& source_caption, const std::string& target_caption);

}  // namespace sinew::client
