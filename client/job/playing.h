#pragma once

#include <set>
#include <span>
#include <string>

#include "client/cpp/rig.h"

namespace sinew::job {

/// Rewrites the files that hold a whole animation, so that they play it. A USD or glTF file does so
/// if it has `frames`, or if nodes take it only as a pose. The USD file then has its frames, and
/// the glTF file becomes a character and a skinning node, which joins the `needed` ones. Throws
/// InputError if a needed file cannot move as its node says, in these `frames`.
void play_moving_files(client::Rig& rig, std::set<std::string>& needed,
                       std::span<const double> frames);

}  // namespace sinew::job
