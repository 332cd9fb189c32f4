#pragma once

#include <string>

#include "client/formats/formats.h"
#include "sinew/v1/rig.pb.h"

// The clip that a file node's `animation` names, in another file than its character's.
namespace sinew::job {

/// Of the node's `animation`, with no prim or clip.
[[nodiscard]] std::string animation_path(const v1::File& file);

/// The character at `path`, with that clip in place of its own. The clip starts at its own time 0.
/// Throws InputError if either file has no skeleton, or too few of their joints have one name.
[[nodiscard]] Character read_animated_character(const v1::File& file, const std::string& path,
                                                formats::Warnings& warnings);

/// The clip's own, or else its file's stem.
[[nodiscard]] std::string animation_name(const v1::File& file);

/// Warns if the clip does not end as it starts, so that to loop it makes it jump.
void warn_of_open_loop(const Character& character, formats::Warnings& warnings);

}  // namespace sinew::job
