#include "core/wrap/character/piece_links.h"

#include <algorithm>
#include <cmath>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/spatial/closest_point.h"
#include "core/wrap/neighbourhoods.h"

namespace sinew {
namespace {

// As shares of the body's size.
constexpr double kTouchingGap = 0.002;
constexpr double kWidestJointGap = 0.03;
/// Only the largest pieces can be joints. The rest hang on the nearest vertex.
constexpr std::size_t kMostJointedPieces = 160;

struct BodyPiece {
  std::vector<int> triangles;
  std::vector<int> vertices;
  Eigen::AlignedBox3d box;
  double area = 0;
};

struct PieceContact {
  std::vector<std::pair<int, int>> links;
  /// The volume of the overlap, or else the gap as a negative number.
  double firmness = -HUGE_VAL;
};

/// Largest first.
std::vector<BodyPiece> body_pieces_of(const TriangleMesh& mesh, const Eigen::VectorXd& areas) {
  const auto [piece_of, count] = vertex_pieces(mesh);
  std::vector<BodyPiece> pieces(count);
  for (int t = 0; t < mesh.triangle_count(); ++t)
    pieces[piece_of[mesh.triangles(0, t)]].triangles.push_back(t);
  for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    BodyPiece& piece = pieces[piece_of[vertex]];
    piece.vertices.push_back(vertex);
    piece.box.extend(mesh.vertices.col(vertex));
    piece.area += areas[vertex];
  }
  std::ranges::stable_sort(pieces, std::greater(), &BodyPiece::area);
  return pieces;
}

/// Of the vertices of `piece` with `other`, whose surface is `surface`.
PieceContact contact_of(const TriangleMesh& mesh, const Eigen::VectorXd& areas,
                        const BodyPiece& piece, const BodyPiece& other,
                        const ClosestPointQuery& surface, double size) {
  const double touching = kTouchingGap * size;
  const double widest = kWidestJointGap * size;
  if (piece.box.exteriorDistance(other.box) > widest) return {};
  std::vector<std::pair<double, std::pair<int, int>>> gaps;
  double least = HUGE_VAL;
  double overlap = 0;
  for (const int vertex : piece.vertices) {
    const Vec3 place = mesh.vertices.col(vertex);
    if (other.box.exteriorDistance(place) > std::min(widest, std::max(least, 0.0) + touching))
      continue;
    const SurfacePoint foot = surface.closest(place);
    if (std::abs(foot.distance) > widest) continue;
    int corner = 0;
    foot.weights.maxCoeff(&corner);
    gaps.push_back(
        {foot.distance, {vertex, mesh.triangles(corner, other.triangles[foot.triangle])}});
    least = std::min(least, foot.distance);
    overlap += areas[vertex] * std::max(0.0, touching - foot.distance);
  }
  PieceContact contact{{}, overlap > 0 ? overlap : -least};
  for (const auto& [gap, link] : gaps) {
    if (gap <= std::max(least, 0.0) + touching) contact.links.push_back(link);
  }
  return contact;
}

}  // namespace

std::vector<std::pair<int, int>> piece_links(const TriangleMesh& mesh, double size) {
  const Eigen::VectorXd areas = vertex_areas(mesh);
  const std::vector<BodyPiece> pieces = body_pieces_of(mesh, areas);
  if (pieces.size() == 1) return {};
  const int jointed = static_cast<int>(std::min(pieces.size(), kMostJointedPieces));
  std::vector<PieceContact> contacts(1L * jointed * jointed);
  parallel_for(jointed, 1, [&](int b) {
    if (!(pieces[b].area > 0)) return;
    const ClosestPointQuery surface(submesh(mesh, pieces[b].triangles));
    for (int a = 0; a < jointed; ++a) {
      if (a != b)
        contacts[a * jointed + b] = contact_of(mesh, areas, pieces[a], pieces[b], surface, size);
    }
  });
  const auto firmness = [&](int k) { return contacts[k].firmness; };
  std::vector<int> order =
      indices_where(std::ssize(contacts), [&](int k) { return !contacts[k].links.empty(); });
  std::ranges::stable_sort(order, std::greater(), firmness);

  DisjointSets joined(static_cast<int>(pieces.size()));
  std::vector<std::pair<int, int>> links;
  for (const int k : order) {
    const int a = k / jointed;
    const int b = k % jointed;
    if (joined.find(a) == joined.find(b)) continue;
    joined.join(a, b);
    std::ranges::copy(contacts[k].links, std::back_inserter(links));
    if (const int back = b * jointed + a; firmness(back) > 0 || firmness(k) <= 0)
      std::ranges::copy(contacts[back].links, std::back_inserter(links));
  }

  // Each group that is still afloat hangs on the largest by its shortest link.
  std::vector<int> main;
  NeighbourLists afloat(pieces.size());
  for (int piece = 0; piece < std::ssize(pieces); ++piece) {
    const int group = joined.find(piece);
    std::ranges::copy(pieces[piece].vertices,
                      std::back_inserter(group == 0 ? main : afloat[group]));
  }
  const NearbySites sites(mesh.vertices(Eigen::all, main));
  for (const std::vector<int>& group : afloat) {
    std::pair<double, std::pair<int, int>> shortest{HUGE_VAL, {}};
    for (const int vertex : group) {
      const int near = main[sites.nearest(mesh.vertices.col(vertex))];
      const double length = (mesh.vertices.col(near) - mesh.vertices.col(vertex)).norm();
      shortest = std::min(shortest, {length, {vertex, near}});
    }
    if (!group.empty()) links.push_back(shortest.second);
  }
  return links;
}

}  // namespace sinew
