#include "core/wig/shell/shell_refit.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/mesh/hole_filling.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/drape/strand_directions.h"
#include "core/wig/drape/trunk.h"

namespace sinew {
namespace {

using Springs = std::vector<Entry<double>>;

/// How far inside its wall a strut's ray starts, in mean edge lengths of the shell.
constexpr double kStrutRayOffset = 0.1;
/// The farthest opposite wall that a strut reaches, in mean edge lengths of the shell.
constexpr int kLongestStrut = 10;

/// How far a shell stands off its hair, in its mean edge lengths.
constexpr double kShellPadding = 1.4;
/// The height that contact keeps hair at levels off towards this share of the scalp's size.
constexpr double kContactThickness = 0.1;
constexpr int kContactRounds = 6;

class RootFinder {
 public:
  explicit RootFinder(const Roots& roots)
      : origin_(roots.positions.col(0)),
        tree_((roots.positions.colwise() - origin_).cast<float>()) {}

  [[nodiscard]] double gap(const Vec3& position) const {
    return tree_.nearest((position - origin_).cast<float>()).distance;
  }

 private:
  Vec3 origin_;
  NearestPoints<3> tree_;
};

/// One shell within the mesh of all of them.
struct Part {
  ClosestPointQuery surface;
  int first_vertex;
  double edge;
};

/// Joins each vertex to the opposite wall, without which the two walls would slide and swell.
void add_struts(const Part& part, Springs& springs) {
  const TriangleMesh& shell = part.surface.mesh();
  RayCaster walls(bounds(shell.vertices));
  walls.add_triangles(shell);
  walls.commit();
  const Positions normals = vertex_normals(shell);
  for (int v = 0; v < shell.vertex_count(); ++v) {
    const Vec3 inward = -normals.col(v);
    const auto hit = walls.trace(shell.vertices.col(v) + kStrutRayOffset * part.edge * inward,
                                 inward, kLongestStrut * part.edge);
    if (!hit) continue;
    int corner = 0;
    Vec3(1 - hit->uv.sum(), hit->uv.x(), hit->uv.y()).maxCoeff(&corner);
    const int other = shell.triangles(corner, hit->primitive);
    if (other == v) continue;
    springs.push_back({part.first_vertex + v, part.first_vertex + other,
                       part.edge / std::max(part.edge, hit->distance)});
  }
}

/// Joins each vertex of one shell that is inside another to the nearest triangle of that one.
void add_links(const Part& part, const Part& other, Springs& springs) {
  for (int v = 0; v < part.surface.mesh().vertex_count(); ++v) {
    const SurfacePoint nearest = other.surface.closest(part.surface.mesh().vertices.col(v));
    if (nearest.distance > 0) continue;
    int corner = 0;
    nearest.weights.maxCoeff(&corner);
    springs.push_back(
        {part.first_vertex + v,
         other.first_vertex + other.surface.mesh().triangles(corner, nearest.triangle), 1});
  }
}

/// Constrains each piece that has too few fixed vertices, by fixing those nearest a root.
void hold_loose_pieces(const TriangleMesh& mesh, const Springs& springs,
                       const std::vector<double>& root_gaps, std::vector<bool>& is_held) {
  constexpr int kFewestHeld = 12;  // Vertices of each connected piece.
  DisjointSets pieces(mesh.vertex_count());
  for (const auto& triangle : mesh.triangles.colwise()) {
    pieces.join(triangle[0], triangle[1]);
    pieces.join(triangle[0], triangle[2]);
  }
  for (const auto& spring : springs) pieces.join(spring.row, spring.column);
  std::vector<int> held_in_piece(mesh.vertex_count());
  for (int v = 0; v < mesh.vertex_count(); ++v) held_in_piece[pieces.find(v)] += is_held[v] ? 1 : 0;
  std::vector<int> by_gap(mesh.vertex_count());
  std::iota(by_gap.begin(), by_gap.end(), 0);
  std::ranges::stable_sort(by_gap, {}, [&](int v) { return root_gaps[v]; });
  for (const int v : by_gap) {
    if (is_held[v] || held_in_piece[pieces.find(v)] >= kFewestHeld) continue;
    is_held[v] = true;
    ++held_in_piece[pieces.find(v)];
  }
}

}  // namespace

std::vector<int> root_vertices(const TriangleMesh& shell, const Roots& roots, const Head& head) {
  const double edge = mean_edge_length(shell);
  const RootFinder finder(roots);
  std::vector<int> vertices;
  for (int v = 0; v < shell.vertex_count(); ++v) {
    const SurfacePoint skin = head.skin().closest(shell.vertices.col(v));
    if (skin.distance < 0 && finder.gap(skin.position) < edge) vertices.push_back(v);
  }
  return vertices;
}

ShellRefit::ShellRefit(const std::vector<Layer>& layers, const Head& source, const Scalp& scalp) {
  TriangleMesh all;
  std::vector<Part> parts;
  std::vector<bool> is_held;
  std::vector<double> root_gaps;
  for (const Layer& layer : layers) {
    CleanMesh cleaned = repaired_solid(clean(layer.shell), layer.shell.source);
    const TriangleMesh& mesh = cleaned.mesh;
    const int first = all.vertex_count();
    all.vertices.conservativeResize(3, first + mesh.vertex_count());
    all.vertices.rightCols(mesh.vertex_count()) = mesh.vertices;
    all.triangles.conservativeResize(3, all.triangle_count() + mesh.triangle_count());
    all.triangles.rightCols(mesh.triangle_count()) = mesh.triangles.array() + first;
    for (int& vertex : cleaned.vertex_of_point) vertex += vertex < 0 ? 0 : first;
    shells_.push_back({layer.shell, std::move(cleaned.vertex_of_point), all.vertex_count()});
    parts.push_back({ClosestPointQuery(mesh), first, mean_edge_length(mesh)});

    has_cards_ |= layer.hair.kind == Kind::kMesh;
    is_held.resize(all.vertex_count());
    for (const int v : root_vertices(mesh, layer.roots, source)) is_held[first + v] = true;
    const RootFinder finder(layer.roots);
    for (const auto& vertex : mesh.vertices.colwise()) root_gaps.push_back(finder.gap(vertex));
  }

  Springs springs;
  for (const Part& part : parts) {
    add_struts(part, springs);
    for (const Part& other : parts) {
      if (&other != &part) add_links(part, other, springs);
    }
  }
  hold_loose_pieces(all, springs, root_gaps, is_held);
  for (int v = 0; v < all.vertex_count(); ++v) {
    if (is_held[v]) anchors_.emplace_back(v, scalp.anchor(all.vertices.col(v)));
  }
  floors_.resize(all.vertex_count());
  to_hair_ = -vertex_normals(all);
  Positions directions(3, all.vertex_count());
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Part& part = parts[k];
    const auto own_vertices = Eigen::seqN(part.first_vertex, part.surface.mesh().vertex_count());
    to_hair_(Eigen::all, own_vertices) *= kShellPadding * part.edge;
    directions(Eigen::all, own_vertices) = strand_directions(
        layers[k].hair, layers[k].roots,
        part.surface.mesh().vertices + to_hair_(Eigen::all, own_vertices), part.edge);
    parallel_for(part.surface.mesh().vertex_count(), 256, [&](int own) {
      const int v = part.first_vertex + own;
      const double height = source.skin().closest(all.vertices.col(v) + to_hair_.col(v)).distance;
      floors_[v] = is_held[v]
                       ? -HUGE_VAL
                       : height / (1 + std::max(height, 0.0) / (kContactThickness * scalp.size()));
    });
  }
  solver_ = ArapSolver(all, is_held, springs);
  rest_ = std::move(all.vertices);
  drape_.emplace(rest_ + to_hair_, is_held, source, directions);
}

