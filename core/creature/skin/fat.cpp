#include "core/creature/skin/fat.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/spatial/ray_caster.h"

namespace sinew {
namespace {

/// From 0 to 1. It is 0 for a foot outside this skin, as the ribs are to the arm.
double lies_beneath(const SkinMesh& skin, const RayCaster& ray_caster, int vertex,
                    const SurfacePoint& foot) {
  const double margin = 1e-4 * skin.size;
  if (foot.distance <= 2 * margin) {
    return foot.outward.dot(skin.normals.col(vertex)) > 0 ? 1 : 0;
  }
  const Vec3 start = skin.mesh.vertices.col(vertex) - margin * foot.outward;
  const double facing = 1 - fade_out(2 * foot.outward.dot(skin.normals.col(vertex)));
  return facing > 0 && !ray_caster.is_blocked(start, -foot.outward, foot.distance - margin) ? facing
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

Fat::Fat(const SkinMesh& skin, const std::vector<InnerBody>& inner_bodies,
         const std::vector<PosedInnerBody>& rest, const SkinOptions& options)
    : reach(options.reach * skin.size),
      columns(skin.count()),
      least_gaps(inner_bodies.size(), reach / 10),
      is_connected(inner_bodies.size()),
      hosts(inner_bodies.size()) {
  if (inner_bodies.empty()) return;
  RayCaster ray_caster(bounds(skin.mesh.vertices));
  ray_caster.add_triangles(skin.mesh);
  ray_caster.commit();

  std::vector<std::vector<std::pair<int, double>>> close(skin.count());
  parallel_for(skin.count(), kSkinBlock, [&](int vertex) {
    const Vec3 position = skin.mesh.vertices.col(vertex);
    FatColumn& column = columns[vertex];
    double gap = reach;
    for (int inner_body = 0; inner_body < std::ssize(inner_bodies); ++inner_body) {
      const std::optional<ClosestPointQuery>& surface = rest[inner_body].surface;
      if (!surface || rest[inner_body].box.exteriorDistance(position) > 2 * reach) continue;
      const SurfacePoint foot = surface->closest(position);
      const double length = std::abs(foot.distance);
      if (foot.distance < 0) column.sunk.emplace_back(inner_body, foot.distance);
      if (length >= reach) continue;
      gap = std::min(gap, std::max(foot.distance, 0.0));
      if (foot.distance < reach / 10) close[vertex].emplace_back(inner_body, foot.distance);
      if (inner_bodies[inner_body].weight == 0) continue;
      const double beneath = lies_beneath(skin, ray_caster, vertex, foot);
      const double weight = beneath * inner_bodies[inner_body].weight *
                            square((1 - square(length / reach)) / (length / skin.size + 0.002));
      if (weight <= 0) continue;
      column.hold = std::max(column.hold, beneath * fade_out(2 * length / reach - 1));
      column.connections.push_back({inner_body,
                                    inner_bodies[inner_body].rest.triangles.col(foot.triangle),
                                    foot.weights, foot.position - position, weight});
    }
    settle_fat_column(column, options.connection_count, reach);
    column.gap = gap * column.hold;
  });

  std::vector<double> host_offsets(inner_bodies.size());
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    for (const auto& [inner_body, distance] : close[vertex]) {
      least_gaps[inner_body] = std::clamp(distance, 0.0, least_gaps[inner_body]);
    }
    for (const FatConnection& connection : columns[vertex].connections) {
      const int inner_body = connection.inner_body;
      const double offset =
          (skin.mesh.vertices.col(vertex) + connection.span - rest[inner_body].box.center()).norm();
      if (is_connected[inner_body] && offset >= host_offsets[inner_body]) continue;
      is_connected[inner_body] = true;
      hosts[inner_body] = vertex;
      host_offsets[inner_body] = offset;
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
