#pragma once

#include "core/implicit/glsl_field.h"
#include "core/implicit/meshing/mesher.h"
#include "core/implicit/shapes/shapes.h"
#include "server/glsl/compile.h"

namespace sinew::implicit::field_tests {

using Shapes = std::vector<Shape>;
using Animation = std::function<Shapes(double seconds)>;

inline Field field_of(const Animation& shapes, double seconds = 0) {
  return shape_field(shapes(seconds), shapes(seconds + 1e-5), 1e-5, "rig");
}

inline Field field_of(const Shapes& shapes) { return shape_field(shapes, shapes, 1, "rig"); }

inline Field field_of(const std::string& glsl, GlslPose pose = {}) {
  Report report;
  pose.bounds = {Vec3::Constant(-1.5), Vec3::Constant(1.5)};
  return glsl_field(server::compile_glsl(glsl, "blob.glsl"), pose, "blob.glsl", report);
}

inline Geometry mesh_of(const Field& field, double voxel_size, Motion motion = Motion::kBlended,
                        const std::string& part = {}) {
  Report report;
  return mesh_field(field, {part, voxel_size, motion}, report);
}

inline std::string sdf(const std::string& expression) {
  return "float sdf(vec3 p) { return " + expression + "; }";
}

}  // namespace sinew::implicit::field_tests
