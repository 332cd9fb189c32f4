#include "core/wig/shell/shell_builder.h"

#include <fmt/format.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/LevelSetFilter.h>
#include <openvdb/tools/Morphology.h>
#include <openvdb/tools/VolumeToMesh.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/supervisor.h"
#include "core/geometry/errors.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/nearest_points.h"

// Lengths here are in voxels, unless they are named otherwise.
namespace sinew {
namespace {

/// The radius of the ball about each sample of hair, in voxels.
constexpr double kSampleRadius = 1.3;
/// The radius of the morphological closing that fills gaps between balls, in voxels.
constexpr double kClosingRadius = 1.0;
/// The most radii that are tried for a closed shell that holds all the hair.
constexpr int kMostAttempts = 8;
/// A trial shell counts as having at least this many vertices, which bounds the number of voxels.
constexpr int kFewestTrialVertices = 50;
/// What each further attempt adds to the radius, in voxels.
constexpr double kRadiusStep = 0.2;
/// How deep in the shell a sample must lie, in voxels: the diagonal of its half-voxel cube.
constexpr double kLeastSampleDepth = 0.87;
/// The finest resolution, in voxels per scalp size.
constexpr int kMostVoxelsPerScalp = 24;
/// The resolution of the trial shell, in voxels along the diagonal of the hair's box.
constexpr int kTrialVoxels = 24;
/// The side of an OpenVDB leaf node, in voxels.
constexpr int kLeafSide = 8;
/// How far from the coordinate planes the samples are moved, in leaves.
constexpr int kOctantMargin = 2;
/// The steps that restore the level set to a signed distance after each filter.
constexpr int kRenormalisations = 2;

/// Keeps the first point to come in each cube of half a voxel.
class SampleSet {
 public:
  /// `sizes` is of a box about the origin, which holds all that will come.
  explicit SampleSet(const Vec3& sizes)
      : half_(sizes.array().cast<int>() + 2), is_taken_((2 * half_.cast<std::size_t>()).prod()) {}

  void add(double x, double y, double z) {
    const auto along = [&](double place, int axis) -> std::size_t {
      return std::clamp(static_cast<int>(2 * place + half_[axis]), 0, 2 * half_[axis] - 1);
    };
    auto is_taken =
        is_taken_[(along(x, 0) * 2 * half_[1] + along(y, 1)) * 2 * half_[2] + along(z, 2)];
    if (is_taken) return;
    is_taken = true;
    samples_.emplace_back(x, y, z);
  }

  void add_line(const Vec3& from, const Vec3& to) {
    const int steps = static_cast<int>(2 * (to - from).norm()) + 1;
    const Vec3 stride = (to - from) / steps;
    for (int k = 1; k <= steps; ++k)
      add(from.x() + k * stride.x(), from.y() + k * stride.y(), from.z() + k * stride.z());
  }

  [[nodiscard]] const std::vector<Vec3>& samples() const { return samples_; }

