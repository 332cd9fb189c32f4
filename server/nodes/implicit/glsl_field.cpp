#include "core/implicit/glsl_field.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"
#include "server/glsl/compile.h"
#include "server/nodes/context.h"
#include "server/nodes/implicit/messages.h"

namespace sinew::server {

NodeResult run(const v1::GlslField& node, Context& context) {
  const Document& text = context.document(node.code());
  if (text.format != Document::Format::kGlsl)
    throw InputError(fmt::format("{}: it is not GLSL.", text.source));
  const implicit::GlslProgram& program = context.bind(
      [&] { return compile_glsl(text.content, text.source, context.stop()); }, node.code());

  const v1::GlslField soon = context.node(kInstant).glsl_field();
  implicit::GlslPose pose{decode(node.bounds()), context.seconds()};
  pose.frames_per_second = context.frames_per_second();
  for (int k = 0; k < node.uniforms_size(); ++k) {
    implicit::Uniform& uniform =
        pose.uniforms.emplace_back(implicit::Uniform{node.uniforms(k).name()});
    for (int n = 0; n < node.uniforms(k).value_size(); ++n) {
      uniform.values.push_back(node.uniforms(k).value(n));
      uniform.rates.push_back((soon.uniforms(k).value(n) - uniform.values[n]) / kInstant *
                              context.frames_per_second());
    }
  }
  for (const auto& proxy : node.proxies())
    pose.proxies.push_back({proxy.uniform(), proxy.radius()});
  Report report;
  implicit::Field field = glsl_field(program, pose, text.source, report, context.stop());
  field.voxel_size = voxel_size_in(node).value_or(
      implicit::default_voxel_size(decode(context.at(1).node().glsl_field().bounds())));
  return {field_result(std::move(field), context).outputs, report};
}

}  // namespace sinew::server
