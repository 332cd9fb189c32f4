#include "client/usd/freezing.h"

#include "client/usd/editing.h"
#include "client/usd/skin.h"

namespace sinew::usd {
namespace {

using FrozenValues = std::map<SdfPath, VtValue>;  // By attribute.

Eigen::Affine3d made_invertible(Eigen::Affine3d map) {
  if (!is_invertible(map)) map.linear().setIdentity();
  return map;
}

void freeze_transforms(const UsdPrim& prim, UsdTimeCode time, FrozenValues& values) {
  for (UsdPrim above = prim; above; above = above.GetParent()) {
    const UsdGeomXformable xformable(above);
    if (bool is_reset = false; xformable) {
      for (const UsdGeomXformOp& step : xformable.GetOrderedXformOps(&is_reset)) {
        const UsdAttribute& attribute = step.GetAttr();
        if (attribute.ValueMightBeTimeVarying()) attribute.Get(&values[attribute.GetPath()], time);
      }
    }
  }
}

void freeze_joints(const PlacedSkeleton& skeleton, UsdTimeCode time, FrozenValues& values) {
  VtMatrix4dArray rests;
  if (!skeleton.ComputeJointLocalTransforms(&rests, time) || rests.empty()) return;
  const Eigen::Affine3d place = made_invertible(world_transform(skeleton.prim, time));
  VtMatrix4dArray binds(rests.size());
  for (std::size_t j = 0; j < rests.size(); ++j) {
    const Eigen::Affine3d local = made_invertible(to_affine(rests[j]));
    const int parent = skeleton.GetTopology().GetParent(j);
    rests[j] = to_matrix(local);
    binds[j] = to_matrix((parent < 0 ? place : to_affine(binds[parent])) * local);
  }
  values[skeleton.prim.GetPath().AppendProperty(UsdSkelTokens->restTransforms)] = rests;
  values[skeleton.prim.GetPath().AppendProperty(UsdSkelTokens->bindTransforms)] = binds;
}

}  // namespace

void freeze_pose(const UsdStageRefPtr& stage, UsdTimeCode time) {
  FrozenValues values;
  std::set<SdfPath> skeletons;
  std::map<SdfPath, GfMatrix4d> bound_at;
  Skins skins;
  for (const UsdPrim& prim : stage->Traverse(UsdTraverseInstanceProxies())) {
    if (!prim.IsA<UsdGeomBoundable>()) continue;
    freeze_transforms(prim, time, values);
    const Skin* skin = skins.find(prim);
    if (skin == nullptr) continue;
    if (skeletons.insert(skin->skeleton.prim.GetPath()).second)
      freeze_joints(skin->skeleton, time, values);
    if (skin->skinning.HasJointInfluences())
      bound_at[prim.GetPath()] = to_matrix(made_invertible(world_transform(prim, time)));
  }
  for (const auto& [path, value] : values)
    replace_values(editable(stage, path.GetPrimPath()).GetAttribute(path.GetNameToken()), value);
  for (const SdfPath& path : skeletons)
    UsdSkelBindingAPI::Apply(editable(stage, path)).CreateAnimationSourceRel().SetTargets({});
  for (const auto& [path, place] : bound_at)
    replace_values(UsdSkelBindingAPI::Apply(editable(stage, path)).CreateGeomBindTransformAttr(),
                   VtValue(place));
}

}  // namespace sinew::usd
