#pragma once

#include <optional>

#include "core/implicit/volume/volumes.h"

// Conversions between users' closed meshes and those of the volume tools.
namespace sinew::implicit {

/// The mesh as geometry, with the constant "voxel_size".
[[nodiscard]] Geometry to_geometry(QuadMesh mesh, const Vec3& origin, double voxel_size,
                                   const std::string& source);

/// What Sinew meshed itself is taken as it is, hollows included. Anything else is cleaned. An empty
/// mesh stays empty. Throws InputError for what is no mesh.
[[nodiscard]] CleanMesh solid_mesh(const Geometry& geometry);

/// As `solid_mesh`, with holes filled. Throws InputError if a hole is too wide to fill.
[[nodiscard]] CleanMesh closed_mesh(const Geometry& geometry);

/// The point of the user's mesh that stands for each vertex.
[[nodiscard]] std::vector<int> point_of_vertex(const CleanMesh& solid);

/// Its "voxel_size", or else the default for the bounds of its faces.
[[nodiscard]] double voxel_size_of(const Geometry& geometry);

}  // namespace sinew::implicit
