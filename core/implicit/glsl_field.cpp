#include "core/implicit/glsl_field.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"
#include "core/implicit/terms.h"

namespace sinew::implicit {
namespace {

Proxy proxy_of(const ProxyUniform& given, const GlslProgram::Terms& terms, const Field& field) {
  const auto found = terms.uniforms.find(given.name);
  const std::size_t size = found == terms.uniforms.end() ? 0 : found->second.size();
  if ((size != 3 && size != 16) || !(given.radius >= 0 && given.radius < 1e15)) {
    throw InputError(fmt::format(
        "{}: the proxy {:?} must name a vec3 or mat4 uniform, and have a radius of at least 0.",
        field.source, given.name));
  }
  Eigen::Matrix4d matrix = Eigen::Matrix4d::Identity();
  Eigen::Matrix4d rate = Eigen::Matrix4d::Zero();
  for (int k = 0; k < static_cast<int>(size); ++k) {
    const int chain = size == 3 ? 12 + k : k;
    matrix(chain) = field.graph.known_float(found->second[k]).value_or(0);
    rate(chain) = field.graph.term(found->second[k]).rate;
  }
  Proxy proxy{given.name, matrix.col(3).head<3>(), matrix.topLeftCorner<3, 3>(), given.radius};
  proxy.velocity = rate.col(3).head<3>();
  const Mat3 flow = rate.topLeftCorner<3, 3>() * proxy.axes.inverse();
  if (flow.allFinite()) proxy.flow = flow;
  return proxy;
}

}  // namespace

Field glsl_field(const GlslProgram& program, const GlslPose& pose, const std::string& source,
                 Report& report, const std::stop_token& stop) {
  require_sound_bounds(pose.bounds);
  Field field{.source = source,
              .bounds = pose.bounds,
              .is_cut_at_bounds = true,
              .voxel_size = default_voxel_size(pose.bounds)};
  const GlslProgram::Terms terms =
      program.lower(field.graph, pose.uniforms, pose.seconds, pose.frames_per_second, stop);
  report.warnings.insert(report.warnings.end(), terms.warnings.begin(), terms.warnings.end());
  field.proxies.reserve(pose.proxies.size());
  for (const ProxyUniform& proxy : pose.proxies)
    field.proxies.push_back(proxy_of(proxy, terms, field));
  field.whole.distance = terms.whole;
  if (!field.proxies.empty())
    field.whole.velocity = proxy_solid(field.graph, field.proxies, field.origin, true).velocity;
  for (const auto& [name, distance] : terms.parts)
    field.parts[name] = {distance, field.whole.velocity};
  return field;
}

}  // namespace sinew::implicit
