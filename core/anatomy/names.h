#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/anatomy/anatomy.h"

// What the usual names of parts and joints suggest. Shape must bear them out.
namespace sinew {

/// For each face, by the name of its object, or else of a subset or its material.
[[nodiscard]] std::vector<std::optional<Role>> named_roles(const Geometry& mesh);

/// For each face: whether one of its parts is named as a head or a face.
[[nodiscard]] std::vector<bool> named_as_head(const Geometry& mesh);

[[nodiscard]] bool is_head_name(std::string_view name);

}  // namespace sinew
