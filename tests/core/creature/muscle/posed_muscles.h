#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/creature/muscles.h"
#include "tests/support/shapes.h"
#include "tests/support/textbook_nurbs.h"

namespace sinew::test::muscle_tests {

using Eigen::Affine3d;

inline constexpr double kHalfTurn = std::numbers::pi;

inline double enclosed_volume(const Geometry& mesh) {
  double volume = 0;
  for (int face = 0; face < mesh.element_count(); ++face) {
    const auto loop = mesh.element(face);
    for (std::size_t k = 2; k < loop.size(); ++k)
      volume +=
          mesh.position(loop[0]).dot(mesh.position(loop[k - 1]).cross(mesh.position(loop[k]))) / 6;
  }
  return volume;
}

inline Positions control_points(const Nurbs& nurbs) {
  return nurbs.surfaces.at(0).points.topRows(3);
}

inline Vec3 belly_centre(const Nurbs& nurbs) {
  return (textbook_point(nurbs.surfaces[0], 0.5, 0) + textbook_point(nurbs.surfaces[0], 0.5, 0.5)) /
         2;
}

inline double belly_radius(const Nurbs& nurbs, double v = 0) {
  return (textbook_point(nurbs.surfaces[0], 0.5, v) - belly_centre(nurbs)).norm();
}

/// One unit along x.
inline Muscle straight_muscle() { return {.name = "biceps", .path = {{{0, 0, 0}}, {{1, 0, 0}}}}; }

/// The same span, with every shape attribute in use.
inline Muscle sculpted_muscle() {
  return {.name = "triceps",
          .path = {{{0, 0, 0}}, {{0.5, 0.05, 0.02}}, {{1, 0, 0}}},
          .radius = 0.09,
          .up_radius = 0.06,
          .up = Vec3(0, 1, 1),
          .belly = 0.4,
          .insertion_tendon = 0.2,
          .lift = 0.02,
          .twist = 40,
          .profile = {1, 1.1, 0.8}};
}

inline Affine3d shift_by(double x, double y = 0, double z = 0) {
  return Affine3d(Eigen::Translation3d(x, y, z));
}

inline Affine3d turn_about(const Vec3& pivot, double angle, const Vec3& axis = Vec3::UnitZ()) {
  return Eigen::Translation3d(pivot) * Eigen::AngleAxisd(angle, axis) *
         Eigen::Translation3d(-pivot);
}

inline AttachmentMotion held(const std::vector<Affine3d>& maps) {
  return [=](double) { return maps; };
}

inline Nurbs posed_muscle(const Muscle& muscle, const AttachmentMotion& motion,
                          const MuscleScene& scene = {.seconds = 1}) {
  Report report;
  return Muscles({muscle}).pose(motion, scene, report);
}

/// The largest move of a control point in one of `steps` over the first second.
inline double largest_muscle_step(const std::function<Nurbs(double)>& pose, int steps) {
  double largest = 0;
  Positions last = control_points(pose(0));
  for (int step = 1; step <= steps; ++step) {
    const Positions next = control_points(pose(1.0 * step / steps));
    EXPECT_TRUE(next.allFinite());
    largest = std::max(largest, largest_gap(std::exchange(last, next), next));
  }
  return largest;
}

/// A pop would not shrink with the step.
inline void expect_no_pop(const std::function<Nurbs(double)>& pose) {
  EXPECT_LT(largest_muscle_step(pose, 1000), 0.65 * largest_muscle_step(pose, 500));
}

inline Affine3d unmoved() { return Affine3d::Identity(); }

}  // namespace sinew::test::muscle_tests
