#include "client/formats/alembic/reading/transforms.h"

#include <numbers>
#include <optional>

#include "client/formats/alembic/archive/values.h"
#include "core/geometry/geometry.h"

namespace sinew::formats::alembic {
namespace {

constexpr std::array<std::size_t, 7> kChannelCounts = {3, 3, 4, 16, 1, 1, 1};

Eigen::Affine3d turn_about(const Vec3& axis, double degrees) {
  if (axis.isZero(0)) return Eigen::Affine3d::Identity();
  return Eigen::Affine3d(Eigen::AngleAxisd(degrees * std::numbers::pi / 180, axis.normalized()));
}

Eigen::Affine3d operation_map(Operation operation, const double* numbers) {
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  if (operation == Operation::kScale) {
    map.linear().diagonal() = Vec3(numbers);
  } else if (operation == Operation::kTranslate) {
    map.translation() = Vec3(numbers);
  } else if (operation == Operation::kRotate) {
    map = turn_about(Vec3(numbers), numbers[3]);
  } else if (operation == Operation::kMatrix) {
    // Its rows act on row vectors, so they are the columns of ours.
    map.affine() = Eigen::Matrix4d::Map(numbers).topRows<3>();
  } else {
    const int axis = static_cast<int>(operation) - static_cast<int>(Operation::kRotateX);
    map = turn_about(Vec3::Unit(axis), numbers[0]);
  }
  return map;
}

/// By Gram-Schmidt. Scale, shear and mirror are what is left.
std::optional<Mat3> rotation_in(const Mat3& linear) {
  const Vec3 normal = linear.col(0).cross(linear.col(1));
  if (!(normal.norm() > 0)) return std::nullopt;
  Mat3 rotation;
  rotation.col(0) = linear.col(0).normalized();
  rotation.col(2) = normal.normalized();
  rotation.col(1) = rotation.col(2).cross(rotation.col(0));
  return rotation;
}

Eigen::Affine3d blended_maps(const Eigen::Affine3d& from, const Eigen::Affine3d& to, double share) {
  Eigen::Affine3d map = from;
  map.affine() += share * (to.affine() - from.affine());
  const std::optional<Mat3> first = rotation_in(from.linear());
  const std::optional<Mat3> last = rotation_in(to.linear());
  if (!first || !last) return map;
  const Mat3 first_rest = first->transpose() * from.linear();
  const Mat3 last_rest = last->transpose() * to.linear();
  const Mat3 turn =
      Eigen::Quaterniond(*first).slerp(share, Eigen::Quaterniond(*last)).toRotationMatrix();
  map.linear() = turn * Mat3(first_rest + share * (last_rest - first_rest));
  return map;
}

}  // namespace

Eigen::Affine3d local_transform(const Property& xform, Moment moment) {
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  const Property* values = xform.find(".vals");
  if (values == nullptr || values->samples.count == 0) return map;
  const Bracket around = values->bracket(moment);
  const auto from = read_settings<double>(values, around.before);
  const auto to = around.share > 0 ? read_settings<double>(values, around.after) : from;
  std::vector<double> between = from;
  for (std::size_t k = 0; k < std::min(from.size(), to.size()); ++k)
    between[k] += around.share * (to[k] - from[k]);

  std::size_t next = 0;
  for (const std::int32_t code : read_settings<std::int32_t>(xform.find(".ops"), 0)) {
    const auto type = static_cast<std::size_t>(code >> kOperationShift);
    if (type >= kChannelCounts.size() ||
        next + kChannelCounts[type] > std::min(from.size(), to.size()))
      values->samples.file->fail("a transform's operations do not fit its numbers");
    const auto operation = static_cast<Operation>(type);
    const bool changes_axis =
        operation == Operation::kMatrix ||
        (operation == Operation::kRotate && Vec3(&from[next]) != Vec3(&to[next]));
    map = map * (changes_axis && around.share > 0
                     ? blended_maps(operation_map(operation, &from[next]),
                                    operation_map(operation, &to[next]), around.share)
                     : operation_map(operation, &between[next]));
    next += kChannelCounts[type];
  }
  return map;
}

bool inherits(const Property& xform, Moment moment) {
  return read_flag(xform.find(".inherits"), moment, 1) != 0;
}

}  // namespace sinew::formats::alembic
