#include "core/implicit/circuits/nest.h"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

#include "core/base/ranges.h"
#include "core/implicit/circuits/ray_distance.h"
#include "core/implicit/volume/solid_mesh.h"

namespace sinew::implicit {
namespace {

using Path = Nest::Path;

CleanMesh rest_solid(const Geometry& surface) {
  if (surface.point_count() > 0) return closed_mesh(surface);
  throw InputError(fmt::format(
      "{}: a nest's surface is empty in its rest frame. Choose a frame in which it is there.",
      surface.source));
}

std::vector<std::pair<int, int>> distant_pairs(const TriangleMesh& mesh, int count,
                                               const std::stop_token& stop) {
  std::vector<int> samples(std::min(2 * count, mesh.vertex_count()));
  Eigen::RowVectorXd gaps = Eigen::RowVectorXd::Constant(mesh.vertex_count(), HUGE_VAL);
  for (int& sample : samples) {
    throw_if_stopped(stop);
    gaps.maxCoeff(&sample);
    gaps = gaps.cwiseMin(
        (mesh.vertices.colwise() - mesh.vertices.col(sample)).colwise().squaredNorm());
  }
  const std::vector<int> piece = vertex_pieces(mesh).first;
  std::vector<std::pair<int, int>> pairs;
  std::ranges::reverse(samples);
  while (samples.size() > 1) {
    const int from = samples.back();
    samples.pop_back();
    const auto to = std::ranges::max_element(samples, {}, [&](int v) {
      return piece[v] == piece[from] ? (mesh.vertices.col(v) - mesh.vertices.col(from)).norm() : -1;
    });
    if (piece[*to] != piece[from]) continue;
    pairs.emplace_back(from, *to);
    samples.erase(to);
  }
  return pairs;
}

/// The edges of the user's own faces, so that paths over quads turn at right angles.
class EdgeGraph {
 public:
  EdgeGraph(const Geometry& surface, const CleanMesh& solid) : edges_(solid.mesh.vertex_count()) {
    for (int face = 0; face < surface.element_count(); ++face) {
      const auto loop = surface.element(face);
      for (std::size_t k = 0; k < loop.size(); ++k) {
        const int a = solid.vertex_of_point[loop[k]];
        const int b = solid.vertex_of_point[loop[(k + 1) % loop.size()]];
        if (std::min(a, b) < 0 || a == b || std::ranges::count(edges_[a], b, &Edge::to) > 0)
          continue;
        const double length = (solid.mesh.vertices.col(a) - solid.mesh.vertices.col(b)).norm();
        edges_[a].push_back({b, length});
        edges_[b].push_back({a, length});
      }
    }
  }

  /// Dijkstra's algorithm. The path's edges then cost more, so that later paths spread out.
  std::vector<int> shortest_path(int from, int to) {
    using Arrival = std::pair<double, int>;
    std::vector<Arrival> best(edges_.size(), {HUGE_VAL, -1});
    std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> waiting;
    best[from].first = 0;
    waiting.emplace(0, from);
    while (!waiting.empty() && waiting.top().second != to) {
      const auto [cost, v] = waiting.top();
      waiting.pop();
      if (cost > best[v].first) continue;
      for (const Edge& edge : edges_[v]) {
        if (cost + edge.cost >= best[edge.to].first) continue;
        best[edge.to] = {cost + edge.cost, v};
        waiting.emplace(cost + edge.cost, edge.to);
      }
    }
    std::vector<int> way = {to};
    for (int v = to; best[v].second >= 0; v = way.back()) {
      way.push_back(best[v].second);
      std::ranges::find(edges_[v], way.back(), &Edge::to)->cost *= 1.5;
      std::ranges::find(edges_[way.back()], v, &Edge::to)->cost *= 1.5;
    }
    return way;
  }

 private:
  struct Edge {
    int to;
    double cost;
  };
  std::vector<std::vector<Edge>> edges_;
};

Path cut_corners(const Path& path) {
  const Eigen::Index segments = path.cols() - 1;
  Path cut(7, 2 * segments + 2);
  cut.col(0) = path.col(0);
  for (Eigen::Index k = 0; k < segments; ++k) {
    cut.col(2 * k + 1) = 0.75 * path.col(k) + 0.25 * path.col(k + 1);
    cut.col(2 * k + 2) = 0.25 * path.col(k) + 0.75 * path.col(k + 1);
  }
  cut.rightCols<1>() = path.rightCols<1>();
  return cut;
}

Path evenly_spaced(const Path& path, double spacing) {
  const Eigen::Index segments = path.cols() - 1;
  const Eigen::RowVectorXd lengths =
      (path.topRightCorner(3, segments) - path.topLeftCorner(3, segments)).colwise().norm();
  const int count = static_cast<int>(std::clamp(std::ceil(lengths.sum() / spacing), 2.0, 4096.0));
  Path even(7, count + 1);
  Eigen::Index segment = 0;
  double along = 0;
  for (int k = 0; k <= count; ++k, along += lengths.sum() / count) {
    while (segment + 1 < segments && along > lengths[segment]) along -= lengths[segment++];
    const double share = lengths[segment] > 0 ? std::min(along / lengths[segment], 1.0) : 0;
    even.col(k) = (1 - share) * path.col(segment) + share * path.col(segment + 1);
  }
  return even;
}

}  // namespace

Nest::Nest(const Geometry& surface, const NestOptions& options, const std::stop_token& stop)
    : Nest(surface, rest_solid(surface), options, stop) {}

Nest::Nest(const Geometry& surface, const CleanMesh& solid, const NestOptions& options,
           const std::stop_token& stop)
    : wrap_(solid.mesh) {
  require_in_range(parameters::Circuits::Nest::kCount, options.count);
  require_in_range(parameters::Circuits::kCornerCutCount, options.corner_cut_count);
  const TriangleMesh& mesh = solid.mesh;
  const RayDistanceOptions rays;
  const Thickness thickness = measure_thickness(
      mesh, rays.blur * bounds(mesh.vertices).diagonal().norm(), rays.outliers, stop);
  mean_thickness_ = thickness.mean;
  Path at_vertex(7, mesh.vertex_count());
  at_vertex << mesh.vertices, vertex_normals(mesh), thickness.smooth.transpose();
  EdgeGraph edge_graph(surface, solid);
  const double spacing = mean_edge_length(mesh) / 2;
  for (const auto& [from, to] : distant_pairs(mesh, options.count, stop)) {
    throw_if_stopped(stop);
    Path path = at_vertex(Eigen::all, edge_graph.shortest_path(from, to));
    if (path.cols() < 2) continue;
    for (int round = 0; round < options.corner_cut_count; ++round) path = cut_corners(path);
    paths_.push_back(evenly_spaced(path, spacing));
  }
}

Eigen::Affine3d Nest::follow(const TriangleMesh& posed, const Mat3& turn,
                             const std::stop_token& stop) const {
  return wrap_.refine(ClosestPointQuery(posed), Eigen::Affine3d(turn), stop).map;
}

std::size_t Nest::byte_size() const {
  std::size_t bytes = wrap_.byte_size();
  for (const Path& path : paths_) bytes += path.size() * sizeof(double);
  return bytes;
}

}  // namespace sinew::implicit
