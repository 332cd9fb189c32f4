#pragma once

#include <optional>

#include "core/implicit/volume/volumes.h"

// Between closed meshes as users have them, and as the volume tools do.
namespace sinew::implicit {

/// With the constant "voxel_size".
[[nodiscard]] Geometry to_geometry(QuadMesh mesh, const Vec3& origin, double voxel_size,
                                   const std::string& source);

/// What Sinew meshed itself is taken as it is, hollows included. Anything else is cleaned. An empty
/// mesh stays empty. Throws InputError for what is no mesh.
[[nodiscard]] CleanMesh solid_mesh(const Geometry& geometry);

/// The same, but mended. Throws InputError if a hole is too wide for that.
[[nodiscard]] CleanMesh closed_mesh(const Geometry& geometry);

/// The point of the user's mesh that stands for each vertex.
[[nodiscard]] std::vector<int> point_of_vertex(const CleanMesh& solid);

/// Its "voxel_size", or else the default for the bounds of its faces.
[[nodiscard]] double voxel_size_of(const Geometry& geometry);

}  // namespace sinew::implicit