 private:
  Eigen::Array3i half_;
  std::vector<bool> is_taken_;
  std::vector<Vec3> samples_;
};

/// Points along every strand and across every card, about the centre of their `box`.
Points hair_samples(const Geometry& hair, const Eigen::AlignedBox3d& box, double voxel) {
  constexpr int kParts = 8;  // Fixed, so that the samples are the same for any thread count.
  const int part_size = hair.element_count() / kParts + 1;
  const Vec3 shift = hair.origin - box.center();
  const double inverse_voxel = 1 / voxel;
  std::vector<SampleSet> parts(kParts, SampleSet(box.sizes() / voxel));
  parallel_for(hair.element_count(), part_size, [&](int element) {
    SampleSet& part = parts[element / part_size];
    const auto points = hair.element(element);
    const auto at = [&](std::size_t k) -> Vec3 {
      return (hair.points.col(points[k]).cast<double>() + shift) * inverse_voxel;
    };
    for (std::size_t k = 0; k < points.size(); ++k) {
      part.add_line(at(k == 0 ? 0 : k - 1), at(k));
      if (hair.kind != Kind::kMesh || k < 2) continue;
      const int spokes = static_cast<int>(2 * (at(k) - at(k - 1)).norm()) + 1;
      for (int s = 1; s <= spokes; ++s)
        part.add_line(at(0), at(k - 1) + (at(k) - at(k - 1)) * s / spokes);
    }
  });
  SampleSet& all = parts.front();
  for (int part = 1; part < kParts; ++part) {
    for (const Vec3& sample : parts[part].samples()) all.add(sample.x(), sample.y(), sample.z());
  }
  return Positions::Map(all.samples().front().data(), 3, std::ssize(all.samples())).cast<float>();
}

/// Whole leaves that move the samples well into the positive octant. About the origin, OpenVDB
/// would spend most of its time on clearing and scanning eight of its largest nodes.
Eigen::Vector3f octant_shift(const Points& samples) {
  return kLeafSide * (kOctantMargin - (samples.rowwise().minCoeff() / kLeafSide).array().floor());
}

/// The union of balls about the samples, with gaps closed and creases rounded.
openvdb::FloatGrid::Ptr level_set(const Points& samples, double radius) {
  constexpr int kHalfWidth = 3;  // Of the narrow band, in voxels.
  auto grid = openvdb::createLevelSet<openvdb::FloatGrid>(1, kHalfWidth);
  const auto grown = static_cast<float>(radius + kClosingRadius);
  const int reach = static_cast<int>(std::ceil(grown)) + kHalfWidth;
  for (const auto& sample : samples.colwise()) {
    const auto voxel = openvdb::Coord::round(openvdb::Vec3f(sample.data()));
    grid->tree().touchLeaf(voxel)->setValueOn(voxel);
  }
  openvdb::tools::dilateActiveValues(grid->tree(), reach, openvdb::tools::NN_FACE_EDGE_VERTEX,
                                     openvdb::tools::EXPAND_TILES);
  const NearestPoints<3> nearest(samples);
  openvdb::tree::LeafManager(grid->tree()).foreach ([&](auto& leaf, std::size_t /*index*/) {
    for (auto voxel = leaf.beginValueOn(); voxel; ++voxel) {
      const Eigen::Vector3f position(voxel.getCoord().asVec3s().asPointer());
      voxel.setValue(std::min<float>(nearest.nearest(position).distance - grown, kHalfWidth));
    }
  });
  openvdb::tools::LevelSetFilter filter(*grid);
  filter.setSpatialScheme(openvdb::math::FIRST_BIAS);
  filter.setNormCount(kRenormalisations);
  filter.normalize();
  filter.offset(kClosingRadius);
  filter.laplacian();
  return grid;
}

/// The outer walls of the level set. Its cavities are left out, which fills them.
TriangleMesh outer_walls(const openvdb::FloatGrid& grid) {
  std::vector<openvdb::Vec3s> points;
  std::vector<openvdb::Vec4I> quads;
  openvdb::tools::volumeToMesh(grid, points, quads);
  TriangleMesh mesh{Positions(3, points.size()), Eigen::Matrix3Xi(3, 2 * quads.size())};
  for (int v = 0; v < mesh.vertex_count(); ++v) {
    mesh.vertices.col(v) << points[v].x(), points[v].y(), points[v].z();
  }
  for (Eigen::Index q = 0; q < std::ssize(quads); ++q) {
    const openvdb::Vec4I& quad = quads[q];
    const int first = (points[quad[0]] - points[quad[2]]).lengthSqr() <
                              (points[quad[1]] - points[quad[3]]).lengthSqr()
                          ? 0
                          : 1;
    // OpenVDB winds its quads clockwise.
    const auto at = [&](int k) { return static_cast<int>(quad[(first + k) % 4]); };
    mesh.triangles.col(2 * q) << at(0), at(2), at(1);
    mesh.triangles.col(2 * q + 1) << at(0), at(3), at(2);
  }

  const auto [piece_of, piece_count] = vertex_pieces(mesh);
  std::vector<double> volumes(piece_count);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    volumes[piece_of[mesh.triangles(0, t)]] += mesh.vector_area(t).dot(mesh.centre(t));
  }
  std::vector<int> outer;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (volumes[piece_of[mesh.triangles(0, t)]] > 0) outer.push_back(t);
  }
  return submesh(mesh, outer);
}

TriangleMesh shell_around(const Points& samples, double radius) {
  constexpr double kShellBytes = 8e6;  // Its voxels are as many as a shell's few vertices allow.
  const MemoryReservation reservation(kShellBytes, "a shell");
  const Eigen::Vector3f shift = octant_shift(samples);
  TriangleMesh shell = outer_walls(*level_set(samples.colwise() + shift, radius));
  shell.vertices.colwise() -= shift.cast<double>();
  return shell;
}

bool is_sound(const TriangleMesh& shell, const Points& samples) {
  if (shell.triangle_count() == 0 || std::ranges::min(twin_edges(shell)) < 0) return false;
  const ClosestPointQuery surface(shell);
  std::atomic<bool> holds_all = true;
  parallel_for(static_cast<int>(samples.cols()), 512, [&](int k) {
    // A sample stands for the hair within its own cube.
    if (surface.closest(samples.col(k).cast<double>()).distance >= -kLeastSampleDepth)
      holds_all = false;
  });
  return holds_all;
}

}  // namespace

Geometry build_shell(const Geometry& hair, double scalp_size, const ShellOptions& options,
                     const std::stop_token& stop) {
  require_in_range(parameters::BuildShell::kVertexCount, options.vertices);
  Eigen::AlignedBox3d box;
  for (const int point : hair.corners) box.extend(hair.position(point));
  if (box.isEmpty()) {
    throw InputError(
        fmt::format("{}: it has no strands or cards to build a shell around.", hair.source));
  }
  openvdb::initialize();

  const double finest = scalp_size / kMostVoxelsPerScalp;
  // The area of a trial shell tells which voxel size meets the budget.
  double voxel = std::max(finest, box.diagonal().norm() / kTrialVoxels);
  const int trial =
      std::max(kFewestTrialVertices,
               shell_around(hair_samples(hair, box, voxel), kSampleRadius).vertex_count());
  voxel = std::max(finest, voxel * std::sqrt(static_cast<double>(trial) / options.vertices));

  const Points samples = hair_samples(hair, box, voxel);
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    throw_if_stopped(stop);
    TriangleMesh shell = shell_around(samples, kSampleRadius + kRadiusStep * attempt);
    if (!is_sound(shell, samples)) continue;
    shell.vertices = (voxel * shell.vertices).colwise() + box.center();
    return to_geometry(shell, "the shell of " + hair.source, hair.axes);
  }
  throw SolveError(
      fmt::format("{}: no closed shell was found around it. Supply one.", hair.source));
}

}  // namespace sinew
