#include "core/implicit/volume/regions.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/ranges.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"
#include "core/implicit/meshing/paint.h"
#include "core/implicit/volume/offset_solids.h"
#include "core/implicit/volume/solid_mesh.h"
#include "core/spatial/closest_point.h"

namespace sinew::implicit {
namespace {

constexpr double kWidestOffset = parameters::IsolateRegion::Term::kOffset.max;

TriangleMesh checked_solid(const Geometry& geometry, double voxel_size, double offset) {
  TriangleMesh mesh = closed_mesh(geometry).mesh;
  require_in_range(parameters::IsolateRegion::Term::kOffset, offset);
  // The band is filled in whole blocks of eight.
  if (voxel_size > 0 &&
      vertex_areas(mesh).sum() / square(voxel_size) * (14 + 2 * std::abs(offset)) > kMostVoxels) {
    refuse_voxel_size(
        geometry.source, voxel_size,
        fmt::format("it would need over {:g} voxels, which is the memory limit", kMostVoxels));
  }
  return mesh;
}

/// As Sinew's own meshes are, unless they have been edited. Others may have walls within them,
/// which only OpenVDB's flooding from outside removes.
bool is_plain_solid(const Geometry& geometry, const TriangleMesh& mesh) {
  const std::vector<int> twins = twin_edges(mesh);
  for (int edge = 0; edge < std::ssize(twins); ++edge) {
    if (twins[edge] < 0 || mesh.triangles(edge) == mesh.triangles(twins[edge])) return false;
  }
  return twins.empty() || constant_value(geometry, "voxel_size") > 0;
}

Vec3 middle(const Eigen::AlignedBox3d& box) {
  return box.isEmpty() ? Vec3::Zero() : Vec3(box.center());
}

}  // namespace

Geometry isolate_region(const std::vector<RegionTerm>& terms, std::optional<double> voxel_size,
                        const std::stop_token& stop) {
  if (terms.empty()) throw InputError("A region needs at least one term.");
  const Geometry& first = *terms.front().mesh;
  const double size = voxel_size.value_or(voxel_size_of(first));
  std::vector<VolumeTerm> solids;
  solids.reserve(terms.size());
  Eigen::AlignedBox3d box;
  bool are_plain = true;
  for (const RegionTerm& term : terms) {
    solids.push_back({checked_solid(*term.mesh, size, term.offset), term.operation, term.offset});
    box.extend(bounds(solids.back().mesh.vertices));
    are_plain = are_plain && is_plain_solid(*term.mesh, solids.back().mesh);
  }
  const Vec3 origin = middle(box);
  if (!box.isEmpty())
    box = {box.min().array() - kWidestOffset * size, box.max().array() + kWidestOffset * size};
  const Lattice lattice(box, origin, size, first.source);
  Geometry region = to_geometry(are_plain ? combine_offset_solids(solids, lattice, origin, stop)
                                          : combine_volumes(solids, lattice, origin, stop),
                                origin, size, first.source);
  region.axes = first.axes;
  return region;
}

Document volume_file(const Geometry& mesh, std::optional<double> voxel_size,
                     const std::stop_token& stop) {
  const double size = voxel_size.value_or(voxel_size_of(mesh));
  const TriangleMesh solid = checked_solid(mesh, size, 0);
  const Eigen::AlignedBox3d box = bounds(solid.vertices);
  return {mesh.source, Document::Format::kVdb,
          level_set_file(solid, Lattice(box, middle(box), size, mesh.source), middle(box), stop)};
}

Geometry transfer_attributes(const Geometry& from, Geometry to,
                             const std::vector<std::string>& names, std::optional<double> falloff) {
  const double voxel_size = constant_value(from, "voxel_size");
  const double reach = falloff.value_or(voxel_size > 0 ? 2 * voxel_size : HUGE_VAL);
  if (names.empty()) throw InputError("Name at least one attribute to transfer.");
  require_in_range(parameters::TransferAttributes::kFalloff, reach);
  const CleanMesh solid = solid_mesh(from);
  std::vector<SurfacePoint> places(to.point_count());
  Eigen::ArrayXf cover = Eigen::ArrayXf::Zero(to.point_count());
  if (solid.mesh.triangle_count() > 0) {
    const ClosestPointQuery surface(solid.mesh);
    const Eigen::AlignedBox3d box = bounds(solid.mesh.vertices);
    parallel_for(to.point_count(), 1024, [&](int point) {
      if (box.exteriorDistance(to.position(point)) > reach) return;
      places[point] = surface.closest(to.position(point));
      cover[point] = static_cast<float>(fade_out(places[point].distance / std::max(reach, 1e-300)));
    });
  }
  for (const std::string& name : names) {
    const Attribute* attribute = from.find_attribute(name);
    if (attribute == nullptr || !std::holds_alternative<std::vector<float>>(attribute->values)) {
      throw InputError(
          fmt::format("{}: it has no attribute {:?} of floats to transfer.", from.source, name));
    }
    const auto known = point_values(from, name, attribute->width, attribute->domain);
    Eigen::MatrixXf values = Eigen::MatrixXf::Zero(attribute->width, to.point_count());
    parallel_for(to.point_count(), 4096, [&](int point) {
      const SurfacePoint& place = places[point];
      for (int k = 0; k < 3 && cover[point] > 0; ++k) {
        const int index =
            from.value_index(attribute->domain, solid.face_of_triangle[place.triangle],
                             solid.source_corners(k, place.triangle));
        values.col(point) += static_cast<float>(place.weights[k]) * known.col(index);
      }
    });
    paint(to, name, values, cover);
  }
  return to;
}

}  // namespace sinew::implicit
