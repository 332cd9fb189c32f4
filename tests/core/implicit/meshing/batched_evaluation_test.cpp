#include <gtest/gtest.h>

#include "core/implicit/glsl_field.h"
#include "core/implicit/meshing/mesher.h"
#include "server/glsl/compile.h"

namespace sinew::test {
namespace {

TEST(Meshing, AFieldThatJumpsToInfinityIsMeshedAtTheJump) {
  // Outside the ball it is finite, even at a place that is not.
  const auto program = server::compile_glsl(
      "float sdf(vec3 p) { return min((length(p) - 0.6) * exp(1e30), 3.0); }", "in.glsl");
  Report report;
  const implicit::Field field =
      implicit::glsl_field(program, {{Vec3::Constant(-1), Vec3::Constant(1)}}, "in.glsl", report);
  const Geometry mesh = implicit::mesh_field(field, {.voxel_size = 0.05}, report);
  ASSERT_GT(mesh.point_count(), 1000);
  for (int point = 0; point < mesh.point_count(); ++point)
    ASSERT_NEAR(mesh.position(point).norm(), 0.6, 0.1);
}

}  // namespace
}  // namespace sinew::test
