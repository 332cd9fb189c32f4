#include "core/wig/shell/shell_binding.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/similarity.h"
#include "core/geometry/errors.h"
#include "core/mesh/hole_filling.h"
#include "core/spatial/closest_point.h"

namespace sinew {
namespace {

/// The most vertices of a shell that hair is bound to.
constexpr int kMostShellVertices = 50'000;
/// The most mean value coordinates that are stored: lattice nodes times shell vertices.
constexpr double kMostWeights = 1e8;
/// How far outside its shell hair may lie, as a share of the shell's diagonal.
constexpr double kFarthestOutsideShell = 0.05;
/// About the most strands that are checked for lying in their shell.
constexpr int kMostEnclosureSamples = 500;
/// The finest cell of the lattice, in mean edge lengths of the shell.
constexpr double kBindingCell = 0.8;
/// The factor by which cells grow until the weights are few enough.
constexpr double kBindingCellGrowth = 1.25;

kernels::Cage closed_cage(const CleanMesh& shell, std::string_view name) {
  const TriangleMesh& mesh = shell.mesh;
  if (mesh.vertex_count() > kMostShellVertices) {
    throw InputError(fmt::format("{}: a shell may have {} vertices, but this has {}. Decimate it.",
                                 name, kMostShellVertices, mesh.vertex_count()));
  }
  kernels::Cage cage;
  for (const auto& v : mesh.vertices.colwise()) cage.vertices.push_back({v.x(), v.y(), v.z()});
  const std::vector<int> twins = twin_edges(mesh);
  cage.opposite_edges.resize(mesh.triangle_count());
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const auto corners = mesh.triangles.col(t);
    cage.triangles.push_back({corners[0], corners[1], corners[2]});
    for (int k = 0; k < 3; ++k) {
      const int twin = twins[3 * t + k];
      if (twin < 0) {
        throw InputError(fmt::format(
            "{}: a shell must be one wall, but face {} has an edge with several neighbours. "
            "Delete its inner faces.",
            name, shell.face_of_triangle[t]));
      }
      if (twin < 3 * t + k) continue;
      cage.opposite_edges[t][(k + 2) % 3] = cage.opposite_edges[twin / 3][(twin + 2) % 3] =
          static_cast<int>(cage.edges.size());
      cage.edges.push_back({corners[k], corners[(k + 1) % 3]});
    }
  }
  return cage;
}

/// Coordinates exist outside a shell too, so only hair that is well clear of it is refused.
void require_enclosed(const Geometry& hair, const TriangleMesh& shell, std::string_view name) {
  const ClosestPointQuery surface(shell);
  const double slack = kFarthestOutsideShell * bounds(shell.vertices).diagonal().norm();
  const int stride = hair.element_count() / kMostEnclosureSamples + 1;
  for (int element = 0; element < hair.element_count(); element += stride) {
    for (const int point : hair.element(element)) {
      const double gap = surface.closest(hair.position(point)).distance;
      if (gap <= slack) continue;
      throw InputError(fmt::format(
          "{}: the shell misses the hair {}: point {} of strand {} is {:.3g} outside it. Enlarge "
          "the shell around the hair at rest, or let one be built.",
          name, hair.source, point, element, gap));
    }
  }
}

Geometry with_elements(const Geometry& hair) {
  if (hair.element_count() > 0) return hair;
  throw InputError(fmt::format("{}: it has no strands or cards to bind.", hair.source));
}

}  // namespace

ShellBinding::ShellBinding(const Geometry& hair, const Geometry& shell, const std::stop_token& stop)
    : hair_(with_elements(hair)),
      shell_(shell),
      clean_(repaired_solid(clean(shell), shell.source)),
      lattice_(used_bounds(hair), kBindingCell * mean_edge_length(clean_.mesh)) {
  const kernels::Cage cage = closed_cage(clean_, shell.source);
  require_enclosed(hair, clean_.mesh, shell.source);

  Eigen::Matrix4Xf is_used = Eigen::Matrix4Xf::Zero(4, hair.point_count());
  for (const int point : hair.corners) is_used(0, point) = 1;
  for (int point = 0; point < hair.point_count(); ++point) {
    if (is_used(0, point) == 0) loose_points_.push_back(point);
  }
  for (double cell = kBindingCell * mean_edge_length(clean_.mesh);; cell *= kBindingCellGrowth) {
    lattice_ = Lattice(used_bounds(hair), cell);
    const Lattice::Field use = lattice_.spread(is_used, hair.points);
    used_nodes_.clear();
    for (int node = 0; node < use.cols(); ++node) {
      if (use(0, node) > 0) used_nodes_.push_back(node);
    }
    if (static_cast<double>(used_nodes_.size() * cage.vertices.size()) <= kMostWeights) break;
  }

  Positions nodes(3, used_nodes_.size());
  for (int k = 0; k < nodes.cols(); ++k)
    nodes.col(k) = hair.origin + lattice_.node_position(used_nodes_[k]);
  const int blocks = (clean_.mesh.vertex_count() - 1) / kernels::kWeightAlignment + 1;
  weights_ = Eigen::MatrixXf::Zero(1L * blocks * kernels::kWeightAlignment, nodes.cols());
  parallel_blocks(static_cast<int>(nodes.cols()), 64, [&](int begin, int end) {
    throw_if_stopped(stop);
    kernels::mean_value_weights(cage, nodes.col(begin).data(), end - begin, weights_.rows(),
                                weights_.col(begin).data());
  });
}

Geometry ShellBinding::evaluate(const Geometry& posed_shell) const {
  require_same_topology(shell_, posed_shell);
  if (posed_shell.origin == shell_.origin && posed_shell.points == shell_.points) return hair_;
  const Positions vertices = clean_.gather(posed_shell);
  const Vec3 centre = vertices.rowwise().mean();
  Eigen::MatrixX3f xyz = Eigen::MatrixX3f::Zero(weights_.rows(), 3);
  xyz.topRows(vertices.cols()) = (vertices.colwise() - centre).transpose().cast<float>();

  Lattice::Field nodes = lattice_.zero_field();
  parallel_blocks(static_cast<int>(used_nodes_.size()), 256, [&](int begin, int end) {
    kernels::blend_vertices(weights_.col(begin).data(), weights_.rows(), xyz.data(),
                            &used_nodes_[begin], end - begin, nodes.data());
  });
  Points points = lattice_.interpolate(nodes, hair_.points);
  if (!loose_points_.empty()) {
    const Similarity overall = fit_similarity(clean_.mesh.vertices, vertices);
    for (const int point : loose_points_) {
      points.col(point) = (overall(hair_.position(point)) - centre).cast<float>();
    }
  }
  Geometry result = deformed(hair_, centre, std::move(points));
  result.axes = posed_shell.axes;
  return result;
}

std::size_t ShellBinding::byte_size() const {
  return hair_.byte_size() + 4 * shell_.byte_size() + weights_.size() * sizeof(float);
}

}  // namespace sinew
