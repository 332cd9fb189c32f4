#include "core/wrap/mesh_wrap.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/wrap/affine_carrier.h"
#include "core/wrap/affine_icp.h"
#include "core/wrap/affine_wrap.h"
#include "core/wrap/guide_curves.h"
#include "core/wrap/landmark_pairs.h"
#include "core/wrap/masks.h"
#include "core/wrap/relax.h"
#include "core/wrap/wrap_quality.h"

namespace sinew {
namespace {

constexpr double kLooseShare = 0.15;  // Of the largest piece's area. A smaller piece is carried.
constexpr double kLeastMatchedShare = 0.1;
constexpr double kFarthestLandmark = 0.05;  // Of its mesh's diagonal.
constexpr double kWarpRadius =
    0.8;  // The RMS radius that the source has in the frame of a RbfWarp.
constexpr int kWarpSamples = 2000;
constexpr int kPullSamples = 12000;
constexpr double kWarpFrom = 2e-3;  // The mean gap, in RMS radii, that calls for one.

/// One of the two meshes, cleaned and masked.
struct Side {
  Side(const Geometry& geometry, const Geometry* mask, const std::vector<std::string>& names)
      : cleaned(clean(geometry)), masked(masked_corners(geometry, cleaned, mask, names)) {
    const TriangleMesh& mesh = cleaned.mesh;
    for (int t = 0; t < mesh.triangle_count(); ++t) {
      if (masked.col(t).mean() < 0.5 && !mesh.vector_area(t).isZero(0)) unmasked.push_back(t);
    }
    if (unmasked.empty()) {
      throw InputError(fmt::format("{}: all of it is masked. Mask less.", geometry.source));
    }
  }

  /// Masked faces too. Only landmarks and curves need it, so it is built on first use.
  const ClosestPointQuery& whole() { return whole_ ? *whole_ : whole_.emplace(cleaned.mesh); }

  CleanMesh cleaned;
  Eigen::Matrix3Xd masked;
  std::vector<int> unmasked;

