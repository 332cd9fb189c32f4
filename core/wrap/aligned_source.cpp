#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/wrap/affine_icp.h"
#include "core/wrap/character/like_cavities.h"
#include "core/wrap/landmark_pairs.h"
#include "core/wrap/placed_source.h"

namespace sinew {
namespace {

constexpr double kLooseShare = 0.15;  // Of the largest piece's area. A smaller piece is carried.
/// The RMS radius that the source has in the frame of a RbfWarp.
constexpr double kWarpRadius = 0.8;
constexpr int kWarpSamples = 2000;
constexpr int kPullSamples = 12000;
constexpr double kWarpFrom = 2e-3;  // The mean gap, in RMS radii, that calls for a warp.
/// In skull radii. Facial landmarks that the alignment, or the warp, leaves farther apart are not
/// to be trusted.
constexpr double kFarthestFeature = 0.5;
constexpr double kFarthestWarpedFeature = 0.15;
/// About a millimetre. An alignment that leaves a smaller mean gap knows better than they do.
constexpr double kFeaturePrecision = 0.015;
/// With fewer facial landmarks in common, it is not certain that both meshes have faces.
constexpr int kFewestFeatures = 4;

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
Positions warped(const Positions& vertices, const PointPairs& pairs, const UnitSurface& source,
                 const ClosestPointQuery& target, const std::stop_token& stop) {
  const Similarity frame = source.frame * Similarity{.scale = 1 / kWarpRadius};
  const double spacing = kWarpRadius * std::sqrt(2 * source.area / kWarpSamples);
  const Similarity to_local = frame.inverse();
  Eigen::AlignedBox3d region = bounds(to_local.apply(source.surface.mesh().vertices));
  region = {region.min() - Vec3::Constant(0.5), region.max() + Vec3::Constant(0.5)};
  const SurfaceSamples from = sample_surface(source.surface, frame, region, spacing);
  const SurfaceSamples to = sample_surface(target, frame, region, spacing);
  if (from.size() == 0 || to.size() == 0) return vertices;
  const PointPairs landmarks{to_local.apply(pairs.from), to_local.apply(pairs.to)};
  return frame.apply(RbfWarp::fit(from, to, landmarks, stop).apply(to_local.apply(vertices)));
}

SurfaceSamples in_scene(const SurfaceSamples& samples, const Similarity& frame) {
  return {frame.apply(samples.points), frame.rotation * samples.normals, samples.weights};
}

PointPairs facial_features(const PlacingProblem& problem) {
  const auto& from = problem.source.character;
  const auto& to = problem.target.character;
  return from && to ? shared_facial_landmarks(*from, *to) : PointPairs{};
}

/// The target's skin, or for a head that goes onto a body, as much of it as the head could cover.
TriangleMesh skin_to_cover(const PlacingProblem& problem, const TriangleMesh& source) {
  TriangleMesh skin = problem.target.unmasked_skin(problem.target.body ? 0 : kLooseShare);
  const auto& from = problem.source.character;
  const auto& to = problem.target.character;
  if (!from || !to || problem.source.body || !problem.target.body ||
      problem.landmarks.from.cols() > 0 || facial_features(problem).from.cols() < kFewestFeatures)
    return skin;
  const double reach =
      (source.vertices.colwise() - from->skull.centre).colwise().norm().maxCoeff() *
      to->skull.radius / from->skull.radius;
  const std::vector<int> near = indices_where(skin.triangle_count(), [&](int t) {
    return (skin.centre(t) - to->skull.centre).norm() < 1.1 * reach;
  });
  return near.empty() ? skin : submesh(skin, near);
}

AffineSearch search_of(const PlacingProblem& problem) {
  AffineSearch search{problem.target.geometry.axes,
                      aligning_pairs(problem.landmarks, problem.curves),
                      problem.options.mode == WrapMode::kRelax, facial_features(problem)};
  const auto& from = problem.source.character;
  const auto& to = problem.target.character;
  if (!from || !to || search.hints.from.cols() < kFewestFeatures) {
    search.hints = {};
    return search;
  }
  search.hints.append({from->skull.centre, to->skull.centre});
  search.hint_reach = kFarthestFeature * to->skull.radius;
  return search;
}

/// The faces' landmarks, if they all agree with the warp, which has not seen them. On a smooth face
/// they are only guesses. A user's own take their place.
PointPairs agreeing_features(const PlacingProblem& problem, const AffineFit& fit,
                             const RelaxSource& skin) {
  const auto& target = problem.target.character;
  if (!target || skin.landmarks.from.cols() > 0 ||
      fit.distance < kFeaturePrecision * target->skull.radius)
    return {};
  PointPairs features = facial_features(problem);
  features.from = fit.map * features.from;
  for (Eigen::Index k = 0; k < features.from.cols(); ++k) {
    const Vec3 place = features.from.col(k);
    Eigen::Index near = 0;
    (skin.rest.vertices.colwise() - place).colwise().squaredNorm().minCoeff(&near);
    const Vec3 moved = place + skin.start.col(near) - skin.rest.vertices.col(near);
    if ((moved - features.to.col(k)).norm() > kFarthestWarpedFeature * target->skull.radius)
      return {};
  }
  return features;
}

void warn_of(const AffineFit& fit, const Geometry& source, const Geometry& target, Report& report) {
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
}

}  // namespace

PlacedSource place_by_alignment(const PlacingProblem& problem, Report& report) {
  const Geometry& source = problem.source.geometry;
  const Geometry& target = problem.target.geometry;
  const bool relaxes = problem.options.mode == WrapMode::kRelax;
  TriangleMesh free_skin = problem.source.unmasked_skin(kLooseShare);
  UnitSurface target_skin(ClosestPointQuery(skin_to_cover(problem, free_skin)),
                          target.axes.rotation());
  const AffineFit fit = AffineWrap(free_skin, source.axes)
                            .search(target_skin.surface, search_of(problem), problem.stop);
  warn_of(fit, source, target, report);
  PointPairs landmarks = problem.landmarks;
  if (problem.options.source_curves != nullptr) {
    landmarks.append(
        problem.curves.point_pairs(problem.source.whole(), problem.target.whole(), fit.map));
  }

  if (unmask_like_cavities(
          problem.source, problem.target, [&](int) { return fit.map; }, problem.stop)) {
    free_skin = problem.source.unmasked_skin(kLooseShare);
    target_skin = {ClosestPointQuery(skin_to_cover(problem, free_skin)), target.axes.rotation()};
  }
  PlacedSource placed(problem.source, problem.source.skin_triangles(kLooseShare));
  RelaxSource& skin = placed.skin;
  placed.fit = fit;
  placed.points = fit.map * placed.points;
  placed.original.maps.assign(placed.vertices.size(), fit.map.linear());
  skin.rest.vertices = fit.map * skin.rest.vertices;
  skin.start = skin.rest.vertices;
  skin.landmarks = {fit.map * landmarks.from, landmarks.to};
  if (!relaxes) return placed;

  free_skin.vertices = fit.map * free_skin.vertices;
  UnitSurface aligned(ClosestPointQuery(free_skin), target.axes.rotation());
  if ((aligned.is_sheet || target_skin.is_sheet) && are_opposed(aligned, target_skin.surface)) {
    for (TriangleMesh* mesh : {&skin.rest, &placed.original.mesh, &free_skin}) turn_over(*mesh);
    aligned.surface = ClosestPointQuery(free_skin);
  }
  // A warp is too coarse to improve on a close fit, and would slide the mesh about.
  if (fit.distance > kWarpFrom * aligned.frame.scale) {
    skin.start =
        warped(skin.rest.vertices, skin.landmarks, aligned, target_skin.surface, problem.stop);
  }
  skin.hints = agreeing_features(problem, fit, skin);
  placed.size = aligned.frame.scale;
  placed.pulls = in_scene(target_skin.samples(kPullSamples), target_skin.frame);
  placed.pulls.weights *= target_skin.area * square(target_skin.frame.scale);
  return placed;
}

}  // namespace sinew
