// Meshes a ball and puts a shell round it, which calls on the core's private dependencies.
#include <iostream>

#include "core/geometry/surface.h"
#include "core/implicit/glsl_field.h"
#include "core/implicit/mesher.h"
#include "core/wig/shell_builder.h"

int main() {
  using namespace sinew;
  Report report;
  const auto program =
      implicit::GlslProgram::compile("float sdf(vec3 p) { return length(p) - 1.0; }", "ball");
  const implicit::Field field = implicit::glsl_field(
      program, {.bounds = {Vec3::Constant(-2), Vec3::Constant(2)}}, "ball", report);
  const Geometry ball = implicit::mesh_field(field, {.voxel_size = 0.1}, report);
  const double error = (ball.positions().colwise().norm().array() - 1).abs().maxCoeff();
  const Surface shell(clean(build_shell(ball, 1)).mesh);
  const double depth = -shell.closest(ball.position(0)).distance;
  std::cout << "The radius is off by " << error << ", and lies " << depth << " in its shell.\n";
  return error < 0.01 && depth > 0 ? 0 : 1;  // A tenth of a voxel.
}
