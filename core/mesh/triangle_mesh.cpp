#include "core/mesh/triangle_mesh.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/disjoint_sets.h"
#include "core/geometry/errors.h"
#include "core/geometry/triangulate.h"
#include "core/mesh/weld.h"

namespace sinew {
namespace {

using Triple = std::array<int, 3>;

/// For each of `count` lists of vertices, whether an earlier one is the same. An empty one never
/// is.
template <class List>
std::vector<bool> repeated_lists(int count, int vertex_count, const List& list) {
  std::vector<int> first(vertex_count + 1, 0);
  for (int k = 0; k < count; ++k) {
    if (!list(k).empty()) ++first[list(k).front()];
  }
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<int> order(first.back());  // By first vertex, which leaves only a few to sort.
  for (int k = 0; k < count; ++k) {
    if (!list(k).empty()) order[--first[list(k).front()]] = k;
  }
  std::vector<bool> repeated(count);
  for (int vertex = 0; vertex < vertex_count; ++vertex) {
    std::sort(order.begin() + first[vertex], order.begin() + first[vertex + 1], [&](int a, int b) {
      const auto rank = std::lexicographical_compare_three_way(list(a).begin(), list(a).end(),
                                                               list(b).begin(), list(b).end());
      return std::is_eq(rank) ? a < b : std::is_lt(rank);
    });
    for (int k = first[vertex] + 1; k < first[vertex + 1]; ++k)
      repeated[order[k]] = std::ranges::equal(list(order[k]), list(order[k - 1]));
  }
  return repeated;
}

/// The indices of the triples that name three different vertices, and do so for the first time.
std::vector<int> distinct_triangles(std::vector<Triple> triples, int vertex_count) {
  for (Triple& triple : triples) {
    const auto [a, b, c] = triple;
    triple = {std::min({a, b, c}), std::clamp(c, std::min(a, b), std::max(a, b)),
              std::max({a, b, c})};
  }
  const std::vector<bool> repeated =
      repeated_lists(static_cast<int>(triples.size()), vertex_count,
                     [&](int t) { return std::span<const int>(triples[t]); });
  std::vector<int> kept;
  kept.reserve(triples.size());
  for (int t = 0; t < std::ssize(triples); ++t) {
    const auto [a, b, c] = triples[t];
    if (a != b && b != c && !repeated[t]) kept.push_back(t);
  }
  return kept;
}

/// Which polygons have the vertices of an earlier one. A copy that starts at another corner, or
/// runs the other way, may be split by other diagonals, so its triangles would not give it away.
std::vector<bool> repeated_polygons(const Geometry& geometry, const Welded& welded) {
  std::vector<int> vertices(geometry.corners.size());
  std::ranges::transform(geometry.corners, vertices.begin(),
                         [&](int point) { return welded.vertex_of_point[point]; });
  const auto loop = [&](int face) {
    const std::size_t size = geometry.offsets[face + 1] - geometry.offsets[face];
    return std::span(vertices).subspan(geometry.offsets[face], size > 3 ? size : 0);
  };
  for (int face = 0; face < geometry.element_count(); ++face) std::ranges::sort(loop(face));
  return repeated_lists(geometry.element_count(), static_cast<int>(welded.vertices.cols()), loop);
}

/// Drops unused vertices, and returns each old vertex's new index or -1.
std::vector<int> compact(TriangleMesh& mesh) {
  std::vector<int> renumbered(mesh.vertex_count(), -1);
  for (const int vertex : mesh.triangles.reshaped()) renumbered[vertex] = 0;
  int count = 0;
  for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (renumbered[vertex] < 0) continue;
    mesh.vertices.col(count) = mesh.vertices.col(vertex);
    renumbered[vertex] = count++;
  }
  mesh.vertices.conservativeResize(3, count);
  for (int& vertex : mesh.triangles.reshaped()) vertex = renumbered[vertex];
  return renumbered;
}

/// Whether a consistently wound patch faces inwards. An open patch is judged by its volume about
/// its own centre, and a flat one keeps the winding that most of it had.
bool faces_inwards(const TriangleMesh& mesh, const std::vector<int>& patch,
                   const std::vector<int>& sign) {
  double area = 0;
  double kept_area = 0;
  Vec3 centre = Vec3::Zero();
  for (const int t : patch) {
    const double a = mesh.vector_area(t).norm();
    area += a;
    kept_area += sign[t] * a;
    centre += a * mesh.centre(t);
  }
  if (area == 0) return false;
  centre /= area;
  double volume = 0;
  for (const int t : patch) volume += sign[t] * mesh.vector_area(t).dot(mesh.centre(t) - centre);
  return std::abs(volume) > 1e-4 * area * std::sqrt(area) ? volume < 0 : kept_area < 0;
}

/// -1 for each triangle that must be turned over, else 1.
std::vector<int> outward_signs(const TriangleMesh& mesh) {
  const std::vector<int> twins = twin_edges(mesh);
  const auto start_of = mesh.triangles.reshaped();
  std::vector<int> sign(mesh.triangle_count(), 0);
  for (int seed = 0; seed < mesh.triangle_count(); ++seed) {
    if (sign[seed] != 0) continue;
    sign[seed] = 1;
    std::vector<int> patch = {seed};
    for (std::size_t next = 0; next < patch.size(); ++next) {
      const int t = patch[next];
      for (int edge = 3 * t; edge < 3 * t + 3; ++edge) {
        const int twin = twins[edge];
        if (twin < 0 || sign[twin / 3] != 0) continue;
        sign[twin / 3] = start_of[edge] == start_of[twin] ? -sign[t] : sign[t];
        patch.push_back(twin / 3);
      }
    }
    if (faces_inwards(mesh, patch, sign)) {
      for (const int t : patch) sign[t] = -sign[t];
    }
  }
  return sign;
}

}  // namespace

