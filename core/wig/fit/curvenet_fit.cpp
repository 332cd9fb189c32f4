#include "core/wig/fit/curvenet_fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/base/run_together.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/wig/cranium.h"
#include "core/wig/fit/head_alignment.h"
#include "core/wig/fit/landmarks.h"
#include "core/wrap/rbf_warp.h"

// Lengths here are in widths of the source's cranium, from its centre, Y up and facing +Z.
namespace sinew {
namespace {

constexpr double kCoarseSpacing = 0.17;
constexpr double kFineSpacing = 0.065;
constexpr double kFaceWeight = 0.6;

/// Leaves out what faces inwards at the head, such as the inside of a mouth.
SurfaceSamples exposed_samples(const Head& head, const Similarity& frame,
                               const Eigen::AlignedBox3d& region, double spacing) {
  const SurfaceSamples cloud = sample_surface(head.skin(), frame, region, spacing);
  return cloud.where([&](int i) {
    const Vec3 normal = cloud.normals.col(i);
    return !head.rays().is_blocked(frame(cloud.points.col(i) + 0.01 * normal),
                                   frame.rotation * normal, frame.scale);
  });
}

/// A scalp alone is nearly a sphere and would slide freely, so the face and ears come too.
SurfaceSamples source_samples(const Head& head, const ClosestPointQuery& scalp,
                              const Similarity& frame, const Eigen::AlignedBox3d& region,
                              double spacing) {
  SurfaceSamples cloud = exposed_samples(head, frame, region, spacing);
  for (int i = 0; i < cloud.size(); ++i) {
    const Vec3 point = cloud.points.col(i);
    const double from_scalp = std::abs(scalp.closest(frame(point)).distance) / frame.scale;
    const double is_head = fade_out((-point.y() - 0.6) / 0.4) * fade_out((point.norm() - 1) / 0.3);
    cloud.weights[i] *= std::max(fade_out(from_scalp / 0.1), kFaceWeight * is_head);
  }
  return cloud.where([&](int i) { return cloud.weights[i] > 0; });
}

/// The part of the scalp that hair grows on, without its margin.
SurfaceSamples inner_scalp(const ClosestPointQuery& scalp, const Similarity& frame,
                           const Eigen::AlignedBox3d& region) {
  const SurfaceSamples cloud = sample_surface(scalp, frame, region, kFineSpacing);
  const std::vector<int> twins = twin_edges(scalp.mesh());
  const Positions local = frame.inverse().apply(scalp.mesh().vertices);
  const SurfaceSamples inner = cloud.where([&](int i) {
    for (int edge = 0; edge < std::ssize(twins); ++edge) {
      const int vertex = scalp.mesh().triangles(edge % 3, edge / 3);
      if (twins[edge] == kBorderEdge && (local.col(vertex) - cloud.points.col(i)).norm() < 0.13)
        return false;
    }
    return true;
  });
  return inner.size() > 20 ? inner : cloud;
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

/// The places on a scalp's rim in eight directions from its middle.
Positions rim_of(const SurfaceSamples& scalp) {
  const Vec3 axis = (scalp.normals * scalp.weights + 1e-3 * Vec3::UnitY()).normalized();
  const Vec3 centre = scalp.points * scalp.weights / scalp.weights.sum();
  const Positions local = rotation_between(axis, Vec3::UnitY()) * (scalp.points.colwise() - centre);
  const Vec3 apex(0, local.row(1).maxCoeff(), 0);
  Positions rim(3, 8);
  for (int k = 0; k < rim.cols(); ++k) {
    const Vec3 side(std::cos(k * std::numbers::pi / 4), 0, -std::sin(k * std::numbers::pi / 4));
    const Eigen::ArrayXd ahead = side.cross(Vec3::UnitY()).transpose() * local;
    const Eigen::ArrayXd astray = (side.transpose() * local).cwiseAbs();
    int farthest = 0;
    ((local.colwise() - apex).colwise().norm().transpose().array() - 3 * astray + 3 * ahead.min(0))
        .maxCoeff(&farthest);
    rim.col(k) = scalp.points.col(farthest);
  }
  return rim;
}

/// A map from the source head to the target, in the making.
struct HeadMap {
  Similarity source_frame;
  Similarity target_frame;
  Axes axes;
  PointPairs pins;
  Report report;
};

void start_from_landmarks(const Head& source, const Head& target, const FitHints& hints,
                          HeadMap& map) {
  if (hints.source_landmarks == nullptr || hints.target_landmarks == nullptr) {
    throw InputError("Landmarks are given on only one head. Give them on both.");
  }
  const LandmarkPairs pairs =
      match_landmarks(*hints.source_landmarks, source, *hints.target_landmarks, target);
  map.report.warnings = pairs.warnings;
  map.pins.from = map.source_frame.inverse().apply(pairs.source);
  map.target_frame = fit_similarity(map.pins.from, pairs.target);
  map.pins.to = pairs.target;
  // Landmarks say how a head is held better than its file's axes do.
  const Mat3& rotation = map.target_frame.rotation;
  if (rotation_degrees(rotation.transpose() * target.axes().rotation()) > 12)
    map.axes = {rotation.col(1), rotation.col(2)};
}

Geometry fitted_net(const Geometry& curvenet, const RbfWarp& warp, const HeadMap& map,
                    const Head& source, const Head& target) {
  Positions knots =
      map.target_frame.apply(warp.apply(map.source_frame.inverse().apply(curvenet.positions())));
  const double scale = map.target_frame.scale / map.source_frame.scale;
  for (int k = 0; k < knots.cols(); ++k) {
    const SurfacePoint nearest = target.skin().closest(knots.col(k));
    if (nearest.on_border) continue;
    knots.col(k) = nearest.position +
                   scale * source.skin().closest(curvenet.position(k)).distance * nearest.outward;
  }
  Geometry net = deformed(curvenet, knots);
  net.source = "the curvenet fitted to " + target.name();
  net.axes = map.axes;
  return net;
}

}  // namespace

CurvenetFit fit_curvenet(const Head& source, const Geometry& scalp, const Geometry& curvenet,
                         const Head& target, const FitHints& hints, const std::stop_token& stop) {
  const ClosestPointQuery scalp_surface(clean(scalp).mesh);
  const Positions& scalp_points = scalp_surface.mesh().vertices;
  HeadMap map{
      cranium_under(source, source.axes(), scalp_points).frame(source.axes()), {}, target.axes()};
  Eigen::AlignedBox3d region = bounds(map.source_frame.inverse().apply(scalp_points));
  region.extend(Vec3(-1.3, -1, -1.3)).extend(Vec3(1.3, 1.3, 1.3));

  const bool has_landmarks = hints.source_landmarks != nullptr || hints.target_landmarks != nullptr;
  if (has_landmarks) start_from_landmarks(source, target, hints, map);
  SurfaceSamples from;
  SurfaceSamples to;
  if (hints.target_scalp != nullptr) {
    const ClosestPointQuery patch(clean(*hints.target_scalp).mesh);
    require_on_head(*hints.target_scalp, patch.mesh().vertices, target);
    from = inner_scalp(scalp_surface, map.source_frame, region);
    map.target_frame = frame_of_region(from, patch.mesh(), map.axes.rotation());
    to =
        sample_surface(patch, map.target_frame, {2 * region.min(), 2 * region.max()}, kFineSpacing);
  } else {
    if (!has_landmarks) {
      const HeadAlignment head_alignment = align_head(
          source_samples(source, scalp_surface, map.source_frame, region, kCoarseSpacing), target,
          stop);
      map.target_frame = head_alignment.alignment.frame;
      map.report = judge_head_alignment(head_alignment, source, target);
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
  map.pins.to = map.target_frame.inverse().apply(map.pins.to);
  if (hints.target_scalp != nullptr) {
    // Pairs alone would let one scalp slide past the other's edge.
    for (const auto& [pins, cloud] : {std::pair{&map.pins.from, &from}, {&map.pins.to, &to}}) {
      pins->conservativeResize(3, pins->cols() + 8);
      pins->rightCols<8>() = rim_of(*cloud);
    }
  }
  return {fitted_net(curvenet, RbfWarp::fit(from, to, map.pins, stop), map, source, target),
          map.report};
}

}  // namespace sinew
