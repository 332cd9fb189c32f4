#include "core/curvenet/cut_mesh.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"

namespace sinew {
namespace {

/// A straight piece of a curve within one triangle, or along one of its edges.
struct Chord {
  Site from;
  Site to;
  double from_sample;
  double to_sample;
};

/// The chords of every triangle that a curve touches; none if it touches only an edge or corner.
std::map<int, std::vector<Chord>> lay_curves(const ClosestPointQuery& surface,
                                             const NetFrames& net) {
  const TriangleMesh& mesh = surface.mesh();
  std::vector<Site> sites(net.rest_samples().cols());
  parallel_for(static_cast<int>(sites.size()), 256, [&](int sample) {
    const SurfacePoint nearest = surface.closest(net.rest_samples().col(sample));
    sites[sample] = Site(mesh.triangles.col(nearest.triangle), nearest.weights);
  });

  const PathFinder finder(mesh);
  std::map<int, std::vector<Chord>> chords;
  for (const NetFrames::Curve& curve : net.curves()) {
    for (int sample = curve.first_sample; sample < curve.last_sample; ++sample) {
      const std::vector<Site> path = finder.path(sites[sample], sites[sample + 1]);
      std::vector<double> walked = {0};
      for (std::size_t k = 1; k < path.size(); ++k) {
        const Vec3 step = path[k].position(mesh.vertices) - path[k - 1].position(mesh.vertices);
        walked.push_back(walked.back() + step.norm());
      }
      if (walked.back() == 0) continue;
      for (std::size_t k = 0; k < path.size(); ++k) {
        for (const int triangle : finder.triangles_at(path[k])) {
          std::vector<Chord>& within = chords[triangle];
          if (k == 0 || !path[k - 1].lies_in(mesh.triangles.col(triangle))) {
            within.push_back({path[k], path[k], 0, 0});
          } else {
            within.push_back({path[k - 1], path[k], sample + walked[k - 1] / walked.back(),
                              sample + walked[k] / walked.back()});
          }
        }
      }
    }
  }
  return chords;
}

/// One side of an edge of the cut mesh, with its face on the left.
struct HalfEdge {
  Site from;
  Site to;
  std::optional<std::array<CutMesh::Tie, 2>> ties;  ///< At its two ends, if a curve runs along it.
};
using Face = std::vector<HalfEdge>;

/// The edges within one triangle, in the integer plane of its barycentric grid.
class Arrangement {
 public:
  Arrangement(Eigen::Vector3i triangle, const std::vector<Chord>& chords)
      : triangle_(std::move(triangle)) {
    std::array<std::map<int, Site>, 3> rims;  // The sites on each edge, by distance along it.
    for (int k = 0; k < 3; ++k) {
      rims[k][0] = Site(triangle_, Vec3::Unit(k));
      rims[k][Site::kSteps] = Site(triangle_, Vec3::Unit((k + 1) % 3));
      for (const Chord& chord : chords) {
        for (const Site& site : {chord.from, chord.to}) {
          if (is_on_edge(site, k)) rims[k][along(site, k)] = site;
        }
      }
      for (auto to = std::next(rims[k].begin()); to != rims[k].end(); ++to) {
        add(std::prev(to)->second, to->second);
        add(to->second, std::prev(to)->second).is_outside = true;
      }
    }
    for (const Chord& chord : chords) {
      if (chord.from != chord.to) add_chord(chord, rims);
    }
  }

  [[nodiscard]] std::vector<Face> faces() && {
    std::vector<Face> faces;
    for (auto first = edges_.begin(); first != edges_.end(); ++first) {
      Face face;
      bool is_outside = false;
      for (auto edge = first; !edge->second.is_walked; edge = following(edge->first)) {
        edge->second.is_walked = true;
        is_outside = is_outside || edge->second.is_outside;
        face.push_back({edge->first.first, edge->first.second, edge->second.ties});
      }
      if (!face.empty() && !is_outside) faces.push_back(std::move(face));
    }
    return faces;
  }

 private:
  using Ends = std::pair<Site, Site>;
  struct Edge {
    std::optional<std::array<CutMesh::Tie, 2>> ties;
    bool is_outside = false;
    bool is_walked = false;
  };

  [[nodiscard]] bool is_on_edge(const Site& site, int k) const {
    return site.weight_of(triangle_[(k + 2) % 3]) == 0;
  }
  [[nodiscard]] int along(const Site& site, int k) const {
    return site.weight_of(triangle_[(k + 1) % 3]);
  }
  Edge& add(const Site& from, const Site& to) { return edges_[{from, to}]; }

  void tie(const Site& from, const Site& to, double from_sample, double to_sample) {
    add(from, to).ties = {{{from_sample, kLeft}, {to_sample, kLeft}}};
    add(to, from).ties = {{{to_sample, kRight}, {from_sample, kRight}}};
  }

