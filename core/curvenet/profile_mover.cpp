#include "core/curvenet/profile_mover.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/curvenet/cut_mesh.h"
#include "core/geometry/disjoint_sets.h"
#include "core/geometry/errors.h"
#include "core/geometry/nearest_points.h"
#include "core/geometry/parallel.h"
#include "core/solve/gradient_operator.h"
#include "core/solve/laplacian.h"

namespace sinew {
namespace {

constexpr double kSamplesPerEdge = 5;
constexpr double kFarthestCurve = 0.2;  // Of the surface's diagonal.

void require_near_surface(const Geometry& curvenet, const Surface& surface,
                          std::string_view surface_name) {
  const double size = bounds(surface.mesh().vertices).diagonal().norm();
  for (int curve = 0; curve < curvenet.element_count(); ++curve) {
    const auto points = curvenet.element(curve);
    for (std::size_t k = 0; k < points.size(); k += curvenet.basis == Basis::kBezier ? 3 : 1) {
      const double gap = std::abs(surface.closest(curvenet.position(points[k])).distance);
      if (gap <= kFarthestCurve * size) continue;
      throw InputError(fmt::format(
          "{}: knot {} of curve {} is {:.3g} off the surface {}, which is {:.3g} across. Draw the "
          "curvenet on the surface at rest, in the same units and axes.",
          curvenet.source, points[k], curve, gap, surface_name, size));
    }
  }
}

/// The two linear systems share one matrix. `pulls` takes gradients at the nodes to the second
/// one's right-hand side.
struct System {
  std::vector<Entry<double>> stiffness;
  std::vector<Entry<Vec3>> pulls;
  DisjointSets linked;
  int vertex_count;

  template <class Nodes, class Corners, class Laplacian>
  void add_face(const Nodes& nodes, const Corners& corners, const Laplacian& laplacian) {
    const int count = static_cast<int>(laplacian.rows());
    for (int i = 0; i < count; ++i) {
      if (nodes[i] >= vertex_count) continue;
      const Vec3 pull = (corners.colwise() - corners.col(i)) * laplacian.col(i) / count;
      for (int j = 0; j < count; ++j) {
        stiffness.push_back({nodes[i], nodes[j], laplacian(i, j)});
        pulls.push_back({nodes[i], nodes[j], pull});
        linked.join(nodes[i], nodes[j]);
      }
    }
  }
};

System assemble(const TriangleMesh& mesh, const CutMesh& cut) {
  const int vertex_count = mesh.vertex_count();
  System system{
      {}, {}, DisjointSets(vertex_count + static_cast<int>(cut.curve_nodes.size())), vertex_count};
  system.stiffness.reserve(10L * mesh.triangle_count());
  system.pulls.reserve(10L * mesh.triangle_count());
  for (const int t : cut.whole_triangles) {
    const Mat3 corners = mesh.vertices(Eigen::all, mesh.triangles.col(t));
    const Vec3 w = cotangent_weights(corners.col(0), corners.col(1), corners.col(2));
    if (w.isZero(0)) continue;
    Mat3 laplacian;
    laplacian << w[0] + w[2], -w[0], -w[2], -w[0], w[0] + w[1], -w[1], -w[2], -w[1], w[1] + w[2];
    system.add_face(mesh.triangles.col(t), corners, laplacian);
  }
  for (const std::vector<int>& loop : cut.cut_faces) {
    if (loop.size() < 3 || std::ranges::min(loop) >= vertex_count) continue;
    Positions corners(3, loop.size());
    for (int k = 0; k < corners.cols(); ++k) {
      corners.col(k) = loop[k] < vertex_count
                           ? Vec3(mesh.vertices.col(loop[k]))
                           : cut.curve_nodes[loop[k] - vertex_count].site.position(mesh.vertices);
    }
    system.add_face(loop, corners, polygon_laplacian(corners));
  }
  return system;
}

/// Where a point that rests at `rest` goes, and its gradient, as the mean over its ties. Its gap
/// from the curve turns and scales with the net, which is what lets curves float off the surface.
struct Rider {
  Vec3 rest;
  std::vector<CutMesh::Tie> ties;  // None for a point that is pinned.

  [[nodiscard]] std::pair<Vec3, Mat3> follow(const Positions& rest_samples,
                                             const NetFrames::Pose& pose) const {
    if (ties.empty()) return {rest, Mat3::Identity()};
    Vec3 position = Vec3::Zero();
    Mat3 gradient = Mat3::Zero();
    for (const auto [sample, side] : ties) {
      const int a = static_cast<int>(sample);
      const int b = static_cast<int>(std::ceil(sample));
      const double t = sample - a;
      const Mat3 here = (1 - t) * pose.gradients[a][side] + t * pose.gradients[b][side];
      position += (1 - t) * pose.samples.col(a) + t * pose.samples.col(b) +
                  here * (rest - (1 - t) * rest_samples.col(a) - t * rest_samples.col(b));
      gradient += here;
    }
    return {position / ties.size(), gradient / ties.size()};
  }
};

/// Finds the sample of the net that a loose point or piece follows.
class NearestSample {
 public:
  explicit NearestSample(const Positions& samples)
      : origin_(samples.col(0)), tree_((samples.colwise() - origin_).cast<float>()) {}

