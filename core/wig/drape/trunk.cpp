#include "core/wig/drape/trunk.h"

#include "core/base/scalar.h"

namespace sinew {
namespace {

/// The line from a chest to its head leans up to this much in a body that stands upright.
constexpr double kUprightLean = 22 * kDegree;

}  // namespace

Mat3 upright_rotation(const Head& head) {
  const Vec3 up = head.axes().of_scene().up;
  const Vec3 left = unit_across(up, trunk_rotation(head).value_or(head.axes().rotation()).col(0));
  return Axes{up, left.cross(up)}.rotation();
}

std::optional<Mat3> trunk_rotation(const Head& head) {
  const auto chest = head.anatomy().landmark("chest");
  const auto beside = head.anatomy().landmark("chest_left");
  if (!chest || !beside || *chest == *beside) return std::nullopt;
  const Vec3 left = (*beside - *chest).normalized();
  const Vec3 up =
      unit_across(left, head.anatomy().landmark("neck").value_or(head.centre()) - *chest);
  return Axes{up, left.cross(up)}.rotation();
}

Mat3 trunk_lean(const Head& head) {
  const auto chest = head.anatomy().landmark("chest");
  if (!chest || *chest == head.centre()) return Mat3::Identity();
  Eigen::AngleAxisd lean(
      rotation_between(head.axes().of_scene().up, (head.centre() - *chest).normalized()));
  lean.angle() *= 1 - fade_out(lean.angle() / kUprightLean - 1);
  return lean.toRotationMatrix();
}

}  // namespace sinew
