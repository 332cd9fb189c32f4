#pragma once

#include <string>

#include "client/cli/commands.h"
#include "sinew/v1/rig.pb.h"

// The option --animation of `wig refit` and `wig init`.
namespace sinew::cli {

/// The file that it names, unread.
[[nodiscard]] v1::File animation_file(const WigArguments& wig, const SetupArguments& setup,
                                      const std::string& target);

/// For the node "animated_target", with all its frames: that file, or the target with that clip.
/// Throws InputError if nothing in it moves.
[[nodiscard]] v1::File target_in_motion(const WigArguments& wig, const SetupArguments& setup,
                                        const std::string& target);

}  // namespace sinew::cli