 private:
  std::optional<ClosestPointQuery> whole_;
};

/// The triangles of the pieces that are large enough, where unmasked, to be wrapped themselves.
std::vector<int> skin_triangles(const Side& side) {
  const TriangleMesh& mesh = side.cleaned.mesh;
  const auto [piece_of, count] = vertex_pieces(mesh);
  Eigen::VectorXd areas = Eigen::VectorXd::Zero(count);
  for (const int t : side.unmasked)
    areas[piece_of[mesh.triangles(0, t)]] += mesh.vector_area(t).norm();
  const double least = kLooseShare * areas.maxCoeff();
  std::vector<int> skin;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (areas[piece_of[mesh.triangles(0, t)]] >= least) skin.push_back(t);
  }
  return skin;
}

TriangleMesh unmasked_skin(const Side& side) {
  std::vector<int> both;
  std::ranges::set_intersection(skin_triangles(side), side.unmasked, std::back_inserter(both));
  return submesh(side.cleaned.mesh, both);
}

void require_on_mesh(const Geometry& owner, const Positions& landmarks, const Geometry& named,
                     const ClosestPointQuery& surface) {
  const double farthest = kFarthestLandmark * bounds(surface.mesh().vertices).diagonal().norm();
  for (const auto& landmark : landmarks.colwise()) {
    const double gap = std::abs(surface.closest(landmark).distance);
    if (gap <= farthest) continue;
    throw InputError(
        fmt::format("{}: its point ({:.4g}) is {:.3g} off {}. Place it on that mesh, in the same "
                    "units and axes.",
                    owner.source, fmt::join(landmark, ", "), gap, named.source));
  }
}

void require_valid(const WrapOptions& options) {
  require_in_range(parameters::Wrap::kStiffness, options.stiffness);
  if ((options.source_landmarks == nullptr) != (options.target_landmarks == nullptr)) {
    throw InputError("Only one mesh has landmarks. Give them for both, or for neither.");
  }
  if ((options.source_curves == nullptr) != (options.target_curves == nullptr)) {
    throw InputError("Only one mesh has guiding curves. Give them for both, or for neither.");
  }
}

PointPairs aligning_pairs(const PointPairs& landmarks, const GuideCurves& curves) {
  PointPairs all = landmarks;
  all.append(curves.centres());
  return are_spread(all.from) && are_spread(all.to) ? all : landmarks;
}

void turn_over(TriangleMesh& mesh) { mesh.triangles.row(1).swap(mesh.triangles.row(2)); }

/// Whether `source` mostly has its back to the side that `target` faces.
bool are_opposed(const UnitSurface& source, const ClosestPointQuery& target) {
  const SurfaceSamples samples = source.samples(500);
  double agreement = 0;
  for (int k = 0; k < samples.size(); ++k) {
    const Vec3 normal = target.smooth_normal(target.closest(source.frame(samples.points.col(k))));
    agreement += samples.weights[k] * normal.dot(source.frame.rotation * samples.normals.col(k));
  }
  return agreement < 0;
}

/// A smooth bend of space that brings broad features together, such as an ear and an ear.
Positions warped(const RelaxSource& skin, const UnitSurface& source,
                 const ClosestPointQuery& target, const std::stop_token& stop) {
  const Similarity frame = source.frame * Similarity{.scale = 1 / kWarpRadius};
  const double spacing = kWarpRadius * std::sqrt(2 * source.area / kWarpSamples);
  const Similarity to_local = frame.inverse();
  Eigen::AlignedBox3d region = bounds(to_local.apply(source.surface.mesh().vertices));
  region = {region.min() - Vec3::Constant(0.5), region.max() + Vec3::Constant(0.5)};
  const SurfaceSamples from = sample_surface(source.surface, frame, region, spacing);
  const SurfaceSamples to = sample_surface(target, frame, region, spacing);
  if (from.size() == 0 || to.size() == 0) return skin.rest.vertices;
  const PointPairs landmarks{to_local.apply(skin.landmarks.from),
                             to_local.apply(skin.landmarks.to)};
  return frame.apply(
      RbfWarp::fit(from, to, landmarks, stop).apply(to_local.apply(skin.rest.vertices)));
}

SurfaceSamples in_scene(const SurfaceSamples& samples, const Similarity& frame) {
  return {frame.apply(samples.points), frame.rotation * samples.normals, samples.weights};
}

/// The part of `side` that is wrapped, placed by `map`. `vertices` gets their numbers in `side`.
RelaxSource aligned_skin(const Side& side, const Eigen::Affine3d& map, std::vector<int>& vertices) {
  const TriangleMesh& mesh = side.cleaned.mesh;
  const std::vector<int> triangles = skin_triangles(side);
  RelaxSource skin{submesh(mesh, triangles)};
  skin.rest.vertices = map * skin.rest.vertices;
  skin.start = skin.rest.vertices;
  // A vertex on the rim of a mask is still free, since it belongs to a free face.
  skin.freedom.setZero(skin.rest.vertex_count());
  skin.face_of_triangle.reserve(triangles.size());
  vertices.resize(skin.rest.vertex_count());
  for (int k = 0; k < std::ssize(triangles); ++k) {
    const int t = triangles[k];
    skin.face_of_triangle.push_back(side.cleaned.face_of_triangle[t]);
    for (int corner = 0; corner < 3; ++corner) {
      const int vertex = skin.rest.triangles(corner, k);
      vertices[vertex] = mesh.triangles(corner, t);
      skin.freedom[vertex] = std::max(skin.freedom[vertex], 1 - side.masked(corner, t));
    }
  }
  return skin;
}

/// Where places on or near `rest` go, when its vertices go to `moved`.
Positions follow(const Positions& places, const TriangleMesh& rest, const Positions& moved) {
  Positions result = places;
  if (places.cols() == 0) return result;
  const ClosestPointQuery surface(rest);
  for (auto place : result.colwise()) {
    const SurfacePoint foot = surface.closest(place);
    place +=
        Mat3(moved(Eigen::all, rest.triangles.col(foot.triangle))) * foot.weights - foot.position;
  }
  return result;
}

/// All the source's points: the skin's where they were `wrapped` to, and the rest carried along.
Positions with_loose_parts(Positions points, const CleanMesh& cleaned,
                           const std::vector<int>& skin_vertices, const Positions& aligned,
                           const Positions& wrapped, const std::stop_token& stop) {
  std::vector<int> in_skin(cleaned.mesh.vertex_count(), -1);
  for (int k = 0; k < std::ssize(skin_vertices); ++k) in_skin[skin_vertices[k]] = k;
  const auto [piece_of, count] = vertex_pieces(cleaned.mesh);
  std::vector<std::vector<int>> loose(count);
  for (int point = 0; point < points.cols(); ++point) {
    const int vertex = cleaned.vertex_of_point[point];
    if (vertex < 0) {
      loose.push_back({point});
    } else if (in_skin[vertex] < 0) {
      loose[piece_of[vertex]].push_back(point);
    } else {
      points.col(point) = wrapped.col(in_skin[vertex]);
    }
  }
  std::erase_if(loose, [](const std::vector<int>& piece) { return piece.empty(); });
  if (loose.empty()) return points;
  const AffineCarrier carrier(aligned, wrapped);
  parallel_for(static_cast<int>(loose.size()), 16, [&](int k) {
    throw_if_stopped(stop);
    points(Eigen::all, loose[k]) = carrier.carry(points(Eigen::all, loose[k]));
  });
  return points;
}

}  // namespace

