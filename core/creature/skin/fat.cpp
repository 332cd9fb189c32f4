#include "core/creature/skin/fat.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/spatial/ray_caster.h"

namespace sinew {
namespace {

/// From 0 to 1. It is 0 for a foot outside this skin, as the ribs are to the arm.
double lies_beneath(const SkinMesh& skin, const Tracer& tracer, int vertex,
                    const SurfacePoint& foot) {
  const double margin = 1e-4 * skin.size;
  if (foot.distance <= 2 * margin) {
    return foot.outward.dot(skin.normals.col(vertex)) > 0 ? 1 : 0;
  }
  const Vec3 start = skin.mesh.vertices.col(vertex) - margin * foot.outward;
  const double facing = 1 - fade_out(2 * foot.outward.dot(skin.normals.col(vertex)));
  return facing > 0 && !tracer.is_blocked(start, -foot.outward, foot.distance - margin) ? facing
                                                                                        : 0;
}

/// Keeps the heaviest connections, and makes their weights sum to the column's hold.
void settle_fat_column(FatColumn& column, int most, double reach) {
  std::vector<FatConnection>& connections = column.connections;
  if (connections.empty()) return;
  std::ranges::stable_sort(connections, std::greater(), &FatConnection::weight);
  if (std::ssize(connections) > most) connections.resize(most);
  connections.shrink_to_fit();
  double total = 0;
  column.thickness = reach;
  for (const FatConnection& connection : connections) {
    total += connection.weight;
    column.thickness = std::min(column.thickness, connection.span.norm());
  }
  for (FatConnection& connection : connections) connection.weight *= column.hold / total;
}

}  // namespace

Fat::Fat(const SkinMesh& skin, const std::vector<Organ>& organs,
         const std::vector<PosedOrgan>& rest, const SkinOptions& options)
    : reach(options.reach * skin.size),
      columns(skin.count()),
      least_gaps(organs.size(), reach / 10),
      is_connected(organs.size()),
      hosts(organs.size()) {
  if (organs.empty()) return;
  Tracer tracer(bounds(skin.mesh.vertices));
  tracer.add_triangles(skin.mesh);
  tracer.commit();

  std::vector<std::vector<std::pair<int, double>>> close(skin.count());
  parallel_for(skin.count(), kSkinBlock, [&](int vertex) {
    const Vec3 position = skin.mesh.vertices.col(vertex);
    FatColumn& column = columns[vertex];
    double gap = reach;
    for (int organ = 0; organ < std::ssize(organs); ++organ) {
      const std::optional<Surface>& surface = rest[organ].surface;
      if (!surface || rest[organ].box.exteriorDistance(position) > 2 * reach) continue;
      const SurfacePoint foot = surface->closest(position);
      const double length = std::abs(foot.distance);
      if (foot.distance < 0) column.sunk.emplace_back(organ, foot.distance);
      if (length >= reach) continue;
      gap = std::min(gap, std::max(foot.distance, 0.0));
      if (foot.distance < reach / 10) close[vertex].emplace_back(organ, foot.distance);
      if (organs[organ].weight == 0) continue;
      const double beneath = lies_beneath(skin, tracer, vertex, foot);
      const double weight = beneath * organs[organ].weight *
                            square((1 - square(length / reach)) / (length / skin.size + 0.002));
      if (weight <= 0) continue;
      column.hold = std::max(column.hold, beneath * fade_out(2 * length / reach - 1));
      column.connections.push_back({organ, organs[organ].rest.triangles.col(foot.triangle),
                                    foot.weights, foot.position - position, weight});
    }
    settle_fat_column(column, options.connection_count, reach);
    column.gap = gap * column.hold;
  });

  std::vector<double> host_offsets(organs.size());
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    for (const auto& [organ, distance] : close[vertex]) {
      least_gaps[organ] = std::clamp(distance, 0.0, least_gaps[organ]);
    }
    for (const FatConnection& connection : columns[vertex].connections) {
      const int organ = connection.organ;
      const double offset =
          (skin.mesh.vertices.col(vertex) + connection.span - rest[organ].box.center()).norm();
      if (is_connected[organ] && offset >= host_offsets[organ]) continue;
      is_connected[organ] = true;
      hosts[organ] = vertex;
      host_offsets[organ] = offset;
    }
  }
}

std::size_t Fat::byte_size() const {
  std::size_t bytes = columns.size() * sizeof(FatColumn);
  for (const FatColumn& column : columns) {
    bytes += column.connections.size() * sizeof(FatConnection);
  }
  return bytes;
}

}  // namespace sinew
