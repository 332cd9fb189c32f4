#include "core/wrap/character/body_proxy.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <queue>
#include <utility>

#include "core/base/disjoint_sets.h"
#include "core/base/scalar.h"
#include "core/wrap/character/piece_links.h"
#include "core/wrap/coarsening.h"

namespace sinew {
namespace {

constexpr int kMostProxyVertices = 40'000;
constexpr double kLongestProxyEdge = 0.02;  // Of the square root of the area.
constexpr int kMostSplitPasses = 7;

/// Gives each fan of triangles a vertex of its own, so that fingertips which meet at a point are
/// not joined. `vertices` grows with the mesh's.
void split_pinches(TriangleMesh& mesh, std::vector<int>& vertices) {
  const std::vector<int> twins = twin_edges(mesh);
  const int corners = static_cast<int>(twins.size());
  DisjointSets fans(corners);
  for (int edge = 0; edge < corners; ++edge) {
    if (twins[edge] < 0) continue;
    const int first = twins[edge] - twins[edge] % 3;
    for (int corner = first; corner < first + 3; ++corner) {
      if (mesh.triangles(corner) == mesh.triangles(edge)) fans.join(edge, corner);
    }
  }
  std::vector<int> copied(mesh.vertex_count());
  std::iota(copied.begin(), copied.end(), 0);
  std::vector<bool> is_used(mesh.vertex_count());
  for (int corner = 0; corner < corners; ++corner) {
    int& vertex = mesh.triangles(corner);
    if (const int fan = fans.find(corner); fan != corner) {
      vertex = mesh.triangles(fan);
    } else if (is_used[vertex]) {
      vertices.push_back(vertices[vertex]);
      copied.push_back(std::exchange(vertex, static_cast<int>(copied.size())));
    } else {
      is_used[vertex] = true;
    }
  }
  mesh.vertices = mesh.vertices(Eigen::all, copied).eval();
}

/// Halves each edge that is longer than `longest`, and returns whether there was one.
bool split_long_edges(TriangleMesh& mesh, std::vector<bool>& is_open, double longest) {
  std::map<std::pair<int, int>, int> middles;
  const auto middle_of = [&](int a, int b) {
    if ((mesh.vertices.col(a) - mesh.vertices.col(b)).norm() <= longest) return -1;
    const auto [entry, is_new] =
        middles.try_emplace(std::minmax(a, b), static_cast<int>(is_open.size()));
    if (is_new) is_open.push_back(is_open[a] || is_open[b]);
    return entry->second;
  };
  std::vector<int> corners;
  for (const auto& triangle : mesh.triangles.colwise()) {
    std::array<int, 3> middle{};
    for (int k = 0; k < 3; ++k) middle[k] = middle_of(triangle[k], triangle[(k + 1) % 3]);
    const auto split = std::ranges::count_if(middle, [](int vertex) { return vertex >= 0; });
    int first = 0;
    while (split % 3 != 0 && (middle[first] < 0 || middle[(first + 2) % 3] >= 0)) ++first;
    const int a = triangle[first];
    const int b = triangle[(first + 1) % 3];
    const int c = triangle[(first + 2) % 3];
    const int ab = middle[first];
    const int bc = middle[(first + 1) % 3];
    const int ca = middle[(first + 2) % 3];
    if (split == 0) corners.insert(corners.end(), {a, b, c});
    if (split == 1) corners.insert(corners.end(), {a, ab, c, ab, b, c});
    if (split == 2) corners.insert(corners.end(), {ab, b, bc, a, ab, bc, a, bc, c});
    if (split == 3) corners.insert(corners.end(), {ab, b, bc, a, ab, ca, ca, bc, c, ab, bc, ca});
  }
  mesh.vertices.conservativeResize(3, std::ssize(is_open));
  for (const auto& [edge, vertex] : middles) {
    mesh.vertices.col(vertex) =
        (mesh.vertices.col(edge.first) + mesh.vertices.col(edge.second)) / 2;
  }
  mesh.triangles = Eigen::Matrix3Xi::Map(corners.data(), 3, std::ssize(corners) / 3);
  return !middles.empty();
}

/// When a front that passed `a` at `at_a` and `b` at `at_b` reaches `c`, if it does so by crossing
/// the edge between them.
double front_arrival(const Vec3& a, double at_a, const Vec3& b, double at_b, const Vec3& c) {
  const double length = (b - a).norm();
  if (!(std::abs(at_b - at_a) < length)) return HUGE_VAL;
  const double along = (c - a).dot(b - a) / length;
  const double height = std::sqrt(std::max(0.0, (c - a).squaredNorm() - square(along)));
  const double slope = (at_b - at_a) / length;
  const double rise = std::sqrt(1 - square(slope));
  const double crossing = along - height * slope / rise;
  return crossing < 0 || crossing > length ? HUGE_VAL : at_a + slope * along + rise * height;
}

}  // namespace

BodyProxy::BodyProxy(const CharacterSurface& character)
    : mesh(submesh(character.mesh, character.body)), of_vertex(character.mesh.vertex_count(), -1) {
  std::vector<int> kept = vertices_of(character.mesh, character.body);
  for (int k = 0; k < std::ssize(kept); ++k) of_vertex[kept[k]] = k;
  split_pinches(mesh, kept);
  while (count() > kMostProxyVertices) {
    const Coarsening coarse(mesh);
    if (coarse.mesh().triangle_count() == 0 || coarse.mesh().vertex_count() == count()) break;
    std::vector<int> coarser(coarse.kept().size());
    std::ranges::transform(coarse.kept(), coarser.begin(), [&](int k) { return kept[k]; });
    for (int& vertex : of_vertex) vertex = vertex < 0 ? -1 : coarse.coarse_of_fine()[vertex];
    kept = std::move(coarser);
    mesh = coarse.mesh();
  }
  is_open.reserve(kept.size());
  for (const int vertex : kept)
    is_open.push_back(!character.is_hidden[vertex] && !character.is_masked[vertex]);
  const double size = std::sqrt(vertex_areas(mesh).sum());
  for (int pass = 0; pass < kMostSplitPasses && count() < kMostProxyVertices; ++pass) {
    if (!split_long_edges(mesh, is_open, kLongestProxyEdge * size)) break;
  }
  normals = vertex_normals(mesh);
  areas = vertex_areas(mesh);
  neighbours = edge_neighbours(mesh);
  for (const auto& [a, b] : piece_links(mesh, size)) {
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
}

Eigen::VectorXd BodyProxy::distances_from(int start) const {
  NeighbourLists triangles_at(count());
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    for (const int vertex : mesh.triangles.col(t)) triangles_at[vertex].push_back(t);
  }
  Eigen::VectorXd distances = Eigen::VectorXd::Constant(count(), HUGE_VAL);
  std::vector<bool> is_done(count());
  using Arrival = std::pair<double, int>;
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> front;
  const auto offer = [&](int vertex, double distance) {
    if (is_done[vertex] || distance >= distances[vertex]) return;
    distances[vertex] = distance;
    front.emplace(distance, vertex);
  };
  offer(start, 0);
  while (!front.empty()) {
    const auto [distance, vertex] = front.top();
    front.pop();
    if (is_done[vertex]) continue;
    is_done[vertex] = true;
    // Each vertex must be farther than one of its neighbours, or it would start a region of its
    // own.
    const double least = std::nextafter(distance, HUGE_VAL);
    for (const int near : neighbours[vertex]) offer(near, least + (at(near) - at(vertex)).norm());
    for (const int t : triangles_at[vertex]) {
      for (const int done : mesh.triangles.col(t)) {
        if (done == vertex || !is_done[done]) continue;
        const int next = mesh.triangles.col(t).sum() - vertex - done;
        offer(next, std::max(least, front_arrival(at(vertex), distance, at(done), distances[done],
                                                  at(next))));
      }
    }
  }
  return distances;
}

}  // namespace sinew
