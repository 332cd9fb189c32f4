#pragma once

#include <string>
#include <vector>

#include "client/cpp/rig.h"

namespace sinew::client {

// The parts of the standard rig "wig". `add_standard_rig` adds the whole of it.

enum class WigMethod { kCurvenet, kLandmarks };

/// Adds the nodes of a wig refit to a rig that has the nodes "source" and "target", and one named
/// after each of `layers`. Each layer gets the output LAYER, and LAYER_buried, which brings its
/// quality figures. docs/jobs.md lists the nodes; any can be replaced by an upload.
///
/// These nodes are used if the rig already has them:
/// - "source_landmarks" with "target_landmarks", and "target_scalp", steer the fit.
/// - "source_curvenet" and "target_curvenet" are an artist's nets, with "unedited_source" and
///   "unedited_target" as they first were.
/// - LAYER_shell is the layer's shell. LAYER_shaping, a curvenet on it, adds the node LAYER_shape.
/// - "animated_target" is the target in each frame.
void add_wig_refit(Rig& rig, const std::vector<std::string>& layers,
                   WigMethod method = WigMethod::kCurvenet);

/// Adds LAYER_shaping, a proposed curvenet. Call it before `add_wig_refit`.
void add_wig_shaping(Rig& rig, const std::string& layer);

/// Adds the node LAYER_grow and the output LAYER_render. If the rig has the node LAYER_density,
/// that is the density map, and the output of that name is the map in the target's UVs.
void add_render_hair(Rig& rig, const std::string& layer);

/// Adds the node and output "preview": the source beside the result, with faults in red.
void add_wig_preview(Rig& rig, const std::vector<std::string>& layers,
                     const std::string& source_caption, const std::string& target_caption);

}  // namespace sinew::client
