#pragma once

#include <string>

#include "client/cli/commands.h"
#include "client/cpp/rig.h"

namespace sinew::cli {

[[nodiscard]] std::string stem_of(const std::string& file);

/// Makes the node of that name a file. Throws UsageError if its axes are impossible.
v1::File& add_file(client::Rig& rig, const std::string& name, const std::string& path,
                   v1::Geometry::Kind kind, const AxisArguments& axes = {});

/// How a job in `folder` refers to a user's file.
[[nodiscard]] std::string relative_path(const std::string& file, const std::string& folder);

void require_sound_axes(const AxisArguments& axes);

}  // namespace sinew::cli
