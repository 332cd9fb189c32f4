#pragma once

#include <optional>
#include <vector>

#include "core/anatomy/medial_tree.h"
#include "core/anatomy/mirror.h"
#include "core/anatomy/pieces.h"

namespace sinew {

/// A character's surface, turned to be Y up and to face +Z by its own axes, near the origin.
struct Surface {
  TriangleMesh mesh;
  Pieces pieces;
  double area = 0;
  std::vector<std::optional<Role>> named;   ///< Of each piece, what its name suggests.
  std::vector<std::optional<Role>> stated;  ///< Of each piece, what the user says.

  /// Of a dense mesh, only one triangle in this many is looked at for each candidate head.
  [[nodiscard]] int triangle_stride() const { return mesh.triangle_count() / 20'000 | 1; }

  /// A place on a concave edge, or on a small piece. Faces have many.
  struct Detail {
    Vec3 position;
    int piece;
    double turning;  ///< The edge's length times its dihedral angle.
    bool is_concave;
  };
  std::vector<Detail> details;
  std::vector<int> borders;  ///< The half-edges that have no twin.

  std::vector<bool> is_named_head;  ///< Of each triangle, by its part.
  std::vector<int> joints;          ///< Empty, or the one that weighs most on each triangle.
  std::vector<int> parents;         ///< Of each joint.
  std::vector<bool> is_head_joint;  ///< By its name.
};

[[nodiscard]] Surface upright_surface(const Geometry& mesh, const CleanMesh& cleaned,
                                      const AnatomyHints& hints, const Vec3& origin);

/// Some of a surface's pieces, as one solid.
struct Body {
  /// One of the pieces must be kept.
  Body(const Surface& surface, std::vector<bool> kept);

  std::vector<bool> has_piece;
  Solid solid;
  MedialTree tree;
  Mirror mirror;
};

}  // namespace sinew
