#pragma once

// All that is used of OpenUSD. Its headers are slow, so the files that need them are one batch.
#include <Eigen/Geometry>
#include <fmt/format.h>
#include <pxr/base/gf/matrix4d.h>
#include <pxr/base/tf/diagnosticMgr.h>
#include <pxr/base/tf/errorMark.h>
#include <pxr/base/tf/stringUtils.h>
#include <pxr/base/ts/spline.h>
#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/pcp/errors.h>
#include <pxr/usd/sdf/copyUtils.h>
#include <pxr/usd/sdf/fileFormat.h>
#include <pxr/usd/sdf/layerUtils.h>
#include <pxr/usd/sdf/zipFile.h>
#include <pxr/usd/usd/clipsAPI.h>
#include <pxr/usd/usd/editContext.h>
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usd/stage.h>
#include <pxr/usd/usd/variantSets.h>
#include <pxr/usd/usdGeom/basisCurves.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdGeom/nurbsCurves.h>
#include <pxr/usd/usdGeom/nurbsPatch.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdGeom/points.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdGeom/scope.h>
#include <pxr/usd/usdGeom/subset.h>
#include <pxr/usd/usdGeom/xform.h>
#include <pxr/usd/usdGeom/xformCache.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>
#include <pxr/usd/usdShade/shader.h>
#include <pxr/usd/usdSkel/animation.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/blendShape.h>
#include <pxr/usd/usdSkel/blendShapeQuery.h>
#include <pxr/usd/usdSkel/cache.h>
#include <pxr/usd/usdSkel/root.h>
#include <pxr/usd/usdSkel/skeleton.h>
#include <pxr/usd/usdSkel/skeletonQuery.h>
#include <pxr/usd/usdSkel/skinningQuery.h>
#include <pxr/usd/usdUtils/dependencies.h>

namespace sinew::usd {

using namespace pxr;

// OpenUSD stores rows, and puts the point on the left, so the same numbers mean the same map.
inline Eigen::Affine3d to_affine(const GfMatrix4d& matrix) {
  return Eigen::Affine3d(Eigen::Matrix4d::Map(matrix.data()));
}

inline GfMatrix4d to_matrix(const Eigen::Affine3d& map) {
  GfMatrix4d matrix;
  Eigen::Matrix4d::Map(matrix.data()) = map.matrix();
  return matrix;
}

template <class Vector>
Eigen::Vector3d to_vector(const Vector& vector) {
  return {double{vector[0]}, double{vector[1]}, double{vector[2]}};
}

inline Eigen::Quaterniond to_rotation(const GfQuatf& turn) {
  const GfVec3f& axis = turn.GetImaginary();
  return {turn.GetReal(), axis[0], axis[1], axis[2]};
}

inline GfQuatf to_quaternion(const Eigen::Quaterniond& turn) {
  return GfQuatf(GfQuatd(turn.w(), turn.x(), turn.y(), turn.z()));
}

template <class Columns>
Eigen::Matrix3Xd mapped(const Eigen::Affine3d& map, const Columns& points) {
  Eigen::Matrix3Xd moved(3, points.cols());
  for (Eigen::Index k = 0; k < points.cols(); ++k)
    moved.col(k) = map * Eigen::Vector3d(points.col(k).template cast<double>());
  return moved;
}

inline Eigen::Matrix3Xf to_points(const VtVec3fArray& array) {
  return Eigen::Matrix3Xf::Map(reinterpret_cast<const float*>(array.cdata()), 3, std::ssize(array));
}

/// The same bytes, as an array of vectors.
template <class Value, class Numbers>
VtArray<Value> to_array(const Numbers& numbers) {
  const auto* first = reinterpret_cast<const Value*>(numbers.data());
  const auto* last = reinterpret_cast<const Value*>(numbers.data() + numbers.size());
  return VtArray<Value>(first, last);
}

template <class Value>
Value value_of(const UsdAttribute& attribute, UsdTimeCode time = UsdTimeCode::Default()) {
  Value value{};
  if (attribute) attribute.Get(&value, time);
  return value;
}

/// Scaled, then turned, then moved.
struct Pose {
  Eigen::Vector3d translation;
  Eigen::Quaterniond rotation;
  Eigen::Vector3d scale;
};

/// The nearest pose. Shear is lost, and a mirror goes to the scale along x.
inline Pose to_pose(const Eigen::Affine3d& map) {
  Eigen::Vector3d scale = map.linear().colwise().norm();
  if (map.linear().determinant() < 0) scale.x() = -scale.x();
  Eigen::Matrix3d turn = Eigen::Matrix3d::Identity();
  if ((scale.array() != 0).count() >= 2) {
    for (int k = 0; k < 3; ++k) {
      if (scale[k] != 0) turn.col(k) = map.linear().col(k) / scale[k];
    }
    for (int k = 0; k < 3; ++k) {
      if (scale[k] == 0) turn.col(k) = turn.col((k + 1) % 3).cross(turn.col((k + 2) % 3));
    }
  }
  return {map.translation(), Eigen::Quaterniond(turn).normalized(), scale};
}

}  // namespace sinew::usd
