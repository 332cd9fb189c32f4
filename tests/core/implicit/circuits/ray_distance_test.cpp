#include "core/implicit/circuits/ray_distance.h"

#include <gtest/gtest.h>

#include "core/geometry/point_values.h"
#include "core/implicit/shapes/shapes.h"
#include "tests/core/implicit/fields.h"

namespace sinew::implicit::field_tests {
namespace {

TEST(RayDistance, MeasuresThicknessAgainstTheRestPose) {
  const RayDistance rays(mesh_of(field_of({{"ball", Sphere{0.5}}}), 0.05));
  const Geometry doubled = rays.evaluate(mesh_of(field_of({{"ball", Sphere{1}}}), 0.05));
  EXPECT_LT((point_values(doubled, "ray_distance", 1).array() - 2).abs().maxCoeff(), 0.025);
  EXPECT_LT((point_values(doubled, "ray_multiplier", 1).array() - 2).abs().maxCoeff(), 0.06);
}

}  // namespace
}  // namespace sinew::implicit::field_tests
