#include "core/creature/skin/forces.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/geometry/errors.h"

namespace sinew {
namespace {

struct PaintedForce {
  Parameter parameter;
  double SkinOptions::*option;
  double VertexForces::*painted;
};

constexpr std::array<PaintedForce, 13> kPaintedForces = {{
    {parameters::Skin::kAttach, &SkinOptions::attach, &VertexForces::attach},
    {parameters::Skin::kSlide, &SkinOptions::slide, &VertexForces::slide},
    {parameters::Skin::kMaxSlide, &SkinOptions::max_slide, &VertexForces::max_slide},
    {parameters::Skin::kStretch, &SkinOptions::stretch, &VertexForces::stretch},
    {parameters::Skin::kCompress, &SkinOptions::compress, &VertexForces::compress},
    {parameters::Skin::kBend, &SkinOptions::bend, &VertexForces::bend},
    {parameters::Skin::kFatKeep, &SkinOptions::fat_keep, &VertexForces::fat_keep},
    {parameters::Skin::kMass, &SkinOptions::mass, &VertexForces::mass},
    {parameters::Skin::kDamping, &SkinOptions::damping, &VertexForces::damping},
    {parameters::Skin::kGravity, &SkinOptions::gravity, &VertexForces::gravity},
    {parameters::Skin::kForce, &SkinOptions::force, &VertexForces::force},
    {parameters::Skin::kPressure, &SkinOptions::pressure, &VertexForces::pressure},
    {parameters::Skin::kBound, &SkinOptions::bound, &VertexForces::bound},
}};

/// Null if that force is not painted.
const std::vector<float>* checked_skin_map(const Geometry& maps, const PaintedForce& force,
                                           const Geometry& rest) {
  const std::string name(force.parameter.name);
  const Attribute* map = maps.find_attribute(name);
  if (map == nullptr) return nullptr;
  const auto* values = std::get_if<std::vector<float>>(&map->values);
  if (values == nullptr || map->width != 1 || map->domain != Domain::kPoint) {
    throw InputError(fmt::format(
        "{}: the map \"{}\" is not one float per point. Export it as such.", maps.source, name));
  }
  if (std::ssize(*values) != rest.point_count()) {
    throw InputError(fmt::format(
        "{}: the map \"{}\" has {} values, but the skin {} has {} points. Paint it on that mesh.",
        maps.source, name, values->size(), rest.source, rest.point_count()));
  }
  for (int point = 0; point < rest.point_count(); ++point) {
    const double value = (*values)[point];
    if (force.parameter.allows(value)) continue;
    require_in_range(force.parameter, value,
                     fmt::format("{}: the map \"{}\" at point {}", maps.source, name, point));
  }
  return values;
}

}  // namespace

std::vector<VertexForces> vertex_forces(const SkinMesh& skin, const Geometry& maps,
                                        const SkinOptions& options) {
  require_in_range(parameters::Skin::kReach, options.reach);
  require_in_range(parameters::Skin::kSpread, options.spread);
  require_in_range(parameters::Skin::kConnectionCount, options.connection_count);
  require_in_range(parameters::Skin::kIterations, options.iterations.value_or(1));

  constexpr double kHeldFrom = 0.999;
  std::vector<VertexForces> paint(skin.count());
  for (const PaintedForce& force : kPaintedForces) {
    require_in_range(force.parameter, options.*force.option);
    const std::vector<float>* map = checked_skin_map(maps, force, skin.given);
    std::vector<int> copies(skin.count());
    for (int point = 0; point < skin.given.point_count(); ++point) {
      const int vertex = skin.vertex_of_point[point];
      if (vertex < 0 || (force.painted == &VertexForces::bound && paint[vertex].is_held()))
        continue;
      const double value = map != nullptr ? (*map)[point] : options.*force.option;
      double& mean = paint[vertex].*force.painted;
      mean += (value - mean) / ++copies[vertex];
      if (force.painted == &VertexForces::bound && value >= kHeldFrom) mean = 1;
    }
  }
  for (VertexForces& vertex : paint) {
    vertex.attach = std::max(vertex.attach, 0.01);
    vertex.mass = std::max(vertex.mass, 0.001);
    vertex.max_slide *= skin.size;
  }
  return paint;
}

std::vector<bool> held_vertices(const std::vector<VertexForces>& paint) {
  std::vector<bool> held(paint.size());
  for (std::size_t vertex = 0; vertex < paint.size(); ++vertex) {
    held[vertex] = paint[vertex].is_held();
  }
  return held;
}

}  // namespace sinew
