#include "client/usd/skin.h"

#include "client/usd/attributes.h"
#include "client/usd/messages.h"

namespace sinew::usd {
namespace {

void apply_blend_shapes(const Skin& skin, UsdTimeCode time, VtVec3fArray& points) {
  const VtFloatArray weights = skin.shape_weights(time);
  VtUIntArray owners(weights.size());
  VtUIntArray numbers(weights.size());
  for (unsigned i = 0; i < weights.size(); ++i) {
    owners[i] = skin.shapes.GetBlendShapeIndex(i);
    numbers[i] = i;
  }
  if (!skin.shapes.ComputeDeformedPoints(weights, owners, numbers,
                                         skin.shapes.ComputeBlendShapePointIndices(),
                                         skin.shapes.ComputeSubShapePointOffsets(), points))
    refuse(skin.skinning.GetPrim(), "has a blend shape that does not fit its points");
}

}  // namespace

VtFloatArray Skin::shape_weights(UsdTimeCode time) const {
  VtFloatArray all;
  VtFloatArray own(shapes.GetNumBlendShapes());
  if (skeleton.GetAnimQuery() && skeleton.GetAnimQuery().ComputeBlendShapeWeights(&all, time)) {
    const auto& mapper = skinning.GetBlendShapeMapper();
    if (mapper) mapper->Remap(all, &own);
  }
  VtFloatArray weights;
  if (!shapes.ComputeFlattenedSubShapeWeights(own, &weights))
    refuse(skinning.GetPrim(), "has blend shapes and targets that disagree");
  return weights;
}

Eigen::Affine3d Skin::apply(Geometry& geometry, UsdTimeCode time) const {
  auto points = to_array<GfVec3f>(geometry.points);
  if (skinning.HasBlendShapes()) apply_blend_shapes(*this, time, points);
  geometry.points = to_points(points);
  if (!skinning.HasJointInfluences() || points.empty())
    return world_transform(skinning.GetPrim(), time);

  VtMatrix4dArray motions;
  if (!skeleton.ComputeSkinningTransforms(&motions, time))
    refuse(skeleton.prim, "needs a bind and a rest transform for each joint");
  const auto skinned = [&](const Points& rest) {
    auto moved = to_array<GfVec3f>(rest);
    if (!skinning.ComputeSkinnedPoints(motions, &moved, time))
      refuse(skinning.GetPrim(),
             "has joint indices or weights that do not fit its points and joints");
    return to_points(moved);
  };
  const Points rest = geometry.points;
  geometry.points = skinned(rest);
  if (geometry.kind != Kind::kMesh) return world_transform(skeleton.prim, time);

  // Any skinning method moves each point by an affine map, which three more points reveal.
  const float step = rest.cwiseAbs().maxCoeff();
  std::array<Points, 3> columns;
  for (int axis = 0; axis < 3; ++axis)
    columns[axis] = skinned(rest.colwise() + step * Eigen::Vector3f::Unit(axis)) - geometry.points;
  const auto map_at = [&](int point) {
    Mat3 map;
    for (int axis = 0; axis < 3; ++axis) map.col(axis) = columns[axis].col(point).cast<double>();
    return map;
  };
  if (Floats* normals = floats_of(geometry, "normal", 3)) {
    const Domain domain = geometry.find_attribute("normal")->domain;
    for (int i = 0; domain != Domain::kConstant && i < geometry.count(domain); ++i) {
      const Mat3 map = map_at(domain == Domain::kPoint    ? i
                              : domain == Domain::kCorner ? geometry.corners[i]
                                                          : geometry.element(i).front());
      auto normal = Eigen::Vector3f::Map(&(*normals)[3L * i]);
      if (map.determinant() != 0)
        normal = (map.inverse().transpose() * normal.cast<double>()).normalized().cast<float>();
    }
  }
  int mirrored = 0;
  for (int point = 0; point < geometry.point_count(); ++point)
    mirrored += map_at(point).determinant() < 0 ? 1 : 0;
  if (mirrored > geometry.point_count() / 2) reverse_faces(geometry);
  return world_transform(skeleton.prim, time);
}

void add_skeleton_times(const PlacedSkeleton& skeleton, std::set<double>& times) {
  add_sample_times(skeleton.prim, times);
  if (skeleton.GetAnimQuery()) add_sample_times(skeleton.GetAnimQuery().GetPrim(), times);
}

const Skin* Skins::find(const UsdPrim& prim) {
  const UsdSkelRoot root = UsdSkelRoot::Find(prim);
  if (root && searched_roots_.insert(root.GetPath()).second) {
    std::vector<UsdSkelBinding> bindings;
    cache_.Populate(root, UsdTraverseInstanceProxies());
    cache_.ComputeSkelBindings(root, &bindings, UsdTraverseInstanceProxies());
    for (const UsdSkelBinding& binding : bindings) {
      const PlacedSkeleton bones = skeleton(binding.GetSkeleton().GetPrim());
      for (const UsdSkelSkinningQuery& target : binding.GetSkinningTargets()) {
        skins_[target.GetPrim().GetPath()] = {
            bones, target, UsdSkelBlendShapeQuery(UsdSkelBindingAPI(target.GetPrim()))};
      }
    }
  }
  const auto found = skins_.find(prim.GetPath());
  return found == skins_.end() ? nullptr : &found->second;
}

PlacedSkeleton Skins::skeleton(const UsdPrim& prim) const {
  PlacedSkeleton query{cache_.GetSkelQuery(UsdSkelSkeleton(prim)), prim};
  if (!query) refuse(prim, "must list each joint after its parent");
  return query;
}

}  // namespace sinew::usd
