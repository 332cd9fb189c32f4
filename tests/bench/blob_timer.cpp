#include "core/geometry/point_values.h"
#include "core/implicit/meshing/mesher.h"
#include "core/implicit/shapes/shapes.h"
#include "tests/bench/timings.h"
#include "tests/support/solids.h"

namespace sinew {
namespace {

constexpr double kBlobFrame = 1.0 / 24;
constexpr double kBlobBlend = 0.07;  // Joins the blobs as much as Blender's metaballs do.

/// The blobs' field from its formula, a share of the way back to the pose `before`.
double blob_distance(const std::vector<implicit::Shape>& now,
                     const std::vector<implicit::Shape>& before, double share, const Vec3& place) {
  double all = HUGE_VAL;
  for (std::size_t k = 0; k < now.size(); ++k) {
    const Vec3 centre = now[k].translate + share * (before[k].translate - now[k].translate);
    const double own = (place - centre).norm() - std::get<implicit::Sphere>(now[k].form).radius;
    const double overlap = std::max(1 - std::abs(all - own) / kBlobBlend, 0.0);
    all = std::min(all, own) - kBlobBlend * overlap * overlap * overlap / 6;
  }
  return all;
}

/// The mesh is closed, and its vertices lie on the surface and keep up with it.
void require_blob_surface(const Geometry& mesh, const std::vector<implicit::Shape>& now,
                          const std::vector<implicit::Shape>& before, double voxel_size) {
  const std::vector<int> twins = twin_edges(test::fan_triangles(mesh));
  require(std::ranges::min(twins) >= 0 && test::volume_of(mesh) > 0, "it is not closed");
  const auto velocities = point_values(mesh, "velocity", 3);
  require(
      velocities.size() > 0 && velocities.allFinite() && point_values(mesh, "normal", 3).size() > 0,
      "it lacks velocities or normals");
  constexpr double kShare = 1e-4;
  std::vector<double> misses;
  std::vector<double> lags;
  std::vector<double> speeds;
  for (int v = 0; v < mesh.point_count(); v += 31) {
    const Vec3 step = velocities.col(v).cast<double>() * kBlobFrame;
    const double miss = blob_distance(now, before, 0, mesh.position(v));
    const double earlier = blob_distance(now, before, kShare, mesh.position(v) - kShare * step);
    misses.push_back(std::abs(miss));
    lags.push_back(std::abs(earlier - miss) / kShare);
    speeds.push_back(step.norm());
  }
  // Where the surface bends sharply, vertices leave it so that their faces fit it better.
  require(percentile(misses, 0.9) < 0.01 * voxel_size && percentile(misses, 1) < 0.5 * voxel_size,
          "its vertices are off the surface");
  require(percentile(lags, 0.95) < 0.01 * percentile(speeds, 0.5),
          "its velocities do not follow the surface");
}

}  // namespace

/// Of the rig's whole work: the field, the mesh, its normals and its velocities.
void time_blobs(const fs::path& folder, Timings& timings) {
  const auto settings = read_settings(folder).fields();
  const auto& radii = settings.at("radii").list_value().values();
  const double voxel_size = settings.at("voxel_size").number_value();
  const auto shapes_at = [&](const Geometry& centres) {
    std::vector<implicit::Shape> shapes(radii.size());
    for (int k = 0; k < radii.size(); ++k) {
      shapes[k] = {std::to_string(k), implicit::Sphere{radii[k].number_value()},
                   centres.position(k)};
      shapes[k].blend = kBlobBlend;
    }
    return shapes;
  };
  std::vector<implicit::Shape> before = shapes_at(read(folder / "centres.obj"));
  int last_count = 0;
  for (const Geometry& pose : read_poses(folder, "centres")) {
    const std::vector<implicit::Shape> shapes = shapes_at(pose);
    Report report;
    const Geometry mesh = timings.pose([&] {
      return mesh_field(implicit::shape_field(shapes, before, -kBlobFrame, "blobs"),
                        {.voxel_size = voxel_size}, report);
    });
    require(report.warnings.empty() && mesh.point_count() != last_count, "it is empty or still");
    require_blob_surface(mesh, shapes, before, voxel_size);
    last_count = timings.vertices = mesh.point_count();
    timings.least_bytes = mesh.byte_size();
    before = shapes;
  }
}

}  // namespace sinew
