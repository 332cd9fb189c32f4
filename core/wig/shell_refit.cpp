#include "core/wig/shell_refit.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/geometry/errors.h"
#include "core/geometry/nearest_points.h"

namespace sinew {
namespace {

std::vector<bool> root_vertices(const TriangleMesh& shell, const Roots& roots, const Head& head) {
  const double edge = mean_edge_length(shell);
  const Vec3 origin = roots.positions.col(0);
  const NearestPoints<3> nearest_root((roots.positions.colwise() - origin).cast<float>());
  const auto to_roots = [&](const Vec3& position) -> double {
    return nearest_root.nearest((position - origin).cast<float>()).distance;
  };
  std::vector<bool> is_held(shell.vertex_count());
  const auto [piece_of, piece_count] = vertex_pieces(shell);
  std::vector<int> held_in_piece(piece_count);
  std::vector<double> gaps(shell.vertex_count());
  for (int v = 0; v < shell.vertex_count(); ++v) {
    const SurfacePoint skin = head.skin().closest(shell.vertices.col(v));
    is_held[v] = skin.distance < 0 && to_roots(skin.position) < edge;
    held_in_piece[piece_of[v]] += is_held[v] ? 1 : 0;
    gaps[v] = to_roots(shell.vertices.col(v));
  }

  // A piece that starts off the skin, as a ponytail does, hangs from its vertices nearest a root.
  constexpr int kFewestHeld = 12;
  std::vector<int> by_gap(shell.vertex_count());
  std::iota(by_gap.begin(), by_gap.end(), 0);
  std::ranges::stable_sort(by_gap, {}, [&](int v) { return gaps[v]; });
  for (const int v : by_gap) {
    if (is_held[v] || held_in_piece[piece_of[v]] >= kFewestHeld) continue;
    is_held[v] = true;
    ++held_in_piece[piece_of[v]];
  }
  return is_held;
}

/// Joins each vertex to the opposite wall, without which the two walls would slide and swell.
std::vector<Entry<double>> struts(const TriangleMesh& shell) {
  Tracer walls(bounds(shell.vertices));
  walls.add_triangles(shell);
  walls.commit();
  const Positions normals = vertex_normals(shell);
  const double edge = mean_edge_length(shell);
  std::vector<Entry<double>> result;
  for (int v = 0; v < shell.vertex_count(); ++v) {
    const Vec3 inward = -normals.col(v);
    const auto hit = walls.trace(shell.vertices.col(v) + 0.1 * edge * inward, inward, 10 * edge);
    if (!hit) continue;
    int corner = 0;
    Vec3(1 - hit->uv.sum(), hit->uv.x(), hit->uv.y()).maxCoeff(&corner);
    const int other = shell.triangles(corner, hit->primitive);
    if (other != v) result.push_back({v, other, edge / std::max(edge, hit->distance)});
  }
  return result;
}

}  // namespace

ShellRefit::ShellRefit(const Geometry& shell, const Roots& roots, const Head& source,
                       const Scalp& scalp)
    : shell_(shell),
      clean_(clean(shell)),
      is_held_(root_vertices(clean_.mesh, roots, source)),
      solver_(clean_.mesh, is_held_, struts(clean_.mesh)) {
  for (int v = 0; v < clean_.mesh.vertex_count(); ++v) {
    if (is_held_[v]) anchors_.emplace_back(v, scalp.anchor(clean_.mesh.vertices.col(v)));
  }
}

Geometry ShellRefit::evaluate(const ScalpPose& scalp, const ShellRefitOptions& options,
                              const std::stop_token& stop) const {
  if (options.iterations < 1 || options.iterations > 1000) {
    throw InputError(fmt::format("The shell solver runs from 1 to 1000 iterations, not {}.",
                                 options.iterations));
  }
  // With the overall turn and scale taken out, the rest shape is the first guess.
  const Similarity to_source = scalp.overall.inverse();
  RigidSolver::State state = RigidSolver::start(clean_.mesh.vertices);
  for (const auto& [vertex, anchor] : anchors_) {
    state.positions.col(vertex).head<3>() = to_source(scalp.carry(anchor));
  }
  solver_.place(state);
  for (int round = 1; round < options.iterations; ++round) {
    throw_if_stopped(stop);
    solver_.improve(state);
  }

  Positions positions = shell_.positions();
  for (int point = 0; point < positions.cols(); ++point) {
    const int vertex = clean_.vertex_of_point[point];
    if (vertex >= 0) positions.col(point) = state.positions.col(vertex).head<3>();
  }
  Geometry result = deformed(shell_, scalp.overall.apply(positions));
  result.axes = scalp.axes;
  return result;
}

}  // namespace sinew