Positions CleanMesh::gather(const Geometry& posed) const {
  Positions vertices(3, mesh.vertex_count());
  for (int point = posed.point_count() - 1; point >= 0; --point) {
    if (vertex_of_point[point] >= 0) vertices.col(vertex_of_point[point]) = posed.position(point);
  }
  return vertices;
}

CleanMesh clean(const Geometry& geometry) {
  if (geometry.kind != Kind::kMesh || geometry.element_count() == 0) {
    throw InputError(fmt::format("{}: it has {} points but no faces. Export it as a polygon mesh.",
                                 geometry.source, geometry.point_count()));
  }
  Welded welded = weld(geometry);
  std::vector<Triple> corners;
  std::vector<Triple> triples;
  std::vector<int> faces;
  std::vector<Vec3> loop;
  const std::vector<bool> repeated = repeated_polygons(geometry, welded);
  for (int face = 0; face < geometry.element_count(); ++face) {
    if (repeated[face]) continue;
    loop.clear();
    for (const int point : geometry.element(face)) loop.push_back(geometry.position(point));
    triangulate(loop, corners);
    while (triples.size() < corners.size()) {
      Triple& corner = corners[triples.size()];
      Triple& triple = triples.emplace_back();
      for (int k = 0; k < 3; ++k) {
        corner[k] += geometry.offsets[face];
        triple[k] = welded.vertex_of_point[geometry.corners[corner[k]]];
      }
      faces.push_back(face);
    }
  }

  const std::vector<int> kept =
      distinct_triangles(triples, static_cast<int>(welded.vertices.cols()));
  CleanMesh result{{std::move(welded.vertices), Eigen::Matrix3Xi(3, kept.size())},
                   std::move(welded.vertex_of_point),
                   {},
                   Eigen::Matrix3Xi(3, kept.size())};
  TriangleMesh& mesh = result.mesh;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    mesh.triangles.col(t) = Eigen::Vector3i(triples[kept[t]].data());
    result.source_corners.col(t) = Eigen::Vector3i(corners[kept[t]].data());
    result.face_of_triangle.push_back(faces[kept[t]]);
  }
  const std::vector<int> renumbered = compact(mesh);
  for (int& vertex : result.vertex_of_point) vertex = vertex < 0 ? -1 : renumbered[vertex];
  if (kept.empty() ||
      vertex_areas(mesh).sum() <= 1e-10 * bounds(mesh.vertices).diagonal().squaredNorm()) {
    throw InputError(fmt::format(
        "{}: none of its {} faces has any area. Check that it was not scaled to nothing on export.",
        geometry.source, geometry.element_count()));
  }

  const std::vector<int> sign = outward_signs(mesh);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (sign[t] > 0) continue;
    std::swap(mesh.triangles(1, t), mesh.triangles(2, t));
    std::swap(result.source_corners(1, t), result.source_corners(2, t));
  }
  return result;
}

