#pragma once

#include "core/geometry/report.h"
#include "core/implicit/field.h"
#include "core/implicit/glsl/program.h"

namespace sinew::implicit {

/// Says that the surface near a sphere moves with that sphere.
struct ProxyUniform {
  std::string name;  ///< Of a vec3, its centre, or a mat4, which takes its space to the scene's.
  double radius = 0;
};

struct GlslPose {
  Eigen::AlignedBox3d bounds;
  double seconds = 0;
  std::vector<Uniform> uniforms;
  std::vector<ProxyUniform> proxies;
  double frames_per_second = 24;
};

/// The program's field at one instant, cut off at the bounds, with a default voxel size. Throws
/// InputError for what the program refuses, unsound bounds, or a proxy that is no vec3 or mat4.
[[nodiscard]] Field glsl_field(const GlslProgram& program, const GlslPose& pose,
                               const std::string& source, Report& report,
                               const std::stop_token& stop = {});

}  // namespace sinew::implicit
