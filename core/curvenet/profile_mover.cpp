#include "core/curvenet/profile_mover.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/disjoint_sets.h"
#include "core/base/run_together.h"
#include "core/curvenet/cut_mesh.h"
#include "core/geometry/errors.h"
#include "core/solve/gradient_operator.h"
#include "core/solve/laplacian.h"
#include "core/spatial/nearest_points.h"

namespace sinew {

/// How a point follows one side of one sample. Its gap from the curve turns and scales with the
/// net, which is what lets curves float off the surface.
struct CurveWeight {
  int side;  // 2 * sample + Side.
  double weight;
  Vec3 gap;
};

/// A column that follows the net directly. One with no influences is pinned at `rest`.
struct ConstrainedColumn {
  int column;
  Vec3 rest;
  std::vector<CurveWeight> influences;
};

namespace {

constexpr double kSamplesPerEdge = 5;
constexpr int kColumnsPerBlock = 4096;
constexpr double kFarthestCurve = 0.2;  // Of the surface's diagonal.

void require_near_surface(const Geometry& curvenet, const ClosestPointQuery& surface,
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

/// The point that rests at `rest` takes the mean over its ties.
std::vector<CurveWeight> influences_of(const Vec3& rest, const std::vector<CutMesh::Tie>& ties,
                                       const Positions& samples) {
  std::vector<CurveWeight> influences;
  const double share = 1.0 / static_cast<double>(ties.size());
  for (const auto [sample, side] : ties) {
    const int before = static_cast<int>(sample);
    const int after = static_cast<int>(std::ceil(sample));
    const double t = sample - before;
    const Vec3 gap = rest - (1 - t) * samples.col(before) - t * samples.col(after);
    influences.push_back({2 * before + side, share * (1 - t), gap});
    if (after != before) influences.push_back({2 * after + side, share * t, gap});
  }
  return influences;
}

/// The two linear systems share one matrix. `divergence` takes gradients to the second one's
/// right-hand side. Their columns are the vertices, and then the sides of the samples: a curve's
/// node is linear in those, so it is substituted away here and costs a pose nothing.
struct System {
  int vertex_count;
  std::vector<std::vector<CurveWeight>> curve_nodes;
  DisjointSets linked;  // Of the cut mesh's nodes.
  std::vector<Entry<double>> stiffness;
  std::vector<Entry<Vec3>> divergence;

  template <class Nodes, class Corners, class Laplacian>
  void add_face(const Nodes& nodes, const Corners& corners, const Laplacian& laplacian) {
    const int count = static_cast<int>(laplacian.rows());
    for (int i = 0; i < count; ++i) {
      if (i > 0) linked.join(nodes[0], nodes[i]);
      if (nodes[i] >= vertex_count) continue;
      Vec3 coefficient = Vec3::Zero();
      for (int j = 0; j < count; ++j)
        coefficient += laplacian(j, i) / count * (corners.col(j) - corners.col(i));
      for (int j = 0; j < count; ++j) {
        add_entry(nodes[i], nodes[j], laplacian(i, j), coefficient);
      }
    }
  }

  void add_entry(int vertex, int node, double weight, const Vec3& coefficient) {
    if (node < vertex_count) {
      stiffness.push_back({vertex, node, weight});
      divergence.push_back({vertex, node, coefficient});
      return;
    }
    for (const CurveWeight& influence : curve_nodes[node - vertex_count]) {
      const int column = vertex_count + influence.side;
      stiffness.push_back({vertex, column, influence.weight * weight});
      divergence.push_back(
          {vertex, column, influence.weight * (coefficient - weight * influence.gap)});
    }
  }
};

System assemble(const TriangleMesh& mesh, const CutMesh& cut, const Positions& samples) {
  const int vertex_count = mesh.vertex_count();
  System system{
      vertex_count, {}, DisjointSets(vertex_count + static_cast<int>(cut.curve_nodes.size()))};
  system.curve_nodes.reserve(cut.curve_nodes.size());
  for (const CutMesh::CurveNode& node : cut.curve_nodes)
    system.curve_nodes.push_back(
        influences_of(node.site.position(mesh.vertices), node.ties, samples));
  system.stiffness.reserve(10L * mesh.triangle_count());
  system.divergence.reserve(10L * mesh.triangle_count());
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
  std::vector<int> column_of_point;
  int vertex_count = 0;
  int column_count = 0;
  std::vector<ConstrainedColumn> constraints;
  GradientOperator divergence;
  SparseSolver solver;
};

ProfileMover ProfileMover::bind(const Geometry& surface, const Geometry& curvenet,
                                const std::vector<int>& pinned, const std::stop_token& stop) {
  CleanMesh cleaned = clean(surface);
  const ClosestPointQuery rest(std::move(cleaned.mesh));
  const TriangleMesh& mesh = rest.mesh();
  const Curvenet net(curvenet);
  require_near_surface(curvenet, rest, surface.source);
  const auto tables = std::make_shared<Tables>(
      Tables{surface, net, NetFrames(net, curvenet, rest, mean_edge_length(mesh) / kSamplesPerEdge),
             std::move(cleaned.vertex_of_point), mesh.vertex_count()});
  const Positions& samples = tables->frames.rest_samples();
  throw_if_stopped(stop);
  const CutMesh cut = cut_mesh(rest, tables->frames);
  throw_if_stopped(stop);
  System system = assemble(mesh, cut, samples);

  std::vector<bool> is_driven(mesh.vertex_count() + cut.curve_nodes.size());
  std::map<int, std::vector<CutMesh::Tie>> ties_of_vertex;
  for (int index = mesh.vertex_count(); const CutMesh::CurveNode& node : cut.curve_nodes) {
    is_driven[system.linked.find(index++)] = true;
    if (node.site.size() > 1) continue;
    std::ranges::copy(node.ties, std::back_inserter(ties_of_vertex[node.site.vertices[0]]));
  }
  for (const int point : pinned) {
    const int vertex = tables->column_of_point[point];
    if (vertex < 0) continue;
    ties_of_vertex[vertex] = {};
    is_driven[system.linked.find(vertex)] = true;
  }
  const auto add_constraint = [&](int column, const Vec3& place,
                                  const std::vector<CutMesh::Tie>& ties) {
    tables->constraints.push_back({column, place, influences_of(place, ties, samples)});
  };
  // A vertex on a curve shows the mean of its sides. A loose piece follows one sample as a whole.
  const NearestSample nearest(samples);
  for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const int piece = system.linked.find(vertex);
    if (const auto on_curve = ties_of_vertex.find(vertex); on_curve != ties_of_vertex.end()) {
      add_constraint(vertex, mesh.vertices.col(vertex), on_curve->second);
    } else if (!is_driven[piece]) {
      add_constraint(vertex, mesh.vertices.col(vertex), nearest.ties(mesh.vertices.col(piece)));
    }
  }
  tables->column_count = mesh.vertex_count() + 2 * static_cast<int>(samples.cols());
  for (int point = 0; point < surface.point_count(); ++point) {
    int& column = tables->column_of_point[point];
    if (column >= 0) continue;
    column = tables->column_count++;
    add_constraint(column, surface.position(point), nearest.ties(surface.position(point)));
  }

  std::vector<bool> is_held(mesh.vertex_count());
  is_held.resize(tables->column_count, true);
  for (const ConstrainedColumn& constraint : tables->constraints) is_held[constraint.column] = true;
  throw_if_stopped(stop);
  run_together(
      [&] { tables->solver = SparseSolver(system.stiffness, is_held); },
      [&] { tables->divergence = GradientOperator(tables->column_count, system.divergence); });
  return ProfileMover(tables);
}

Geometry ProfileMover::evaluate(const Geometry& posed_curvenet) const {
  const Tables& tables = *tables_;
  tables.net.require_pose(posed_curvenet);
  const Vec3 origin = posed_curvenet.origin;
  const int first_side = tables.vertex_count;
  const int side_count = 2 * static_cast<int>(tables.frames.rest_samples().cols());
  const int constraint_count = static_cast<int>(tables.constraints.size());

  AlignedField<MatrixField> gradient_field(tables.column_count);
  Eigen::Map<MatrixField> gradients = gradient_field.columns();
  parallel_blocks(first_side, kColumnsPerBlock,
                  [&](int begin, int end) { gradients.middleCols(begin, end - begin).setZero(); });
  const Positions samples = tables.frames.evaluate(tables.net.controls(posed_curvenet),
                                                   gradients.middleCols(first_side, side_count));
  parallel_for(constraint_count, kColumnsPerBlock, [&](int k) {
    const ConstrainedColumn& constraint = tables.constraints[k];
    auto gradient = gradients.col(constraint.column);
    gradient.setZero();
    if (constraint.influences.empty())
      gradient = Eigen::Matrix<double, 4, 3>::Identity().reshaped();
    for (const CurveWeight& influence : constraint.influences)
      gradient += influence.weight * gradients.col(first_side + influence.side);
  });
  tables.solver.solve(gradients);

  AlignedField<VectorField> position_field(tables.column_count);
  Eigen::Map<VectorField> positions = position_field.columns();
  tables.divergence.apply(gradients.data(), positions);
  for (int side = 0; side < side_count; ++side)
    positions.col(first_side + side).head<3>() = samples.col(side / 2) - origin;
  parallel_for(constraint_count, kColumnsPerBlock, [&](int k) {
    const ConstrainedColumn& constraint = tables.constraints[k];
    Vec3 position = constraint.influences.empty() ? Vec3(constraint.rest - origin) : Vec3::Zero();
    for (const auto& [side, weight, gap] : constraint.influences) {
      position +=
          weight *
          (positions.col(first_side + side).head<3>() +
           Eigen::Matrix<double, 4, 3>::Map(&gradients(0, first_side + side)).topRows<3>() * gap);
    }
    positions.col(constraint.column) << position, 0;
  });
  tables.solver.solve(positions);

  Points points(3, tables.surface.point_count());
  parallel_for(tables.surface.point_count(), kColumnsPerBlock, [&](int point) {
    points.col(point) = positions.col(tables.column_of_point[point]).head<3>().cast<float>();
  });
  Geometry result = deformed(tables.surface, origin, std::move(points));
  result.axes = posed_curvenet.axes;
  return result;
}

std::size_t ProfileMover::byte_size() const {
  return tables_->surface.byte_size() + tables_->divergence.byte_size() +
         tables_->solver.byte_size() +
         tables_->constraints.size() * (sizeof(ConstrainedColumn) + 2 * sizeof(CurveWeight)) +
         tables_->frames.rest_samples().cols() * 3 * sizeof(Mat3);
}

}  // namespace sinew
