#pragma once

#include <map>
#include <string>

#include "client/cpp/rig.h"
#include "client/formats/formats.h"

namespace sinew::job {

/// One file may be read in several ways, so it is read as what a node takes from it.
enum class Use { kPlain, kGlsl, kCheckpoint, kCharacter, kSurfaces };

/// By node name. A node that is not listed has a plain use.
[[nodiscard]] std::map<std::string, Use> uses_of_nodes(const v1::Rig& rig);

/// Reads `path`, which is the file's own or one of its frames.
[[nodiscard]] Value read_value(const v1::File& file, const std::string& path, Use use,
                               formats::Warnings& warnings);

}  // namespace sinew::job
