#pragma once

#include <vector>

#include "core/creature/skin/fat.h"
#include "core/creature/skin/scale.h"

namespace sinew {

/// The skin and what lies under it, at rest.
struct SkinBody {
  SkinMesh skin;
  std::vector<VertexForces> paint;
  std::vector<InnerBody> inner_bodies;
  Fat fat;
  double spread = 0;      ///< In scene units.
  std::vector<int> free;  ///< The vertices that are not held, usually a minority.
};

/// A SkinBody in one pose, with the skin carried there but not yet relaxed. On a character, it is
/// the pose of the skeleton with its scale removed.
struct CarriedSkin {
  std::vector<PosedInnerBody> inner_bodies;
  Positions points;       ///< Where each of the user's points goes if it is bound, or in no face.
  Positions vertices;     ///< The welded vertices. Held ones are in their final places.
  MatrixField rotations;  ///< Each vertex's rotation from rest.
  Positions normals;      ///< Each vertex's rest normal, under that rotation.
  double scale = 1;       ///< The scale of a driver that is no character. Never zero.
  // Accelerations, as in SkinPose.
  Vec3 gravity = Vec3::Zero();
  Vec3 rest_gravity = Vec3::Zero();
  Vec3 force = Vec3::Zero();
  double pressure = 0;

  SkinScale to_scene;
  Positions scene_points;  ///< `points` in the scene, if that is another space.
};

}  // namespace sinew