  void add_chord(const Chord& chord, const std::array<std::map<int, Site>, 3>& rims) {
    for (int k = 0; k < 3; ++k) {
      if (!is_on_edge(chord.from, k) || !is_on_edge(chord.to, k)) continue;
      // Along an edge it is no new cut, and it may pass other sites on the way.
      const int start = along(chord.from, k);
      const int end = along(chord.to, k);
      const auto sample = [&](int place) {
        return std::lerp(chord.from_sample, chord.to_sample, 1.0 * (place - start) / (end - start));
      };
      for (auto at = rims[k].find(start); at->first != end;) {
        const auto next = std::next(at, end > start ? 1 : -1);
        tie(at->second, next->second, sample(at->first), sample(next->first));
        at = next;
      }
      return;
    }
    tie(chord.from, chord.to, chord.from_sample, chord.to_sample);
  }

  /// The edge that leaves the end of `ends` next, clockwise from the way back.
  std::map<Ends, Edge>::iterator following(const Ends& ends) {
    const Site& pivot = ends.second;
    const auto bearing = [&](const Site& site) {
      // This rises with the angle, as atan2 does.
      const double x = along(site, 0) - along(pivot, 0);
      const double y = along(site, 1) - along(pivot, 1);
      return std::pair(std::copysign(1 - x / (std::abs(x) + std::abs(y)), y), site);
    };
    const auto back = bearing(ends.first);
    auto best = edges_.end();
    auto best_rank = std::pair(false, back);
    for (auto edge = edges_.lower_bound({pivot, Site()});
         edge != edges_.end() && edge->first.first == pivot; ++edge) {
      const auto ahead = bearing(edge->first.second);
      if (const auto rank = std::pair(ahead < back, ahead);
          best == edges_.end() || rank > best_rank) {
        best = edge;
        best_rank = rank;
      }
    }
    return best;
  }

  Eigen::Vector3i triangle_;
  std::map<Ends, Edge> edges_;
};

/// Corners that meet across an edge with no curve on it share a node.
void assign_nodes(const std::vector<Face>& faces, int vertex_count, CutMesh& cut) {
  std::vector<int> first_corner = {0};
  for (const Face& face : faces) {
    first_corner.push_back(first_corner.back() + static_cast<int>(face.size()));
  }
  const auto for_each_edge = [&](const auto& visit) {
    for (std::size_t f = 0; f < faces.size(); ++f) {
      const int count = static_cast<int>(faces[f].size());
      for (int k = 0; k < count; ++k) {
        visit(faces[f][k], first_corner[f] + k, first_corner[f] + (k + 1) % count);
      }
    }
  };

  DisjointSets wedges(first_corner.back());
  std::map<std::pair<Site, Site>, int> corner_on_edge;  // By the corner's site, then the far end's.
  for_each_edge([&](const HalfEdge& edge, int from, int to) {
    if (edge.ties) return;
    wedges.join(from, corner_on_edge.try_emplace({edge.from, edge.to}, from).first->second);
    wedges.join(to, corner_on_edge.try_emplace({edge.to, edge.from}, to).first->second);
  });

  std::vector<int> node_of_wedge(first_corner.back(), -1);
  const auto curve_node = [&](int corner, const Site& site) -> CutMesh::CurveNode& {
    int& node = node_of_wedge[wedges.find(corner)];
    if (node < 0) {
      node = vertex_count + static_cast<int>(cut.curve_nodes.size());
      cut.curve_nodes.push_back({site, {}});
    }
    return cut.curve_nodes[node - vertex_count];
  };
  for_each_edge([&](const HalfEdge& edge, int from, int to) {
    if (!edge.ties) return;
    curve_node(from, edge.from).ties.push_back((*edge.ties)[0]);
    curve_node(to, edge.to).ties.push_back((*edge.ties)[1]);
  });

  for (std::size_t f = 0; f < faces.size(); ++f) {
    std::vector<int>& loop = cut.cut_faces.emplace_back();
    for (int k = 0; k < std::ssize(faces[f]); ++k) {
      const int node = node_of_wedge[wedges.find(first_corner[f] + k)];
      if (node >= 0 || faces[f][k].from.size() == 1) {
        loop.push_back(node >= 0 ? node : faces[f][k].from.vertices[0]);
      }
    }
  }
}

}  // namespace

CutMesh cut_mesh(const ClosestPointQuery& surface, const NetFrames& net) {
  const TriangleMesh& mesh = surface.mesh();
  const std::map<int, std::vector<Chord>> chords = lay_curves(surface, net);
  CutMesh cut;
  std::vector<decltype(chords.begin())> cut_triangles;
  auto touched = chords.begin();
  for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    if (touched != chords.end() && touched->first == triangle) {
      cut_triangles.push_back(touched++);
    } else {
      cut.whole_triangles.push_back(triangle);
    }
  }
  std::vector<std::vector<Face>> faces_by_triangle(cut_triangles.size());
  parallel_for(static_cast<int>(cut_triangles.size()), 64, [&](int k) {
    const auto& [triangle, within] = *cut_triangles[k];
    faces_by_triangle[k] = Arrangement(mesh.triangles.col(triangle), within).faces();
  });
  std::vector<Face> faces;
  for (std::vector<Face>& some : faces_by_triangle)
    std::ranges::move(some, std::back_inserter(faces));
  assign_nodes(faces, mesh.vertex_count(), cut);
  return cut;
}

}  // namespace sinew
