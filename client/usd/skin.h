#pragma once

#include <map>

#include "client/usd/scene.h"

namespace sinew::usd {

/// The instances of a skeleton share one query, whose own prim is their prototype at the origin.
struct PlacedSkeleton : UsdSkelSkeletonQuery {
  UsdPrim prim;  ///< Where this one is in the stage.
};

/// What deforms one prim.
struct Skin {
  PlacedSkeleton skeleton;
  UsdSkelSkinningQuery skinning;
  UsdSkelBlendShapeQuery shapes;

  /// One for each blend shape and each of its in-betweens, as `shapes` numbers them.
  [[nodiscard]] VtFloatArray shape_weights(UsdTimeCode time) const;
  /// Deforms the prim's geometry, and returns the map from there to the stage's space.
  [[nodiscard]] Eigen::Affine3d apply(Geometry& geometry, UsdTimeCode time) const;
};

/// Adds the times at which the skeleton moves, or its blend shapes change.
void add_skeleton_times(const PlacedSkeleton& skeleton, std::set<double>& times);

class Skins {
 public:
  /// Null if nothing deforms the prim.
  [[nodiscard]] const Skin* find(const UsdPrim& prim);
  [[nodiscard]] PlacedSkeleton skeleton(const UsdPrim& prim) const;

 private:
  UsdSkelCache cache_;
  std::set<SdfPath> searched_roots_;
  std::map<SdfPath, Skin> skins_;
};

}  // namespace sinew::usd
