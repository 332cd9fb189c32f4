#include "core/implicit/mesher.h"
#include "core/implicit/shapes.h"
#include "tests/bench/timings.h"

namespace sinew {

constexpr double kBlobBlend = 0.07;  // Joins the blobs as much as Blender's metaballs do.

/// Of the rig's whole work: the field, the mesh, its normals and its velocities.
void time_blobs(const fs::path& folder, Timings& timings) {
  const auto settings = read_settings(folder).fields();
  const auto& radii = settings.at("radii").list_value().values();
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
      return mesh_field(implicit::shape_field(shapes, before, -1.0 / 24, "blobs"),
                        {.voxel_size = settings.at("voxel_size").number_value()}, report);
    });
    require(report.warnings.empty() && mesh.point_count() != last_count, "it is empty or still");
    last_count = timings.vertices = mesh.point_count();
    before = shapes;
  }
}

}  // namespace sinew
