#pragma once

#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "core/geometry/geometry.h"

namespace sinew::cli {

/// Throws UsageError if both name one axis.
[[nodiscard]] Axes parse_axes(const AxisArguments& arguments);

/// The node name of each hair file: "hair" if there is one, and else "hair-" and its stem.
[[nodiscard]] std::vector<std::string> layer_names(const std::vector<std::string>& files);

[[nodiscard]] std::string stem_of(const std::string& file);

}  // namespace sinew::cli