Geometry to_geometry(const TriangleMesh& mesh, std::string source, const Axes& axes) {
  Geometry geometry{.source = std::move(source), .kind = Kind::kMesh, .axes = axes};
  geometry.set_positions(mesh.vertices);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    geometry.add_element({mesh.triangles.col(t).data(), 3});
  }
  return geometry;
}

TriangleMesh submesh(const TriangleMesh& mesh, const std::vector<int>& triangles) {
  TriangleMesh part{mesh.vertices, mesh.triangles(Eigen::all, triangles)};
  compact(part);
  return part;
}

std::vector<int> twin_edges(const TriangleMesh& mesh) {
  const int edge_count = 3 * mesh.triangle_count();
  const auto each_edge = [&](const auto& visit) {
    for (int t = 0; t < mesh.triangle_count(); ++t) {
      const int* corners = &mesh.triangles(0, t);
      const auto visit_edge = [&](int k, int next) {
        visit(3 * t + k, std::min(corners[k], corners[next]), std::max(corners[k], corners[next]));
      };
      visit_edge(0, 1);
      visit_edge(1, 2);
      visit_edge(2, 0);
    }
  };
  std::vector<int> first(mesh.vertex_count() + 1, 0);
  each_edge([&](int /*edge*/, int lower, int /*upper*/) { ++first[lower]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<std::pair<int, int>> by_lower_end(edge_count);  // The upper end, and the edge.
  each_edge([&](int edge, int lower, int upper) { by_lower_end[--first[lower]] = {upper, edge}; });

  std::vector<int> twins(edge_count, kBorderEdge);
  std::vector<int> edge_to(mesh.vertex_count(), -1);  // The first from the vertex in hand.
  for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const auto fan = std::span(by_lower_end).first(first[vertex + 1]).subspan(first[vertex]);
    for (const auto& [upper, edge] : fan) {
      const int earlier = edge_to[upper];
      if (earlier < 0) {
        edge_to[upper] = edge;
      } else if (twins[earlier] == kBorderEdge) {
        twins[earlier] = edge;
        twins[edge] = earlier;
      } else {
        if (twins[earlier] >= 0) twins[twins[earlier]] = kNonManifoldEdge;
        twins[earlier] = twins[edge] = kNonManifoldEdge;
      }
    }
    for (const auto& [upper, edge] : fan) edge_to[upper] = -1;
  }
  return twins;
}

std::pair<std::vector<int>, int> vertex_pieces(const TriangleMesh& mesh) {
  DisjointSets pieces(mesh.vertex_count());
  for (const auto& triangle : mesh.triangles.colwise()) {
    pieces.join(triangle[0], triangle[1]);
    pieces.join(triangle[0], triangle[2]);
  }
  return pieces.labels();
}

Eigen::VectorXd vertex_areas(const TriangleMesh& mesh) {
  Eigen::VectorXd areas = Eigen::VectorXd::Zero(mesh.vertex_count());
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const double third = mesh.vector_area(t).norm() / 3;
    for (const int vertex : mesh.triangles.col(t)) areas[vertex] += third;
  }
  return areas;
}

Positions vertex_normals(const TriangleMesh& mesh) {
  Positions normals = Positions::Zero(3, mesh.vertex_count());
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Vec3 area = mesh.vector_area(t);
    const double size = area.norm();
    if (size == 0) continue;
    const auto angle = [&](int k) {
      const Vec3 apex = mesh.corner(t, k);
      return std::atan2(
          2 * size, (mesh.corner(t, (k + 1) % 3) - apex).dot(mesh.corner(t, (k + 2) % 3) - apex));
    };
    Vec3 angles(angle(0), angle(1), 0);
    angles[2] = std::numbers::pi - angles.sum();
    for (int k = 0; k < 3; ++k) normals.col(mesh.triangles(k, t)) += angles[k] / size * area;
  }
  for (auto normal : normals.colwise()) normal.normalize();
  return normals;
}

double mean_edge_length(const TriangleMesh& mesh) {
  double sum = 0;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    for (int k = 0; k < 3; ++k) sum += (mesh.corner(t, k) - mesh.corner(t, (k + 1) % 3)).norm();
  }
  return sum / (3.0 * mesh.triangle_count());
}

Eigen::AlignedBox3d bounds(const Positions& positions) {
  Eigen::AlignedBox3d box;
  for (const auto& position : positions.colwise()) box.extend(Vec3(position));
  return box;
}

}  // namespace sinew
