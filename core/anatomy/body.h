#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/anatomy/medial_tree.h"
#include "core/anatomy/mirror.h"
#include "core/anatomy/pieces.h"
#include "core/base/similarity.h"

namespace sinew {

/// A character's surface, turned to be Y up and to face +Z by its own axes, near the origin.
struct Surface {
  TriangleMesh mesh;
  Pieces pieces;
  double area = 0;
  std::vector<std::optional<Role>> named;   ///< Of each piece, what its name suggests.
  std::vector<std::optional<Role>> stated;  ///< Of each piece, what the user says.

  /// A place on a concave edge, or on a small piece. Faces have many.
  struct Detail {
    Vec3 position;
    int piece;
    double turning;  ///< The edge's length times its dihedral angle.
    bool is_concave;
  };
  std::vector<Detail> details;  ///< From the lowest up.
  /// Those between the heights of a ball's bottom and top.
  [[nodiscard]] std::span<const Detail> details_beside(const Ball& ball) const;
  std::vector<int> borders;  ///< The half-edges that have no twin.

  /// A triangle that stands for some others.
  struct Sample {
    Vec3 position;
    double area;
    int triangle;
    bool is_named_head;  ///< By its part.
  };
  std::vector<Sample> samples;
  std::vector<int> joints;          ///< Empty, or the one that weighs most on each triangle.
  std::vector<int> parents;         ///< Of each joint.
  std::vector<bool> is_head_joint;  ///< By its name.
  bool is_skinned = false;
  Positions joint_places;  ///< Empty, unless the mesh is skinned and in its bind pose.
};

[[nodiscard]] Surface upright_surface(const Geometry& mesh, const CleanMesh& cleaned,
                                      const AnatomyHints& hints, const Vec3& origin);

/// What takes the rig's mesh to `mesh`, which has its points. Nothing if that is a pose of it.
[[nodiscard]] std::optional<Similarity> placing_of(const Character& rig, const Geometry& mesh);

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
