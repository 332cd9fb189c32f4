#pragma once

#include <Eigen/Geometry>

#include <string>
#include <utility>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

/// The form that solvers work on: shared vertices and triangles, with every vertex in use.
struct TriangleMesh {
  Positions vertices;
  Eigen::Matrix3Xi triangles;  ///< Counter-clockwise seen from outside.

  [[nodiscard]] int vertex_count() const { return static_cast<int>(vertices.cols()); }
  [[nodiscard]] int triangle_count() const { return static_cast<int>(triangles.cols()); }
  [[nodiscard]] Vec3 corner(int triangle, int k) const {
    return vertices.col(triangles(k, triangle));
  }
  [[nodiscard]] Vec3 centre(int triangle) const {
    return (corner(triangle, 0) + corner(triangle, 1) + corner(triangle, 2)) / 3;
  }
  /// Along the normal, and as long as the triangle's area.
  [[nodiscard]] Vec3 vector_area(int triangle) const {
    const Vec3 apex = corner(triangle, 0);
    return 0.5 * (corner(triangle, 1) - apex).cross(corner(triangle, 2) - apex);
  }
};

/// A private copy of a user's mesh, and its mapping to the original.
struct CleanMesh {
  TriangleMesh mesh;
  std::vector<int> vertex_of_point;   ///< -1 for a point that no kept triangle uses.
  std::vector<int> face_of_triangle;  ///< The user's face that each triangle came from.
  Eigen::Matrix3Xi source_corners;    ///< The user's corner at each corner of each triangle.

  /// The vertices of `mesh`, placed where a posed copy of the user's mesh has them.
  [[nodiscard]] Positions gather(const Geometry& posed) const;
};

/// Welds seams, triangulates, drops collapsed and repeated faces, and winds each piece outwards.
/// Throws InputError if no face with any area is left.
[[nodiscard]] CleanMesh clean(const Geometry& geometry);

[[nodiscard]] Geometry to_geometry(const TriangleMesh& mesh, std::string source, const Axes& axes);

/// The listed triangles, with only the vertices that they use, in the same order.
[[nodiscard]] TriangleMesh submesh(const TriangleMesh& mesh, const std::vector<int>& triangles);

/// The twin of a half-edge that has no other triangle.
constexpr int kBorderEdge = -1;
/// The twin of a half-edge on a non-manifold edge.
constexpr int kNonManifoldEdge = -2;
/// The opposite of each half-edge. Half-edge 3t + k runs from corner k of triangle t to the next.
[[nodiscard]] std::vector<int> twin_edges(const TriangleMesh& mesh);

/// The connected piece of each vertex, and the number of pieces.
[[nodiscard]] std::pair<std::vector<int>, int> vertex_pieces(const TriangleMesh& mesh);

/// A third of the area of the triangles around each vertex.
[[nodiscard]] Eigen::VectorXd vertex_areas(const TriangleMesh& mesh);

/// Unit normals, weighted by the angle of each triangle at the vertex.
[[nodiscard]] Positions vertex_normals(const TriangleMesh& mesh);

[[nodiscard]] double mean_edge_length(const TriangleMesh& mesh);

[[nodiscard]] Eigen::AlignedBox3d bounds(const Positions& positions);

}  // namespace sinew
