#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/geometry/geometry.h"

// Where each object is in the hierarchy of its file. A reader notes that in an attribute, so that
// a PartSelection can use it, and the attribute is removed once the parts are chosen.
namespace sinew {

/// Each label is a path, followed by any other names that select its object, one to a line.
constexpr const char* kObjectPaths = "sinew:object_paths";

void set_object_path(Geometry& object, const std::string& path,
                     const std::vector<std::string>& other_names = {});
[[nodiscard]] std::vector<std::string> object_paths(const Geometry& geometry);
void erase_object_paths(Geometry& geometry);

/// Gives objects that have paths "object" labels that no two share. One that has no label, or whose
/// label another has too, is named by the last name in its path if that is unambiguous, and else by
/// its path. Its old label still selects it.
void name_objects_apart(std::span<Geometry* const> objects);

}  // namespace sinew
