#include "core/wig/fit/landmark_refit.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/base/similarity.h"
#include "core/geometry/errors.h"
#include "core/mesh/edge_paths.h"
#include "core/solve/laplacian.h"

namespace sinew {
namespace {

/// Skin this near the landmarks' centre may be in the disc, in diagonals of their box.
constexpr double kDiscSearchRadius = 1.5;
/// The disc is refined to at least this many edges per diagonal of the landmarks' box.
constexpr int kDiscResolution = 25;
/// A disc with over this share of the nearby triangles has leaked past its rim, in tenths.
constexpr long kLargestDiscTenths = 9;
/// The least cotangent weight of an edge in the harmonic map, without unit.
constexpr double kLeastCotangentWeight = 0.01;
/// The disc is the side nearest a point this far over the landmarks' centre, in their diagonals.
constexpr double kDiscSeedHeight = 0.4;

int nearest_vertex(const TriangleMesh& mesh, const Vec3& position) {
  int vertex = 0;
  (mesh.vertices.colwise() - position).colwise().squaredNorm().minCoeff(&vertex);
  return vertex;
}

/// A scalp, and the same triangles laid flat in the unit circle.
struct Disc {
  ClosestPointQuery curved;
  ClosestPointQuery flat;
};

/// The triangles that the rim parts from the rest of the skin, on the side that holds `inside`.
std::vector<int> enclosed(const TriangleMesh& mesh, const std::map<int, double>& rim, int inside) {
  DisjointSets regions(mesh.vertex_count());
  for (const auto& triangle : mesh.triangles.colwise()) {
    for (int k = 0; k < 3; ++k) {
      if (!rim.contains(triangle[k]) && !rim.contains(triangle[(k + 1) % 3]))
        regions.join(triangle[k], triangle[(k + 1) % 3]);
    }
  }
  std::vector<int> triangles;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (std::ranges::any_of(mesh.triangles.col(t),
                            [&](int v) { return regions.find(v) == regions.find(inside); })) {
      triangles.push_back(t);
    }
  }
  return triangles;
}

Disc cut_disc(const Head& head, const Positions& landmarks, const Vec3& inside) {
  const double size = bounds(landmarks).diagonal().norm();
  const Vec3 centre = landmarks.rowwise().mean();
  std::vector<int> nearby;
  const TriangleMesh& skin = head.skin().mesh();
  for (int t = 0; t < skin.triangle_count(); ++t) {
    if ((skin.centre(t) - centre).norm() < kDiscSearchRadius * size) nearby.push_back(t);
  }
  const TriangleMesh mesh =
      refined(nearby.empty() ? skin : submesh(skin, nearby), size / kDiscResolution, head);
  const EdgeGeodesics paths(mesh);

  std::map<int, double> rim;  // The angle of each vertex on it.
  const int count = static_cast<int>(landmarks.cols());
  for (int k = 0; k < count; ++k) {
    const auto path = paths.path(nearest_vertex(mesh, landmarks.col(k)),
                                 nearest_vertex(mesh, landmarks.col((k + 1) % count)));
    for (const auto& [vertex, distance] : path) {
      rim.emplace(vertex, 2 * std::numbers::pi *
                              (k + (distance > 0 ? distance / path.back().second : 0)) / count);
    }
  }
  const int seed = nearest_vertex(mesh, inside);
  const std::vector<int> triangles = enclosed(mesh, rim, seed);
  if (rim.size() < 3 || rim.contains(seed) ||
      10 * std::ssize(triangles) > kLargestDiscTenths * mesh.triangle_count()) {
    throw InputError(fmt::format(
        "{}: its landmarks do not enclose the scalp. List them in order around the hairline.",
        head.name()));
  }

  // Positive weights keep the flattened triangles from folding over.
  std::vector<Entry<double>> springs;
  std::vector<bool> is_held(mesh.vertex_count(), true);
  for (const int t : triangles) {
    const Vec3 weights = cotangent_weights(mesh.corner(t, 0), mesh.corner(t, 1), mesh.corner(t, 2));
    for (int k = 0; k < 3; ++k) {
      add_spring(mesh.triangles(k, t), mesh.triangles((k + 1) % 3, t),
                 std::max(weights[k], kLeastCotangentWeight), springs);
      is_held[mesh.triangles(k, t)] = rim.contains(mesh.triangles(k, t));
    }
  }
  VectorField flat = VectorField::Zero(4, mesh.vertex_count());
  for (const auto& [vertex, angle] : rim)
    flat.col(vertex) << std::cos(angle), std::sin(angle), 0, 0;
  SparseSolver(springs, is_held).solve(flat);
  return {ClosestPointQuery(submesh(mesh, triangles)),
          ClosestPointQuery(submesh({flat.topRows<3>(), mesh.triangles}, triangles))};
}

Vec3 same_place(const SurfacePoint& point, const ClosestPointQuery& other) {
  return Mat3(other.mesh().vertices(Eigen::all, other.mesh().triangles.col(point.triangle))) *
         point.weights;
}

}  // namespace

Geometry refit_by_landmarks(const Geometry& hair, const Roots& roots, const Head& source,
                            const Head& target, const LandmarkPairs& landmarks) {
  if (hair.kind != Kind::kCurves) {
    throw InputError(fmt::format(
        "{}: the landmark method moves only curves. Use the curvenet method.", hair.source));
  }
  const Similarity overall = fit_similarity(landmarks.source, landmarks.target);
  const Vec3 top = landmarks.source.rowwise().mean() +
                   kDiscSeedHeight * bounds(landmarks.source).diagonal().norm() * source.axes().up;
  const Disc from = cut_disc(source, landmarks.source, top);
  const Disc to = cut_disc(target, landmarks.target, overall(top));

  std::vector<Similarity> moves(hair.element_count());
  parallel_for(hair.element_count(), 256, [&](int strand) {
    const SurfacePoint old_place = from.curved.closest(roots.positions.col(strand));
    const SurfacePoint new_place = to.flat.closest(same_place(old_place, from.flat));
    Similarity& move = moves[strand] = overall;
    move.rotation = rotation_between(overall.rotation * from.curved.smooth_normal(old_place),
                                     to.curved.smooth_normal(new_place)) *
                    overall.rotation;
    move.translation += same_place(new_place, to.curved) - move(old_place.position);
  });
  Positions positions = overall.apply(hair.positions());
  for (int strand = 0; strand < hair.element_count(); ++strand) {
    for (const int point : hair.element(strand))
      positions.col(point) = moves[strand](hair.position(point));
  }
  Geometry result = deformed(hair, positions);
  result.axes = target.axes();
  return result;
}

}  // namespace sinew
