#pragma once

#include <map>

#include "client/usd/attributes.h"
#include "client/usd/scene.h"
#include "core/geometry/character.h"

namespace sinew::usd {

/// The instances of a skeleton share one query, whose own prim is their prototype at the origin.
struct PlacedSkeleton : UsdSkelSkeletonQuery {
  UsdPrim prim;  ///< Where this one is in the stage.

  /// Its SkelAnimation, where that is in the stage. It is invalid if there is none.
  [[nodiscard]] UsdPrim animation() const {
    return UsdSkelBindingAPI(prim).GetInheritedAnimationSource();
  }
};

/// A column for each point.
struct Weights {
  Eigen::MatrixXi joints;
  Eigen::MatrixXf shares;
};

/// Gives the character the weights of its prims, in turn.
void join_weights(const std::vector<Weights>& parts, Character& character);

/// What deforms one prim.
struct Skin {
  PlacedSkeleton skeleton;
  UsdSkelSkinningQuery skinning;
  UsdSkelBlendShapeQuery shapes;

  /// One for each blend shape and each of its in-betweens, as `shapes` numbers them.
  [[nodiscard]] VtFloatArray shape_weights(UsdTimeCode time) const;
  /// `numbers` has the number to give for each joint of the skeleton.
  [[nodiscard]] Weights weights(int count, const Indices& numbers, UsdTimeCode time) const;
  /// With its blend shapes applied.
  [[nodiscard]] Points blended(const Points& points, UsdTimeCode time) const;
  /// Carried by its joints, into the skeleton's space.
  [[nodiscard]] Points skinned(const Points& points, UsdTimeCode time) const;
  /// What that does to the directions at each point.
  [[nodiscard]] std::vector<Mat3> gradients(const Points& points, UsdTimeCode time) const;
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
  /// Even the hidden ones, as most are.
  [[nodiscard]] std::vector<PlacedSkeleton> skeletons_in(const Scene& scene) const;

 private:
  UsdSkelCache cache_;
  std::set<SdfPath> searched_roots_;
  std::map<SdfPath, Skin> skins_;
};

}  // namespace sinew::usd
