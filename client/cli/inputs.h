#pragma once

#include <string>

#include "client/cli/commands.h"
#include "client/cpp/rig.h"

namespace sinew::cli {

/// Of a USD prim, its own name.
[[nodiscard]] std::string stem_of(const std::string& file);

/// `path` may be FILE.usd:/Prim. Throws UsageError if the space is impossible.
[[nodiscard]] v1::File file_message(const std::string& path, v1::Geometry::Kind kind,
                                    const SpaceArguments& space = {});

/// Makes the node of that name such a file.
v1::File& add_file(client::Rig& rig, const std::string& name, const std::string& path,
                   v1::Geometry::Kind kind, const SpaceArguments& space = {});

/// Has a character's file play that clip. Throws UsageError if the clip is named twice.
void choose_clip(v1::File& file, const ClipArguments& clip);

/// Changes a user's paths to how a job in `folder` refers to them.
void make_relative(v1::File& file, const std::string& folder);

}  // namespace sinew::cli
