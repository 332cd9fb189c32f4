#include "core/geometry/defects.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/base/disjoint_sets.h"
#include "core/mesh/triangle_mesh.h"
#include "core/mesh/weld.h"

namespace sinew {
namespace {

class Inspector {
 public:
  explicit Inspector(const Geometry& geometry) : geometry_(geometry) {}

  std::vector<Defect> run() && {
    if (geometry_.kind == Kind::kPoints) return {};
    inspect_points();
    if (geometry_.kind == Kind::kCurves) inspect_curves();
    if (geometry_.kind == Kind::kMesh && geometry_.element_count() > 0) inspect_mesh();
    return std::move(found_);
  }

 private:
  struct Edge {
    int low;
    int high;
    int face;
    bool rises;

    auto operator<=>(const Edge&) const = default;
  };

  void add(const char* name, const char* description, std::vector<int> indices,
           Domain domain = Domain::kElement) {
    std::ranges::sort(indices);
    indices.erase(std::ranges::unique(indices).begin(), indices.end());
    if (!indices.empty()) found_.push_back({name, description, domain, std::move(indices)});
  }

  void inspect_points() {
    std::vector<bool> is_used(geometry_.point_count());
    for (const int point : geometry_.corners) is_used[point] = true;
    std::vector<int> unused;
    for (int point = 0; point < geometry_.point_count(); ++point) {
      if (!is_used[point]) unused.push_back(point);
    }
    add("unused_points", "points that nothing uses", unused, Domain::kPoint);
  }

  void inspect_curves() {
    std::vector<int> empty;
    std::vector<int> stalled;
    for (int curve = 0; curve < geometry_.element_count(); ++curve) {
      const auto points = geometry_.element(curve);
      std::size_t stalls = 0;
      for (std::size_t k = 1; k < points.size(); ++k)
        stalls += geometry_.points.col(points[k]) == geometry_.points.col(points[k - 1]) ? 1 : 0;
      if (stalls + 1 >= points.size()) {
        empty.push_back(curve);
      } else if (stalls > 0 && geometry_.basis == Basis::kLinear) {
        stalled.push_back(curve);
      }
    }
    add("empty_curves", "curves with no length", empty);
    add("repeated_points", "curves with a point twice in a row", stalled);
  }

  void inspect_mesh() {
    welded_ = weld(geometry_);
    std::vector<bool> is_seen(welded_.vertices.cols());
    std::vector<int> unwelded;
    for (int point = 0; point < geometry_.point_count(); ++point) {
      const int vertex = welded_.vertex_of_point[point];
      if (vertex < 0) continue;
      if (is_seen[vertex]) unwelded.push_back(point);
      is_seen[vertex] = true;
    }
    add("unwelded_points", "points that lie on an earlier one", unwelded, Domain::kPoint);
    inspect_faces();
    inspect_edges();
  }

  void inspect_faces() {
    std::vector<int> empty;
    std::vector<int> repeated;
    std::vector<int> concave;
    std::set<std::vector<int>> seen;
    volumes_.resize(geometry_.element_count());
    const Vec3 centre = welded_.vertices.rowwise().mean();
    for (int face = 0; face < geometry_.element_count(); ++face) {
      std::vector<int> loop(geometry_.element(face).begin(), geometry_.element(face).end());
      for (int& corner : loop) corner = welded_.vertex_of_point[corner];
      const auto at = [&](std::size_t k) -> Vec3 {
        return welded_.vertices.col(loop[k % loop.size()]);
      };
      Vec3 area = Vec3::Zero();
      double perimeter = 0;
      for (std::size_t k = 0; k < loop.size(); ++k) {
        area += (at(k) - at(0)).cross(at(k + 1) - at(0));
        perimeter += (at(k + 1) - at(k)).norm();
      }
      std::vector<int> key = loop;
      std::ranges::sort(key);
      if (area.norm() <= 1e-7 * perimeter * perimeter) {
        empty.push_back(face);
        continue;
      }
      if (!seen.insert(std::move(key)).second) {
        repeated.push_back(face);
        continue;
      }
      kept_.push_back(face);
      volumes_[face] = area.dot(at(0) - centre);
      for (std::size_t k = 0; k < loop.size(); ++k) {
        const int from = loop[k];
        const int to = loop[(k + 1) % loop.size()];
        if (from != to) edges_.push_back({std::min(from, to), std::max(from, to), face, from < to});
        const Vec3 bend = (at(k + 1) - at(k)).cross(at(k + 2) - at(k + 1));
        if (bend.dot(area) < -1e-3 * area.squaredNorm()) concave.push_back(face);
      }
    }
    add("empty_faces", "faces with no area", empty);
    add("repeated_faces", "faces that repeat an earlier one", repeated);
    add("concave_faces", "concave faces", concave);
  }

  void inspect_edges() {
    std::ranges::sort(edges_);
    std::vector<int> open;
    std::vector<int> branching;
    std::vector<int> opposed;
    DisjointSets pieces(geometry_.element_count());
    for (auto first = edges_.begin(), last = first; first != edges_.end(); first = last) {
      last = std::find_if(first, edges_.end(), [&](const Edge& edge) {
        return edge.low != first->low || edge.high != first->high;
      });
      for (auto edge = first; edge != last; ++edge) {
        pieces.join(first->face, edge->face);
        if (last - first == 1) open.push_back(edge->face);
        if (last - first > 2) branching.push_back(edge->face);
        if (last - first == 2 && first->rises == first[1].rises) opposed.push_back(edge->face);
      }
    }
    add("open_edges", "faces at a hole or a border", open);
    add("branching_edges", "faces at an edge of three or more", branching);
    add("mixed_winding", "faces wound against a neighbour", opposed);

    std::vector<int> sizes(geometry_.element_count());
    std::vector<double> volumes(geometry_.element_count());
    for (const int face : kept_) {
      ++sizes[pieces.find(face)];
      volumes[pieces.find(face)] += volumes_[face];
    }
    for (const auto* unsound : {&open, &branching, &opposed}) {
      for (const int face : *unsound) volumes[pieces.find(face)] = 0;
    }
    const auto largest = std::ranges::max_element(sizes) - sizes.begin();
    std::vector<int> loose;
    std::vector<int> inverted;
    for (const int face : kept_) {
      if (sizes[face] > 0 && face != largest) loose.push_back(face);
      if (volumes[face] < 0) inverted.push_back(face);
    }
    add("loose_parts", "parts apart from the largest, by their first faces", loose);
    add("inside_out", "closed parts that face inwards, by their first faces", inverted);
  }

  const Geometry& geometry_;
  Welded welded_;
  std::vector<int> kept_;
  std::vector<double> volumes_;  // Under each face, in proportion.
  std::vector<Edge> edges_;
  std::vector<Defect> found_;
};

}  // namespace

std::vector<Defect> find_defects(const Geometry& geometry) { return Inspector(geometry).run(); }

}  // namespace sinew
