#include "core/creature/skin/forces.h"

#include <algorithm>
#include <array>

#include "core/base/ranges.h"

namespace sinew {
namespace {

struct PaintedForce {
  const char* name;
  double SkinOptions::*option;
  double VertexForces::*painted;
  double least;
  double most;
};

constexpr std::array<PaintedForce, 13> kPaintedForces = {{
    {"attach", &SkinOptions::attach, &VertexForces::attach, 0, 1000},
    {"slide", &SkinOptions::slide, &VertexForces::slide, 0, 0.95},
    {"max_slide", &SkinOptions::max_slide, &VertexForces::max_slide, 0, 1},
    {"stretch", &SkinOptions::stretch, &VertexForces::stretch, 0, 1000},
    {"compress", &SkinOptions::compress, &VertexForces::compress, 0, 1},
    {"bend", &SkinOptions::bend, &VertexForces::bend, 0, 1000},
    {"fat_keep", &SkinOptions::fat_keep, &VertexForces::fat_keep, 0, 1},
    {"mass", &SkinOptions::mass, &VertexForces::mass, 0, 1000},
    {"damping", &SkinOptions::damping, &VertexForces::damping, 0, 100},
    {"gravity", &SkinOptions::gravity, &VertexForces::gravity, -1000, 1000},
    {"force", &SkinOptions::force, &VertexForces::force, -1000, 1000},
    {"pressure", &SkinOptions::pressure, &VertexForces::pressure, -1000, 1000},
    {"bound", &SkinOptions::bound, &VertexForces::bound, 0, 1},
}};

/// Null if that force is not painted.
const std::vector<float>* checked_skin_map(const Geometry& maps, const PaintedForce& force,
                                           const Geometry& rest) {
  const Attribute* map = maps.find_attribute(force.name);
  if (map == nullptr) return nullptr;
  const auto* values = std::get_if<std::vector<float>>(&map->values);
  if (values == nullptr || map->width != 1 || map->domain != Domain::kPoint) {
    throw InputError(
        fmt::format("{}: the map \"{}\" is not one float per point. Export it as such.",
                    maps.source, force.name));
  }
  if (std::ssize(*values) != rest.point_count()) {
    throw InputError(fmt::format(
        "{}: the map \"{}\" has {} values, but the skin {} has {} points. Paint it on that mesh.",
        maps.source, force.name, values->size(), rest.source, rest.point_count()));
  }
  for (int point = 0; point < rest.point_count(); ++point) {
    const double value = (*values)[point];
    if (value >= force.least && value <= force.most) continue;
    require_in_range(fmt::format("{}: the map \"{}\" at point {}", maps.source, force.name, point),
                     value, force.least, force.most);
  }
  return values;
}

}  // namespace

std::vector<VertexForces> vertex_forces(const SkinMesh& skin, const Geometry& maps,
                                        const SkinOptions& options) {
  require_in_range("reach", options.reach, 0.001, 1);
  require_in_range("spread", options.spread, 0, 0.25);
  require_in_range("connection_count", options.connection_count, 1, 16);
  require_in_range("iterations", options.iterations.value_or(1), 1, 10'000);

  constexpr double kHeldFrom = 0.999;
  std::vector<VertexForces> paint(skin.count());
  for (const PaintedForce& force : kPaintedForces) {
    require_in_range(force.name, options.*force.option, force.least, force.most);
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
