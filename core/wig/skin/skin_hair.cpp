#include "core/wig/skin/skin_hair.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/mesh/edge_paths.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/skin/skin_roots.h"
#include "core/wig/skin/skin_zones.h"

// Lengths are in widths of the source's cranium.
namespace sinew {
namespace {

/// A root turns with the skin within this share of the hair's usual reach, kept to a range. Long
/// hair would magnify each wrinkle, and a lash must turn with no more than its lid.
constexpr double kTurnRadiusShare = 0.15;
constexpr double kLeastTurnRadius = 0.005;
constexpr double kMostTurnRadius = 0.1;
constexpr double kPatchMargin = 0.05;

/// The median distance from a root to the nearest other.
double usual_spacing(const Positions& roots) {
  const Points local = (roots.colwise() - roots.col(0)).cast<float>();
  const NearestPoints<3> tree(local);
  std::vector<double> gaps(roots.cols());
  parallel_for(static_cast<int>(gaps.size()), 1024, [&](int k) {
    std::array<NearestPoints<3>::Match, 2> matches{};
    if (tree.nearest(local.col(k), matches) == 2) gaps[k] = matches[1].distance;
  });
  return percentile(std::move(gaps), 0.5);
}

}  // namespace

SkinHair::SkinHair(const Geometry& hair, const Head& source)
    : hair_(hair),
      width_(source.width()),
      up_(source.axes().of_scene().up),
      heights_(hair.point_count()) {
  const ClosestPointQuery body = source.body();
  body_ = body.mesh();
  roots_ = find_skin_roots(hair, source, body);
  parallel_for(hair.point_count(), 512, [&](int point) {
    heights_[point] = static_cast<float>(source.skin().closest(hair.position(point)).distance);
  });
  bind_patch(body, source);
  if (hair.kind == Kind::kMesh) bind_cards();
}

void SkinHair::bind_patch(const ClosestPointQuery& body, const Head& source) {
  const SkinZones zones(source);
  head_areas_ = vertex_areas(body_);
  for (int v = 0; v < body_.vertex_count(); ++v) {
    if (zones.head_share(body_.vertices.col(v)) < 1) head_areas_[v] = 0;
  }
  follicles_.resize(roots_.points.size());
  std::vector<double> reaches(follicles_.size());
  parallel_for(static_cast<int>(follicles_.size()), 512, [&](int k) {
    const SurfacePoint place = body.closest(roots_.positions.col(k));
    follicles_[k] = {body_.triangles.col(place.triangle), place.weights, place.position,
                     zones.head_share(place.position)};
    if (hair_.kind == Kind::kMesh) return;
    for (const int point : hair_.element(k))
      reaches[k] = std::max(reaches[k], (hair_.position(point) - place.position).norm());
  });
  if (hair_.kind == Kind::kMesh) reaches.assign(heights_.begin(), heights_.end());
  const double radius = std::clamp(kTurnRadiusShare * percentile(std::move(reaches), 0.75),
                                   kLeastTurnRadius * width_, kMostTurnRadius * width_);

  std::vector<int> under_roots;
  for (const Follicle& follicle : follicles_)
    under_roots.insert(under_roots.end(), follicle.vertices.begin(), follicle.vertices.end());
  std::ranges::sort(under_roots);
  under_roots.erase(std::ranges::unique(under_roots).begin(), under_roots.end());
  const double margin = kPatchMargin * width_ + 2 * radius;
  const double spacing = usual_spacing(roots_.positions);
  const Eigen::VectorXd distances = EdgeGeodesics(body_).distances(under_roots, margin + spacing);
  std::vector<int> between;
  std::vector<int> around;
  for (int t = 0; t < body_.triangle_count(); ++t) {
    const Vec3 own = distances(body_.triangles.col(t));
    if (own.maxCoeff() <= spacing) between.push_back(t);
    if (own.minCoeff() < margin) around.push_back(t);
  }
  patch_ = region_of(between);
  surroundings_ = region_of(around);
  std::vector<int> place_of(body_.vertex_count());
  for (int v = 0; v < surroundings_.mesh.vertex_count(); ++v)
    place_of[surroundings_.vertices[v]] = v;
  for (Follicle& follicle : follicles_) {
    for (int& vertex : follicle.vertices) vertex = place_of[vertex];
  }
  rotations_.emplace(surroundings_.mesh, radius);
}

SkinHair::Region SkinHair::region_of(const std::vector<int>& triangles) const {
  Region region{submesh(body_, triangles)};
  region.vertices.resize(region.mesh.vertex_count());
  for (int t = 0; t < region.mesh.triangle_count(); ++t) {
    for (int k = 0; k < 3; ++k)
      region.vertices[region.mesh.triangles(k, t)] = body_.triangles(k, triangles[t]);
  }
  return region;
}

void SkinHair::bind_cards() {
  // Springs as weak as their edges are long interpolate linearly along a strip.
  constexpr double kShortestSpring = 1e-4;
  constexpr double kSlack = 1e-9;  // Holds a point that no card uses.
  neighbours_.resize(hair_.point_count());
  std::vector<Entry<double>> springs;
  const auto link = [&](int a, int b) {
    if (a == b) return;
    const double length = (hair_.points.col(a) - hair_.points.col(b)).norm() / width_;
    add_spring(a, b, 1 / std::max(length, kShortestSpring), springs);
    neighbours_[a].push_back(b);
    neighbours_[b].push_back(a);
  };
  for (int face = 0; face < hair_.element_count(); ++face) {
    const auto points = hair_.element(face);
    for (std::size_t k = 0; k < points.size(); ++k)
      link(points[k], points[(k + 1) % points.size()]);
  }
  const CleanMesh cleaned = clean(hair_);
  std::vector<int> latest_point(cleaned.mesh.vertex_count(), -1);
  for (int point = 0; point < hair_.point_count(); ++point) {
    springs.push_back({point, point, kSlack});
    const int vertex = cleaned.vertex_of_point[point];
    if (vertex < 0) continue;
    if (latest_point[vertex] >= 0) link(point, latest_point[vertex]);
    latest_point[vertex] = point;
  }
  std::vector<bool> is_root(hair_.point_count());
  for (const int point : roots_.points) is_root[point] = true;
  between_roots_ = SparseSolver(springs, is_root);
}

Geometry SkinHair::patch() const {
  return to_geometry(patch_.mesh, "the skin under " + hair_.source, hair_.axes);
}

std::size_t SkinHair::byte_size() const {
  constexpr std::size_t kBytesPerVertex = 100;
  return 2 * hair_.byte_size() + follicles_.size() * sizeof(Follicle) +
         kBytesPerVertex *
             (body_.vertex_count() + 2 * surroundings_.vertices.size() + neighbours_.size()) +
         (rotations_ ? rotations_->byte_size() : 0) + between_roots_.byte_size();
}

}  // namespace sinew