  [[nodiscard]] std::vector<CutMesh::Tie> ties(const Vec3& position) const {
    const double sample = tree_.nearest((position - origin_).cast<float>()).index;
    return {{sample, kLeft}, {sample, kRight}};
  }

 private:
  Vec3 origin_;
  NearestPoints<3> tree_;
};

}  // namespace

struct ProfileMover::Tables {
  Geometry surface;
  Curvenet net;
  NetFrames frames;
  std::vector<int> node_of_point;
  std::vector<std::pair<int, Rider>> held;  // Each node that follows the net directly.
  int node_count = 0;
  GradientOperator pulls;
  SparseSolver solver;
};

ProfileMover ProfileMover::bind(const Geometry& surface, const Geometry& curvenet,
                                const std::vector<int>& pinned, const std::stop_token& stop) {
  CleanMesh cleaned = clean(surface);
  const Surface rest(std::move(cleaned.mesh));
  const TriangleMesh& mesh = rest.mesh();
  const Curvenet net(curvenet);
  require_near_surface(curvenet, rest, surface.source);
  const auto tables = std::make_shared<Tables>(
      Tables{surface, net, NetFrames(net, curvenet, rest, mean_edge_length(mesh) / kSamplesPerEdge),
             std::move(cleaned.vertex_of_point)});
  throw_if_stopped(stop);
  const CutMesh cut = cut_mesh(rest, tables->frames);
  throw_if_stopped(stop);
  System system = assemble(mesh, cut);

  int node_count = mesh.vertex_count();
  std::vector<bool> is_driven(node_count + cut.curve_nodes.size());
  std::map<int, std::vector<CutMesh::Tie>> ties_of_vertex;
  for (const CutMesh::CurveNode& node : cut.curve_nodes) {
    is_driven[system.linked.find(node_count)] = true;
    tables->held.push_back({node_count++, {node.site.position(mesh.vertices), node.ties}});
    if (node.site.size() > 1) continue;
    std::ranges::copy(node.ties, std::back_inserter(ties_of_vertex[node.site.vertices[0]]));
  }
  for (const int point : pinned) {
    const int vertex = tables->node_of_point[point];
    if (vertex < 0) continue;
    ties_of_vertex[vertex] = {};
    is_driven[system.linked.find(vertex)] = true;
  }
  // A vertex on a curve shows the mean of its sides. A loose piece follows one sample as a whole.
  const NearestSample nearest(tables->frames.rest_samples());
  for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const int piece = system.linked.find(vertex);
    if (const auto on_curve = ties_of_vertex.find(vertex); on_curve != ties_of_vertex.end()) {
      tables->held.push_back({vertex, {mesh.vertices.col(vertex), on_curve->second}});
    } else if (!is_driven[piece]) {
      tables->held.push_back(
          {vertex, {mesh.vertices.col(vertex), nearest.ties(mesh.vertices.col(piece))}});
    }
  }
  for (int point = 0; point < surface.point_count(); ++point) {
    if (tables->node_of_point[point] >= 0) continue;
    tables->node_of_point[point] = node_count;
    const Vec3 position = surface.position(point);
    tables->held.push_back({node_count++, {position, nearest.ties(position)}});
  }

  std::vector<bool> is_held(node_count);
  for (const auto& [node, rider] : tables->held) is_held[node] = true;
  tables->node_count = node_count;
  tables->pulls = GradientOperator(node_count, system.pulls);
  throw_if_stopped(stop);
  tables->solver = SparseSolver(system.stiffness, is_held);
  return ProfileMover(tables);
}

Geometry ProfileMover::evaluate(const Geometry& posed_curvenet) const {
  const Tables& tables = *tables_;
  tables.net.require_pose(posed_curvenet);
  const NetFrames::Pose pose = tables.frames.evaluate(tables.net.controls(posed_curvenet));
  const Vec3 origin = posed_curvenet.origin;
  const int held_count = static_cast<int>(tables.held.size());

  MatrixField gradients = MatrixField::Zero(12, tables.node_count);
  Positions held_positions(3, held_count);
  parallel_for(held_count, 1024, [&](int k) {
    const auto& [node, rider] = tables.held[k];
    const auto [position, gradient] = rider.follow(tables.frames.rest_samples(), pose);
    held_positions.col(k) = position - origin;
    matrix_at(gradients, node) = gradient;
  });
  tables.solver.solve(gradients);

  VectorField positions;
  tables.pulls.apply(gradients, positions);
  for (int k = 0; k < held_count; ++k) {
    positions.col(tables.held[k].first) << held_positions.col(k), 0;
  }
  tables.solver.solve(positions);

  Points points(3, tables.surface.point_count());
  for (int point = 0; point < points.cols(); ++point) {
    points.col(point) = positions.col(tables.node_of_point[point]).head<3>().cast<float>();
  }
  Geometry result = deformed(tables.surface, origin, std::move(points));
  result.axes = posed_curvenet.axes;
  return result;
}

std::size_t ProfileMover::byte_size() const {
  return tables_->surface.byte_size() + tables_->pulls.byte_size() + tables_->solver.byte_size() +
         tables_->held.size() * 2 * sizeof(Rider);
}

}  // namespace sinew