Geometry wrap_mesh(const Geometry& source, const Geometry& target, const WrapOptions& options,
                   Report& report, const std::stop_token& stop) {
  require_valid(options);
  Side from(source, options.source_mask, options.masked);
  Side to(target, options.target_mask, {});
  PointPairs landmarks;
  if (options.source_landmarks != nullptr) {
    landmarks =
        pair_landmarks(*options.source_landmarks, *options.target_landmarks, report.warnings);
    require_on_mesh(*options.source_landmarks, landmarks.from, source, from.whole());
    require_on_mesh(*options.target_landmarks, landmarks.to, target, to.whole());
  }
  GuideCurves curves;
  if (options.source_curves != nullptr) {
    curves = GuideCurves(*options.source_curves, *options.target_curves);
    const PointPairs traces = curves.traces();
    require_on_mesh(*options.source_curves, traces.from, source, from.whole());
    require_on_mesh(*options.target_curves, traces.to, target, to.whole());
  }
  throw_if_stopped(stop);

  const bool relaxes = options.mode == WrapMode::kRelax;
  const ClosestPointQuery surface(submesh(to.cleaned.mesh, to.unmasked));
  TriangleMesh free_skin = unmasked_skin(from);
  const UnitSurface target_skin(ClosestPointQuery(unmasked_skin(to)), target.axes.rotation());
  const AffineFit fit =
      AffineWrap(free_skin, source.axes)
          .search(target_skin.surface, {target.axes, aligning_pairs(landmarks, curves), relaxes},
                  stop);
  if (options.source_curves != nullptr)
    landmarks.append(curves.point_pairs(from.whole(), to.whole(), fit.map));
  if (fit.is_ambiguous) {
    report.warnings.push_back(fmt::format(
        "{} fits {} about as well when turned another way. The turn nearest upright was taken; "
        "add landmarks to choose.",
        source.source, target.source));
  }
  if (fit.is_clamped) {
    report.warnings.push_back(
        fmt::format("{} would collapse or be drawn out to fit {}, so its stretch was clamped to a "
                    "factor of {}.",
                    source.source, target.source, kMostStrain));
  }

  std::vector<int> skin_vertices;
  RelaxSource skin = aligned_skin(from, fit.map, skin_vertices);
  skin.landmarks = {fit.map * landmarks.from, landmarks.to};
  Positions points = fit.map * source.positions();
  Positions wrapped = skin.rest.vertices;
  if (relaxes) {
    free_skin.vertices = fit.map * free_skin.vertices;
    UnitSurface placed(ClosestPointQuery(free_skin), target.axes.rotation());
    if ((placed.is_sheet || target_skin.is_sheet) && are_opposed(placed, target_skin.surface)) {
      turn_over(skin.rest);
      turn_over(free_skin);
      placed.surface = ClosestPointQuery(free_skin);
    }
    // A warp is too coarse to improve on a close fit, and would slide the mesh about.
    if (fit.distance > kWarpFrom * placed.frame.scale) {
      skin.start = warped(skin, placed, target_skin.surface, stop);
    }
    SurfaceSamples samples = in_scene(target_skin.samples(kPullSamples), target_skin.frame);
    samples.weights *= target_skin.area * target_skin.frame.scale * target_skin.frame.scale;
    const CorrespondenceFinder finder(surface, std::move(samples), placed.frame.scale);
    wrapped = relax_onto(skin, finder, options.stiffness, stop);

    const Correspondences correspondences = finder.onto_target({wrapped, skin.rest.triangles});
    const Eigen::VectorXd areas = vertex_areas(skin.rest).cwiseProduct(skin.freedom);
    if (!(correspondences.weights.dot(areas) >= kLeastMatchedShare * areas.sum())) {
      throw SolveError(fmt::format(
          "{}: less than a tenth of it finds a match on {}. Add landmarks, or mask what the target "
          "lacks.",
          source.source, target.source));
    }
    for (int vertex = 0; options.snap && vertex < wrapped.cols(); ++vertex) {
      if (correspondences.weights[vertex] == 0) continue;
      const Vec3 position = wrapped.col(vertex);
      wrapped.col(vertex) += skin.freedom[vertex] * (surface.closest(position).position - position);
    }
    points = with_loose_parts(std::move(points), from.cleaned, skin_vertices, skin.rest.vertices,
                              wrapped, stop);
  }

  const PointPairs reached{follow(skin.landmarks.from, skin.rest, wrapped), landmarks.to};
  const std::vector<Figure> figures =
      wrap_figures({fit, skin.rest, skin.face_of_triangle, skin.freedom, wrapped, reached, surface,
                    bounds(to.cleaned.mesh.vertices).diagonal().norm()},
                   options);
  report.figures.insert(report.figures.end(), figures.begin(), figures.end());
  Geometry result = deformed(source, points);
  result.axes = target.axes;
  return result;
}

}  // namespace sinew
