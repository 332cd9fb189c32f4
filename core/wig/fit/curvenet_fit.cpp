#include "core/wig/fit/curvenet_fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/anatomy/face/face.h"
#include "core/base/run_together.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/wig/fit/face_warp.h"
#include "core/wig/fit/head_alignment.h"
#include "core/wig/fit/head_samples.h"
#include "core/wig/fit/landmarks.h"
#include "core/wig/fit/proposal.h"
#include "core/wig/fit/radial_fit.h"
#include "core/wig/fit/shared_mesh.h"
#include "core/wrap/rbf_warp.h"

// Lengths here are in widths of the source's cranium, from its centre, Y up and facing +Z.
namespace sinew {
namespace {

/// Between the samples that align the heads, in cranium widths.
constexpr double kCoarseSpacing = 0.17;
/// Between the samples that the warp is fitted to, in cranium widths.
constexpr double kFineSpacing = 0.065;
/// The weight of a sample on the face or an ear, where one on the scalp has 1.
constexpr double kFaceWeight = 0.6;
/// Skin down to this far under the cranium's centre is fully head, in cranium widths.
constexpr double kHeadDepth = 0.6;
/// The further depth over which the head's weight fades into the neck, in cranium widths.
constexpr double kHeadDepthFade = 0.4;
/// The distance over which the head's weight fades beyond the unit sphere, in cranium widths.
constexpr double kHeadRadiusFade = 0.3;
/// The distance from the scalp over which its weight fades, in cranium widths.
constexpr double kScalpWeightFade = 0.1;
/// The band along the scalp's border that grows no hair, in cranium widths.
constexpr double kScalpBorderWidth = 0.13;
/// If no more samples than this lie inside the scalp's border band, the whole scalp is used.
constexpr int kTooFewInnerSamples = 20;
/// Added upwards to a scalp's weighted sum of normals, so that the sum is never zero.
constexpr double kRimAxisUpBias = 1e-3;
/// The points around each scalp's rim that are paired, at equal angles.
constexpr int kRimPoints = 8;
/// The weight of a rim point's distance off its direction, against its distance from the apex.
constexpr int kRimDirectionPenalty = 3;
/// A fit that tilts the head by more than this overrides its anatomy's axes, in degrees.
constexpr int kLeastTiltDegrees = 12;
/// The least reach of the sampled box from the cranium's centre, but downwards, in cranium widths.
constexpr double kHeadRegionReach = 1.3;
/// The least reach of the sampled box under the cranium's centre, in cranium widths.
constexpr int kHeadRegionDepth = 1;
/// A given target scalp is sampled in a box this many times as large.
constexpr int kTargetScalpRegionScale = 2;

/// A scalp alone is nearly a sphere and would slide freely, so the face and ears come too.
SurfaceSamples source_samples(const Head& head, const ClosestPointQuery& scalp,
                              const Similarity& frame, const Eigen::AlignedBox3d& region,
                              double spacing) {
  SurfaceSamples samples = exposed_samples(head, frame, region, spacing);
  for (int i = 0; i < samples.size(); ++i) {
    const Vec3 point = samples.points.col(i);
    const double from_scalp = std::abs(scalp.closest(frame(point)).distance) / frame.scale;
    const double is_head = fade_out((-point.y() - kHeadDepth) / kHeadDepthFade) *
                           fade_out((point.norm() - 1) / kHeadRadiusFade);
    samples.weights[i] *= std::max(fade_out(from_scalp / kScalpWeightFade), kFaceWeight * is_head);
  }
  return samples.where([&](int i) { return samples.weights[i] > 0; });
}

/// The part of the scalp that hair grows on, without its margin.
SurfaceSamples inner_scalp(const ClosestPointQuery& scalp, const Similarity& frame,
                           const Eigen::AlignedBox3d& region) {
  const SurfaceSamples samples = sample_surface(scalp, frame, region, kFineSpacing);
  const std::vector<int> twins = twin_edges(scalp.mesh());
  const Positions local = frame.inverse().apply(scalp.mesh().vertices);
  const SurfaceSamples inner = samples.where([&](int i) {
    for (int edge = 0; edge < std::ssize(twins); ++edge) {
      const int vertex = scalp.mesh().triangles(edge % 3, edge / 3);
      if (twins[edge] == kBorderEdge &&
          (local.col(vertex) - samples.points.col(i)).norm() < kScalpBorderWidth)
        return false;
    }
    return true;
  });
  return inner.size() > kTooFewInnerSamples ? inner : samples;
}

/// Lays the source's scalp over the region by their centres and spreads.
Similarity frame_of_region(const SurfaceSamples& scalp, const TriangleMesh& region,
                           const Mat3& rotation) {
  const auto moments = [](const Positions& points, const Eigen::VectorXd& weights) {
    const Vec3 centre = points * weights / weights.sum();
    return std::pair(centre,
                     std::sqrt((points.colwise() - centre).colwise().squaredNorm().dot(weights) /
                               weights.sum()));
  };
  const auto [old_centre, old_spread] = moments(scalp.points, scalp.weights);
  const auto [new_centre, new_spread] = moments(region.vertices, vertex_areas(region));
  Similarity frame{rotation, new_spread / old_spread};
  frame.translation = new_centre - frame(old_centre);
  return frame;
}

/// The places on a scalp's rim in evenly spaced directions from its middle.
Positions rim_of(const SurfaceSamples& scalp) {
  const Vec3 axis = (scalp.normals * scalp.weights + kRimAxisUpBias * Vec3::UnitY()).normalized();
  const Vec3 centre = scalp.points * scalp.weights / scalp.weights.sum();
  const Positions local = rotation_between(axis, Vec3::UnitY()) * (scalp.points.colwise() - centre);
  const Vec3 apex(0, local.row(1).maxCoeff(), 0);
  Positions rim(3, kRimPoints);
  for (int k = 0; k < rim.cols(); ++k) {
    const double azimuth = k * std::numbers::pi / (kRimPoints / 2.0);
    const Vec3 side(std::cos(azimuth), 0, -std::sin(azimuth));
    const Eigen::ArrayXd ahead = side.cross(Vec3::UnitY()).transpose() * local;
    const Eigen::ArrayXd off_axis = (side.transpose() * local).cwiseAbs();
    int farthest = 0;
    ((local.colwise() - apex).colwise().norm().transpose().array() -
     kRimDirectionPenalty * off_axis + kRimDirectionPenalty * ahead.min(0))
        .maxCoeff(&farthest);
    rim.col(k) = scalp.points.col(farthest);
  }
  return rim;
}

/// Landmarks, or a face that matches, say how a head is held better than its anatomy does.
void adopt_rotation(const Head& target, HeadMap& map) {
  const Mat3& rotation = map.target_frame.rotation;
  const Axes scene = target.axes().of_scene();
  if (rotation_degrees(rotation.transpose() * target.axes().rotation()) > kLeastTiltDegrees)
    map.axes = scene.turned(rotation * scene.rotation().transpose());
}

/// Returns their pairs, in the scene.
PointPairs start_from_landmarks(const Head& source, const Head& target, const FitHints& hints,
                                HeadMap& map) {
  if (hints.source_landmarks == nullptr || hints.target_landmarks == nullptr) {
    throw InputError("Landmarks are given on only one head. Give them on both.");
  }
  const LandmarkPairs pairs =
      match_landmarks(*hints.source_landmarks, source, *hints.target_landmarks, target);
  map.report.warnings = pairs.warnings;
  map.target_frame = fit_similarity(map.source_frame.inverse().apply(pairs.source), pairs.target);
  adopt_rotation(target, map);
  return {pairs.source, pairs.target};
}

/// For a target that has the source's own cranium. False if it wants the wig on another head.
bool follow_mesh(const Head& source, const Head& target, const Positions& posed, HeadMap& result) {
  HeadMap map = result;
  map.move = [moved = posed](Positions places, const Head& own, const Head& /*target*/) {
    for (auto place : places.colwise())
      place = place_among(moved, own.skin().mesh(), own.skin().closest(place));
    return places;
  };
  map.is_dense = true;
  map.byte_size = sizeof(double) * posed.size();
  const Positions crown = crown_places(source);
  map.target_frame = fit_similarity(crown, map.move(crown, source, target)) * map.source_frame;
  if (source.anatomy().landmark(kRivalHead) &&
      (map.target_frame.translation - target.centre()).norm() > target.width())
    return false;
  result = std::move(map);
  return true;
}

HeadMap fit_heads(const Head& source, const Geometry& scalp, const Head& target,
                  const FitHints& hints, const std::stop_token& stop) {
  const ClosestPointQuery scalp_surface(clean(scalp).mesh);
  const Positions& scalp_points = scalp_surface.mesh().vertices;
  HeadMap map{source.frame(), {}, target.axes()};
  Eigen::AlignedBox3d region = bounds(map.source_frame.inverse().apply(scalp_points));
  region.extend(Vec3(-kHeadRegionReach, -kHeadRegionDepth, -kHeadRegionReach))
      .extend(Vec3(kHeadRegionReach, kHeadRegionReach, kHeadRegionReach));

  const bool has_landmarks = hints.source_landmarks != nullptr || hints.target_landmarks != nullptr;
  const PointPairs stated =
      has_landmarks ? start_from_landmarks(source, target, hints, map) : PointPairs{};
  SurfaceSamples from;
  SurfaceSamples to;
  if (hints.target_scalp != nullptr) {
    const ClosestPointQuery patch(clean(*hints.target_scalp).mesh);
    require_on_head(*hints.target_scalp, patch.mesh().vertices, target);
    from = inner_scalp(scalp_surface, map.source_frame, region);
    map.target_frame = frame_of_region(from, patch.mesh(), map.axes.rotation());
    to = sample_surface(
        patch, map.target_frame,
        {kTargetScalpRegionScale * region.min(), kTargetScalpRegionScale * region.max()},
        kFineSpacing);
  } else {
    if (!has_landmarks) {
      const std::optional<Positions> same = on_shared_mesh(source, target);
      if (same && is_other_pose(source, *same) && follow_mesh(source, target, *same, map)) {
        adopt_rotation(target, map);
        map.report.figures.push_back({"head_mismatch", 0});
        return map;
      }
      const HeadAlignment head_alignment = align_head(
          source_samples(source, scalp_surface, map.source_frame, region, kCoarseSpacing), source,
          target, stop);
      map.target_frame = head_alignment.alignment.frame;
      map.report = judge_head_alignment(head_alignment, source, target);
      if (!head_alignment.is_alike()) {
        map.target_frame = target.frame();
        map.move = [](const Positions& places, const Head& own, const Head& other) {
          return radial_fit(own, places, other);
        };
        return map;
      }
      // A head that does not stand along its file's up axis is left to fail its turn.
      if (map.report.warnings.empty()) adopt_rotation(target, map);
      // A copy that has only moved is aligned like any head, so that wrong axes are still named.
      if (same && keeps_cranium(source, *same) && follow_mesh(source, target, *same, map))
        return map;
    }
    if (face_of(source.anatomy()) && face_of(target.anatomy())) {
      map.move = [warp = FaceWarp(source, target, stated, FaceWarp::Part::kCranium, stop)](
                     const Positions& places, const Head&, const Head&) {
        return warp.apply(places);
      };
      map.is_dense = true;
      return map;
    }
    run_together(
        [&] {
          from = source_samples(source, scalp_surface, map.source_frame, region, kFineSpacing);
        },
        [&] { to = exposed_samples(target, map.target_frame, region, kFineSpacing); });
  }
  if (from.size() == 0 || to.size() == 0) {
    throw InputError(fmt::format(
        "{}: no part of it is shaped like a head. Give a head, a bust or a body, the right way up.",
        from.size() == 0 ? source.name() : target.name()));
  }
  PointPairs pairs{map.source_frame.inverse().apply(stated.from),
                   map.target_frame.inverse().apply(stated.to)};
  // Closest-point correspondences alone would let one scalp slide past the other's edge.
  if (hints.target_scalp != nullptr) pairs.append({rim_of(from), rim_of(to)});
  map.move = [warp = RbfWarp::fit(from, to, pairs, stop), into = map.source_frame.inverse(),
              out = map.target_frame](const Positions& places, const Head&, const Head&) {
    return out.apply(warp.apply(into.apply(places)));
  };
  return map;
}

}  // namespace

HeadFit::HeadFit(const Head& source, const Geometry& scalp, const Head& target,
                 const FitHints& hints, const std::stop_token& stop)
    : map_(fit_heads(source, scalp, target, hints, stop)) {}

Geometry HeadFit::curvenet(const Geometry& net, const Head& source, const Head& target) const {
  // Each knot settles as high over the skin as it was.
  Positions knots = map_.move(net.positions(), source, target);
  const double scale = map_.target_frame.scale / map_.source_frame.scale;
  for (int k = 0; k < knots.cols(); ++k) {
    const SurfacePoint nearest = target.skin().closest(knots.col(k));
    if (nearest.on_border) continue;
    knots.col(k) = nearest.position +
                   scale * source.skin().closest(net.position(k)).distance * nearest.outward;
  }
  Geometry fitted = deformed(net, knots);
  fitted.source = "the curvenet fitted to " + target.name();
  fitted.axes = map_.axes;
  return fitted;
}

Geometry HeadFit::scalp(const Geometry& rest, const Head& source, const Head& target) const {
  if (!map_.is_dense) return {};
  Geometry fitted = deformed(rest, map_.move(rest.positions(), source, target));
  fitted.axes = map_.axes;
  return fitted;
}

}  // namespace sinew
