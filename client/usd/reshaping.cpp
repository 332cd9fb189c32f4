#include "client/usd/reshaping.h"

#include "client/usd/editing.h"
#include "client/usd/geometry_writer.h"
#include "client/usd/messages.h"
#include "core/geometry/surface_maps.h"

namespace sinew::usd {
namespace {

using ShapeOffsets = std::map<SdfPath, VtVec3fArray>;  // By attribute.

Points unskinned(const Skin& skin, Points points, const Positions& target, UsdTimeCode time) {
  const Eigen::Affine3d place = world_transform(skin.skeleton.prim, time);
  if (!is_invertible(place) || points.cols() == 0) return points;
  const Positions wanted = mapped(place.inverse(), target);
  // The gradients are only as precise as floats, so a second step takes up what is left.
  for (int step = 0; step < 2; ++step) {
    const std::vector<Mat3> gradients = skin.gradients(points, time);
    const Positions left = wanted - skin.skinned(points, time).cast<double>();
    for (int k = 0; k < points.cols(); ++k) {
      if (is_invertible(Eigen::Affine3d(gradients[k])))
        points.col(k) += (gradients[k].inverse() * left.col(k)).cast<float>();
    }
  }
  return points;
}

void turn_blend_shapes(const Skin& skin, const std::vector<Mat3>& gradients, ShapeOffsets& edits) {
  for (std::size_t index = 0; index < skin.shapes.GetNumBlendShapes(); ++index) {
    const UsdSkelBlendShape shape = skin.shapes.GetBlendShape(index);
    if (!shape) continue;
    const auto points = value_of<VtIntArray>(shape.GetPointIndicesAttr());
    const auto turn = [&](const UsdAttribute& attribute, bool are_normals) {
      Points offsets = to_points(value_of<VtVec3fArray>(attribute));
      for (int k = 0; k < offsets.cols(); ++k) {
        const int point = points.empty() ? k : k < std::ssize(points) ? points[k] : -1;
        if (point < 0 || point >= std::ssize(gradients)) continue;
        Mat3 map = gradients[point];
        if (are_normals && is_invertible(Eigen::Affine3d(map)))
          map = std::cbrt(map.determinant()) * Mat3(map.inverse().transpose());
        offsets.col(k) = (map * offsets.col(k).cast<double>()).cast<float>();
      }
      if (offsets.cols() > 0) edits.try_emplace(attribute.GetPath(), to_array<GfVec3f>(offsets));
    };
    turn(shape.GetOffsetsAttr(), false);
    turn(shape.GetNormalOffsetsAttr(), true);
    for (const UsdSkelInbetweenShape& between : shape.GetAuthoredInbetweens()) {
      turn(between.GetAttr(), false);
      turn(between.GetNormalOffsetsAttr(), true);
    }
  }
}

Points new_points(const UsdPrim& prim, const Reshaping& wanted, const Skin* skin, UsdTimeCode time,
                  ShapeOffsets& edits) {
  const Geometry& old = wanted.piece->authored();
  if (skin == nullptr)
    return wanted.piece->in_own_space(wanted.target, world_transform(prim, time));
  Geometry before{.kind = old.kind,
                  .points = skin->blended(old.points, time),
                  .offsets = old.offsets,
                  .corners = old.corners};
  Geometry after = before;
  after.points = skin->skinning.HasJointInfluences()
                     ? unskinned(*skin, before.points, wanted.target, time)
                     : wanted.piece->in_own_space(wanted.target, world_transform(prim, time));
  if (!skin->skinning.HasBlendShapes()) return after.points;
  const double size = size_of(before.points);
  const std::vector<Mat3> gradients = deformation_gradients(
      before, after, (size > 0 ? size_of(after.points) / size : 1) * Mat3::Identity());
  turn_blend_shapes(*skin, gradients, edits);
  for (int k = 0; k < old.point_count(); ++k)
    after.points.col(k) -= gradients[k].cast<float>() * (before.points.col(k) - old.points.col(k));
  return after.points;
}

}  // namespace

Positions evaluated(const UsdPrim& prim, const Points& points, Skins& skins, UsdTimeCode time) {
  const Skin* skin = skins.find(prim);
  if (skin == nullptr) return mapped(world_transform(prim, time), points);
  Geometry cloud{.points = points};
  const Eigen::Affine3d place = skin->apply(cloud, time);
  return mapped(place, cloud.points);
}

void reshape(StageWriter& writer, const std::vector<Reshaping>& prims, UsdTimeCode time) {
  const UsdStageRefPtr& stage = writer.stage();
  // All is read before anything is written, since one prim may refer to another.
  std::vector<Points> points;
  points.reserve(prims.size());
  ShapeOffsets edits;
  Skins before;
  for (const Reshaping& own : prims) {
    const UsdPrim prim = stage->GetPrimAtPath(own.piece->path());
    points.push_back(new_points(prim, own, before.find(prim), time, edits));
  }
  for (const auto& [path, offsets] : edits)
    replace_values(editable(stage, path.GetPrimPath()).GetAttribute(path.GetNameToken()),
                   VtValue(offsets));
  for (std::size_t k = 0; k < prims.size(); ++k)
    prims[k].piece->write_points(writer, std::exchange(points[k], {}), UsdTimeCode::Default());
  Skins after;
  for (const Reshaping& own : prims) {
    const UsdPrim prim = stage->GetPrimAtPath(own.piece->path());
    const Points written =
        to_points(value_of<VtVec3fArray>(prim.GetAttribute(UsdGeomTokens->points), time));
    if (!are_alike(evaluated(prim, written, after, time), own.target))
      throw Unfit("the rig of " + prim.GetPath().GetString() + " cannot give its new shape");
  }
}

}  // namespace sinew::usd