void ShellRefit::hang(const ShellTarget& target, const Similarity& to_target,
                      VectorField& positions) const {
  if (!drape_) return;
  const Mat3 turn = upright_rotation(target.head) * upright_rotation(target.source).transpose();
  const BodyScale scale(target.source, target.head, to_target);
  const Mat3 lean = trunk_lean(target.head) * turn * (turn * trunk_lean(target.source)).transpose();
  positions.topRows<3>() +=
      drape_->moves(positions.topRows<3>() + to_hair_,
                    {to_target, turn, lean, !has_cards_, scale, &target.collider});
  Eigen::VectorXd sizes(rest_.cols());
  for (int v = 0; v < rest_.cols(); ++v)
    sizes[v] = floors_[v] > -HUGE_VAL ? scale(rest_.col(v) + to_hair_.col(v)) : 1;
  push_out(target.collider, to_target, floors_.cwiseProduct(sizes.cwiseMin(1)), positions);
  // The shell's padding shrinks with the hair in it.
  positions.topRows<3>() += to_hair_ * (1 - sizes.array()).matrix().asDiagonal();
}

// Steepest descent on the contact forces. The shell's own stiffness spreads each push.
void ShellRefit::push_out(const Collider& collider, const Similarity& to_target,
                          const Eigen::VectorXd& floors, VectorField& positions) const {
  const int count = static_cast<int>(positions.cols());
  VectorField pushes = VectorField::Zero(4, count);
  for (int round = 0; round < kContactRounds; ++round) {
    parallel_for(count, 128, [&](int v) {
      if (floors[v] == -HUGE_VAL) return;
      const SurfacePoint nearest =
          collider.closest(to_target(positions.col(v).head<3>() + to_hair_.col(v)));
      const double depth = std::max(floors[v] - nearest.distance / to_target.scale, 0.0);
      pushes.col(v).head<3>() = depth * (to_target.rotation.transpose() * nearest.outward);
    });
    VectorField moves = pushes;
    solver_.respond(moves);
    const double work = pushes.cwiseProduct(moves).sum();
    if (!(work > 0)) return;
    positions += pushes.squaredNorm() / work * moves;
  }
}

std::vector<Geometry> ShellRefit::evaluate(const ScalpPose& scalp, const ShellTarget* target,
                                           const ShellRefitOptions& options,
                                           const std::stop_token& stop) const {
  require_in_range(parameters::RefitShells::kIterations, options.iterations);
  // With the overall turn and scale taken out, the rest shape is the first guess.
  const Similarity to_source = scalp.overall.inverse();
  ArapSolver::State state = ArapSolver::start(rest_);
  for (const auto& [vertex, anchor] : anchors_)
    state.positions.col(vertex).head<3>() = to_source(scalp.carry(anchor));
  solver_.place(state);
  for (int round = 1; round < options.iterations; ++round) {
    throw_if_stopped(stop);
    solver_.improve(state);
  }

  if (target != nullptr) hang(*target, scalp.overall, state.positions);

  std::vector<Geometry> results;
  for (const Shell& shell : shells_) {
    Positions positions = shell.geometry.positions();
    for (int point = 0; point < positions.cols(); ++point) {
      const int vertex = shell.vertex_of_point[point];
      if (vertex >= 0) positions.col(point) = state.positions.col(vertex).head<3>();
    }
    results.push_back(deformed(shell.geometry, scalp.overall.apply(positions)));
    results.back().axes = scalp.axes;
  }
  return results;
}

}  // namespace sinew
