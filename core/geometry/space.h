#pragma once

#include "core/geometry/character.h"
#include "core/geometry/nurbs.h"

namespace sinew {

/// A change of axes, units and origin.
struct SpaceChange {
  Mat3 turn = Mat3::Identity();  ///< Takes each axis to an axis. It may mirror.
  double scale = 1;              ///< Positive.
  Vec3 offset = Vec3::Zero();    ///< Added last.

  [[nodiscard]] bool is_identity() const {
    return turn.isIdentity(0) && scale == 1 && offset.isZero(0);
  }
};

/// Normals, velocities, widths and rest positions change with the points, and mirrored faces still
/// face outwards. The `axes` are left for the caller to set.
void change_space(Geometry& geometry, const SpaceChange& change);
void change_space(Character& character, const SpaceChange& change);
void change_space(Nurbs& nurbs, const SpaceChange& change);

/// Reverses each face of a mesh, with the values on its corners. Each keeps its first corner.
void flip_faces(Geometry& mesh);

/// Scales the attributes that are lengths, velocities or accelerations, and moves no point.
void scale_lengths(Geometry& geometry, double factor);

/// How a character usually faces with that axis up: along -Y if it is Z, and else along +Z.
[[nodiscard]] Axes usual_axes(const Vec3& up);

/// Such as "z" or "-y".
[[nodiscard]] std::string axis_name(const Vec3& direction);

}  // namespace sinew
