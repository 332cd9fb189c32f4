#include "core/wrap/carried_parts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/wrap/affine_carrier.h"

namespace sinew {
namespace {

constexpr std::size_t kMostGroupedProps = 1000;
constexpr double kGripReach = 3;  // In skull radii. It takes in a hand and its wrist.
constexpr int kMostGripVertices = 8000;

bool is_prop(const LoosePiece& piece) {
  return piece.role == Role::kCarried || piece.role == Role::kFloor;
}

/// Makes one piece of props whose boxes overlap, such as a blade and its hilt.
void group_props(const Positions& points, std::vector<LoosePiece>& pieces) {
  const std::vector<int> props =
      indices_where(std::ssize(pieces), [&](int k) { return pieces[k].role == Role::kCarried; });
  if (props.size() > kMostGroupedProps) return;
  const int count = static_cast<int>(props.size());
  DisjointSets groups(count);
  std::vector<Eigen::AlignedBox3d> boxes(count);
  for (int a = 0; a < count; ++a) {
    boxes[a] = bounds(points(Eigen::all, pieces[props[a]].points));
    for (int b = 0; b < a; ++b) {
      if (boxes[a].intersects(boxes[b])) groups.join(a, b);
    }
  }
  for (int k = 0; k < count; ++k) {
    if (groups.find(k) == k) continue;
    std::ranges::copy(std::exchange(pieces[props[k]].points, {}),
                      std::back_inserter(pieces[props[groups.find(k)]].points));
  }
  std::erase_if(pieces, [](const LoosePiece& piece) { return piece.points.empty(); });
}

/// How the skin has moved within about `reach` of where it is nearest a prop. The `scale` is the
/// whole skin's, since a hand is too small to tell a staff's length by.
Similarity grip_motion(const Positions& prop, const Positions& skin, const NearbySites& sites,
                       const Positions& wrapped, double reach, double scale) {
  std::pair<double, int> grip{HUGE_VAL, 0};
  for (const auto& point : prop.colwise()) {
    const int vertex = sites.nearest(point);
    grip = std::min(grip, {(skin.col(vertex) - point).norm(), vertex});
  }
  const auto some = Eigen::seq(0, Eigen::last, skin.cols() / kMostGripVertices + 1);
  const Positions from = skin(Eigen::all, some);
  const Eigen::ArrayXd squares = (from.colwise() - skin.col(grip.second)).colwise().squaredNorm();
  const Eigen::VectorXd weights = (1 + squares / square(reach + grip.first)).pow(-8);
  Similarity motion = fit_similarity(from, wrapped(Eigen::all, some), weights);
  const Vec3 centre = from * weights / weights.sum();
  motion.translation += (motion.scale - scale) * (motion.rotation * centre);
  motion.scale = scale;
  return motion;
}

}  // namespace

std::vector<LoosePiece> loose_pieces(const WrapSide& source,
                                     const std::vector<int>& skin_vertices) {
  const CleanMesh& cleaned = source.cleaned;
  std::vector<bool> is_skin(cleaned.mesh.vertex_count());
  for (const int vertex : skin_vertices) is_skin[vertex] = true;
  const auto [piece_of, count] = vertex_pieces(cleaned.mesh);
  std::vector<LoosePiece> pieces(count);
  for (int t = 0; source.character && t < cleaned.mesh.triangle_count(); ++t) {
    LoosePiece& piece = pieces[piece_of[cleaned.mesh.triangles(0, t)]];
    const Role role = source.character->roles[t];
    if (role != Role::kSkin) piece.role = role;
  }
  // What is joined to the skin must bend with it.
  for (const int vertex : skin_vertices) pieces[piece_of[vertex]].role = Role::kWorn;
  for (int point = 0; point < std::ssize(cleaned.vertex_of_point); ++point) {
    const int vertex = cleaned.vertex_of_point[point];
    if (vertex < 0) {
      pieces.push_back({{point}});
    } else if (!is_skin[vertex]) {
      pieces[piece_of[vertex]].points.push_back(point);
    }
  }
  std::erase_if(pieces, [](const LoosePiece& piece) { return piece.points.empty(); });
  return pieces;
}

Positions with_carried_parts(const WrapSide& source, const PlacedSource& placed,
                             const Positions& wrapped, const std::stop_token& stop) {
  Positions points = placed.points;
  std::vector<int> in_skin(source.cleaned.mesh.vertex_count(), -1);
  for (int k = 0; k < std::ssize(placed.vertices); ++k) in_skin[placed.vertices[k]] = k;
  for (int point = 0; point < points.cols(); ++point) {
    const int vertex = source.cleaned.vertex_of_point[point];
    if (vertex >= 0 && in_skin[vertex] >= 0) points.col(point) = wrapped.col(in_skin[vertex]);
  }
  std::vector<LoosePiece> pieces = loose_pieces(source, placed.vertices);
  if (pieces.empty()) return points;
  const Positions given = source.geometry.positions();
  group_props(given, pieces);
  const Positions& original = placed.original.mesh.vertices;
  const Positions& rest = placed.skin.rest.vertices;
  const AffineCarrier carrier(rest, wrapped);
  const NearbySites sites(original);
  const double scale = std::sqrt(vertex_areas({wrapped, placed.skin.rest.triangles}).sum() /
                                 vertex_areas(placed.original.mesh).sum());
  const double grip_reach = source.character ? kGripReach * source.character->skull.radius : 0;
  parallel_for(static_cast<int>(pieces.size()), 4, [&](int k) {
    throw_if_stopped(stop);
    const std::vector<int>& own = pieces[k].points;
    if (is_prop(pieces[k])) {
      const Positions prop = given(Eigen::all, own);
      points(Eigen::all, own) =
          grip_motion(prop, original, sites, wrapped, grip_reach, scale).apply(prop);
    } else if (is_pliant(pieces[k].role)) {
      parallel_for(static_cast<int>(own.size()), 512, [&](int member) {
        for (const auto& [vertex, weight] : sites.around(given.col(own[member])))
          points.col(own[member]) += weight * (wrapped.col(vertex) - rest.col(vertex));
      });
    } else {
      points(Eigen::all, own) = carrier.carry(points(Eigen::all, own));
    }
  });
  return points;
}

}  // namespace sinew
