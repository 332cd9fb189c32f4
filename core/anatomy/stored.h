#pragma once

#include <optional>

#include "core/anatomy/anatomy.h"

// An anatomy as one geometry, which any file or node can carry and any transform keeps whole. It is
// the character's mesh with the face label "role", and then a loose point for each landmark, with
// the point label "landmark".
namespace sinew {

/// Of the mesh's attributes, it keeps the UVs and those of faces or of the whole. Each face
/// has the colour of its role.
[[nodiscard]] Geometry stored_anatomy(const Geometry& mesh, const Anatomy& anatomy);

/// Nothing for a plain mesh. Throws InputError if a role is unknown, or the skull is missing.
[[nodiscard]] std::optional<Anatomy> read_anatomy(const Geometry& stored);

/// What it holds, or else what is found in it.
[[nodiscard]] Anatomy anatomy_of(const Geometry& geometry, const CleanMesh& cleaned);

/// The role that each face is labelled with, if any. Throws InputError if one is unknown.
[[nodiscard]] std::vector<std::optional<Role>> stored_roles(const Geometry& stored);
/// The points that have a label in the attribute of that name.
[[nodiscard]] std::map<std::string, Vec3> named_points(const Geometry& geometry,
                                                       std::string_view attribute = "landmark");

/// Its faces but for hair, headwear and what is carried or ignored. It is what a wig is put on.
[[nodiscard]] Geometry bare_body(const Geometry& stored);

/// Its mesh alone.
[[nodiscard]] Geometry without_landmarks(const Geometry& stored);

/// The objects, or else the subsets or materials, that have faces in that role.
[[nodiscard]] std::vector<std::string> parts_in_role(const Geometry& stored, Role role);

/// Curves along its trunk and limbs, and from its skull up and forwards.
[[nodiscard]] Geometry stick_figure(const Geometry& stored);

}  // namespace sinew
