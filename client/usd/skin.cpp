#include "client/usd/skin.h"

#include "client/usd/messages.h"
#include "core/geometry/space.h"

namespace sinew::usd {

void join_weights(const std::vector<Weights>& parts, Character& character) {
  Eigen::Index rows = 0;
  Eigen::Index count = 0;
  for (const Weights& part : parts) {
    rows = std::max(rows, part.joints.rows());
    count += part.joints.cols();
  }
  character.influences.setZero(rows, count);
  character.weights.setZero(rows, count);
  for (Eigen::Index first = 0; const auto& [joints, shares] : parts) {
    character.influences.block(0, first, joints.rows(), joints.cols()) = joints;
    character.weights.block(0, first, joints.rows(), joints.cols()) = shares;
    first += joints.cols();
  }
}

VtFloatArray Skin::shape_weights(UsdTimeCode time) const {
  VtFloatArray all;
  VtFloatArray own(shapes.GetNumBlendShapes());
  if (skeleton.GetAnimQuery() && skeleton.GetAnimQuery().ComputeBlendShapeWeights(&all, time)) {
    const auto& mapper = skinning.GetBlendShapeMapper();
    if (mapper) mapper->Remap(all, &own);
  }
  VtFloatArray shares;
  if (!shapes.ComputeFlattenedSubShapeWeights(own, &shares))
    refuse(skinning.GetPrim(), "has blend shapes and targets that disagree");
  return shares;
}

Weights Skin::weights(int count, const Indices& numbers, UsdTimeCode time) const {
  const UsdPrim& prim = skinning.GetPrim();
  VtIntArray indices;
  VtFloatArray shares;
  if (count > 0 && !skinning.ComputeVaryingJointInfluences(count, &indices, &shares, time))
    refuse(prim, "has joint indices or weights that do not fit its points");
  // A mesh may list the joints in an order of its own.
  VtIntArray joints(numbers.begin(), numbers.end());
  const int none = -1;
  if (const auto& mapper = skinning.GetJointMapper())
    mapper->Remap(std::exchange(joints, {}), &joints, 1, &none);
  const int rows = skinning.GetNumInfluencesPerComponent();
  // A single row would mean rigid parts.
  const int all_rows = std::max(rows, skinning.IsRigidlyDeformed() ? 1 : 2);
  Weights result{Eigen::MatrixXi::Zero(all_rows, count), Eigen::MatrixXf::Zero(all_rows, count)};
  for (int point = 0, i = 0; point < count; ++point) {
    for (int row = 0; row < rows; ++row, ++i) {
      if (shares[i] == 0) continue;
      if (indices[i] < 0 || indices[i] >= std::ssize(joints) || joints[indices[i]] == none)
        refuse(prim,
               fmt::format("binds point {} to joint {}, which is missing", point, indices[i]));
      result.joints(row, point) = joints[indices[i]];
      result.shares(row, point) = shares[i];
    }
  }
  return result;
}

Points Skin::blended(const Points& points, UsdTimeCode time) const {
  if (!skinning.HasBlendShapes()) return points;
  const VtFloatArray shares = shape_weights(time);
  VtUIntArray owners(shares.size());
  VtUIntArray numbers(shares.size());
  for (unsigned i = 0; i < shares.size(); ++i) {
    owners[i] = shapes.GetBlendShapeIndex(i);
    numbers[i] = i;
  }
  auto moved = to_array<GfVec3f>(points);
  if (!shapes.ComputeDeformedPoints(shares, owners, numbers, shapes.ComputeBlendShapePointIndices(),
                                    shapes.ComputeSubShapePointOffsets(), moved))
    refuse(skinning.GetPrim(), "has a blend shape that does not fit its points");
  return to_points(moved);
}

Points Skin::skinned(const Points& points, UsdTimeCode time) const {
  VtMatrix4dArray motions;
  if (!skeleton.ComputeSkinningTransforms(&motions, time))
    refuse(skeleton.prim, "needs a bind and a rest transform for each joint");
  auto moved = to_array<GfVec3f>(points);
  if (!skinning.ComputeSkinnedPoints(motions, &moved, time))
    refuse(skinning.GetPrim(),
           "has joint indices or weights that do not fit its points and joints");
  return to_points(moved);
}

// Any skinning method moves each point by an affine map, which three more points reveal.
std::vector<Mat3> Skin::gradients(const Points& points, UsdTimeCode time) const {
  const float reach = points.cwiseAbs().maxCoeff();
  const float step = reach > 0 ? reach : 1;
  const Points moved = skinned(points, time);
  std::vector<Mat3> maps(points.cols());
  for (int axis = 0; axis < 3; ++axis) {
    const Points beside = skinned(points.colwise() + step * Eigen::Vector3f::Unit(axis), time);
    for (int point = 0; point < points.cols(); ++point)
      maps[point].col(axis) = (beside.col(point) - moved.col(point)).cast<double>() / step;
  }
  return maps;
}

Eigen::Affine3d Skin::apply(Geometry& geometry, UsdTimeCode time) const {
  const Points rest = geometry.points = blended(geometry.points, time);
  if (!skinning.HasJointInfluences() || rest.cols() == 0)
    return world_transform(skinning.GetPrim(), time);
  geometry.points = skinned(rest, time);
  if (geometry.kind != Kind::kMesh) return world_transform(skeleton.prim, time);

  const std::vector<Mat3> maps = gradients(rest, time);
  if (Floats* normals = floats_of(geometry, "normal", 3)) {
    const Domain domain = geometry.find_attribute("normal")->domain;
    for (int i = 0; domain != Domain::kConstant && i < geometry.count(domain); ++i) {
      const Mat3& map = maps[domain == Domain::kPoint    ? i
                             : domain == Domain::kCorner ? geometry.corners[i]
                                                         : geometry.element(i).front()];
      auto normal = Eigen::Vector3f::Map(&(*normals)[3L * i]);
      if (map.determinant() != 0)
        normal = (map.inverse().transpose() * normal.cast<double>()).normalized().cast<float>();
    }
  }
  const auto is_mirror = [](const Mat3& map) { return map.determinant() < 0; };
  if (std::ranges::count_if(maps, is_mirror) > geometry.point_count() / 2) flip_faces(geometry);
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

std::vector<PlacedSkeleton> Skins::skeletons_in(const Scene& scene) const {
  std::vector<PlacedSkeleton> all;
  for (const UsdPrim& prim : UsdPrimRange(scene.root(), UsdTraverseInstanceProxies())) {
    if (prim.IsA<UsdSkelSkeleton>()) all.push_back(skeleton(prim));
  }
  return all;
}

}  // namespace sinew::usd
