#include "core/implicit/volume/volumes.h"

#include <fmt/format.h>
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/ChangeBackground.h>
#include <openvdb/tools/Composite.h>
#include <openvdb/tools/MeshToVolume.h>
#include <openvdb/tools/VolumeToMesh.h>

#include <sstream>

#include "core/base/supervisor.h"
#include "core/geometry/errors.h"

namespace sinew::implicit {
namespace {

using Grid = openvdb::FloatGrid;

constexpr float kHalfWidth = 3;
/// An edge that the surface crosses ends within a voxel of it, and a wider band costs far more.
constexpr float kMeshingReach = 1.2F;

class Interrupter : public openvdb::util::NullInterrupter {
 public:
  explicit Interrupter(std::stop_token stop) : stop_(std::move(stop)) {}
  bool wasInterrupted(int /*percent*/) override { return stop_.stop_requested(); }

 private:
  std::stop_token stop_;
};

/// At the peak of making its level set, and meshing or storing that. Measured on balls.
double level_set_bytes(const TriangleMesh& mesh, const Lattice& lattice, double offset) {
  constexpr double kBytesPerVoxelOfArea = 290;  // 227, and room for how threads overlap.
  constexpr double kBytesPerTriangle = 24;
  constexpr double kUsualBand = 14;  // In voxels, once filled out to whole blocks.
  const double voxels = vertex_areas(mesh).sum() / (lattice.voxel_size * lattice.voxel_size);
  return kBytesPerVoxelOfArea * voxels * (1 + 2 * std::abs(offset) / kUsualBand) +
         kBytesPerTriangle * mesh.triangle_count();
}

/// The grid's indices are the lattice's.
QuadMesh mesh_of(Grid& grid, const Lattice& lattice) {
  // A level set's quads would come out wound the other way.
  grid.clearGridClass();
  std::vector<openvdb::Vec3s> points;
  std::vector<openvdb::Vec4I> quads;
  openvdb::tools::volumeToMesh(grid, points, quads);
  QuadMesh mesh{Points(3, points.size()), Eigen::Matrix4Xi(4, quads.size())};
  for (int v = 0; v < mesh.points.cols(); ++v) {
    for (int axis = 0; axis < 3; ++axis)
      mesh.points(axis, v) = lattice.position(axis, points[v][axis]);
  }
  for (int q = 0; q < mesh.quads.cols(); ++q)
    mesh.quads.col(q) = Eigen::Vector4<unsigned>(quads[q].asPointer()).cast<int>();
  return mesh;
}

/// In the lattice's indices. The surface moves out by `offset`, and distances are true for
/// `reach` to either side of it.
Grid::Ptr level_set(const TriangleMesh& mesh, const Lattice& lattice, const Vec3& origin,
                    float offset, float reach, const std::stop_token& stop) {
  if (mesh.triangle_count() == 0) return openvdb::createLevelSet<Grid>(1, kHalfWidth);
  std::vector<openvdb::Vec3s> points(mesh.vertex_count());
  for (int v = 0; v < mesh.vertex_count(); ++v) {
    const Vec3 index = (mesh.vertices.col(v) - origin - lattice.first) / lattice.voxel_size;
    points[v] = openvdb::Vec3d(index.data());
  }
  std::vector<openvdb::Vec3I> triangles(mesh.triangle_count());
  for (int t = 0; t < mesh.triangle_count(); ++t)
    triangles[t] = openvdb::Vec3i(mesh.triangles.col(t).data());
  Interrupter interrupter(stop);
  Grid::Ptr grid = openvdb::tools::meshToSignedDistanceField<Grid>(
      interrupter.interrupter(), *openvdb::math::Transform::createLinearTransform(1), points,
      triangles, {}, std::max(reach + offset, kMeshingReach),
      std::max(reach - offset, kMeshingReach));
  throw_if_stopped(stop);
  if (offset == 0 && reach == kHalfWidth) return grid;
  for (auto voxel = grid->beginValueOn(); voxel; ++voxel)
    voxel.setValue(std::clamp(*voxel - offset, -kHalfWidth, kHalfWidth));
  openvdb::tools::changeLevelSetBackground(grid->tree(), kHalfWidth);
  return grid;
}

}  // namespace

QuadMesh combine_volumes(const std::vector<VolumeTerm>& terms, const Lattice& lattice,
                         const Vec3& origin, const std::stop_token& stop) {
  double bytes = 0;
  for (const VolumeTerm& term : terms) bytes += level_set_bytes(term.mesh, lattice, term.offset);
  const MemoryReservation reservation(
      bytes, fmt::format("a region with voxels of {:g}", lattice.voxel_size));
  const Grid::Ptr all = openvdb::createLevelSet<Grid>(1, kHalfWidth);
  for (const VolumeTerm& term : terms) {
    const Grid::Ptr next =
        level_set(term.mesh, lattice, origin, static_cast<float>(term.offset), kMeshingReach, stop);
    if (term.operation == Operation::kUnion || &term == &terms.front()) {
      openvdb::tools::csgUnion(*all, *next);
    } else if (term.operation == Operation::kSubtract) {
      openvdb::tools::csgDifference(*all, *next);
    } else {
      openvdb::tools::csgIntersection(*all, *next);
    }
  }
  return mesh_of(*all, lattice);
}

std::string level_set_file(const TriangleMesh& mesh, const Lattice& lattice, const Vec3& origin,
                           const std::stop_token& stop) {
  const MemoryReservation reservation(
      level_set_bytes(mesh, lattice, 0),
      fmt::format("a volume with voxels of {:g}", lattice.voxel_size));
  openvdb::initialize();
  const Grid::Ptr grid = level_set(mesh, lattice, origin, 0, kHalfWidth, stop);
  const auto size = static_cast<float>(lattice.voxel_size);
  for (auto voxel = grid->beginValueOn(); voxel; ++voxel) voxel.setValue(*voxel * size);
  openvdb::tools::changeLevelSetBackground(grid->tree(), kHalfWidth * size);
  grid->transform().postScale(lattice.voxel_size);
  grid->transform().postTranslate(openvdb::Vec3d(Vec3(origin + lattice.first).data()));
  grid->setName("surface");

  std::ostringstream out(std::ios::binary);
  openvdb::io::Stream stream(out);
  stream.write(openvdb::GridCPtrVec{grid});
  // OpenVDB stamps each file with a random identifier. One made from the content serves as well.
  std::string bytes = std::move(out).str();
  const std::string stamp = stream.getUniqueTag();
  const std::size_t place = bytes.find(stamp);
  const std::size_t hash =
      std::hash<std::string_view>()(std::string_view(bytes).substr(place + stamp.size()));
  return bytes.replace(place, stamp.size(),
                       fmt::format("{:08x}-0000-4000-8000-{:012x}", hash >> 32, hash & 0xffffffff));
}

}  // namespace sinew::implicit
