#include "core/wig/curvenet_fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "core/geometry/errors.h"
#include "core/geometry/parallel.h"
#include "core/geometry/scalar.h"
#include "core/wig/cranium.h"
#include "core/wrap/align.h"
#include "core/wrap/warp.h"

// Lengths here are in widths of the source's cranium, from its centre, Y up and facing +Z.
namespace sinew {
namespace {

constexpr double kCoarseSpacing = 0.17;
constexpr double kFineSpacing = 0.065;
constexpr double kFaceWeight = 0.6;
constexpr double kMostMismatch = 0.3;
// The stated facing stands unless another one matches this much better.
constexpr double kOtherFacingHandicap = 1.25;

/// Leaves out what faces inwards at the head, such as the inside of a mouth.
Cloud exposed_samples(const Head& head, const Similarity& frame, const Eigen::AlignedBox3d& region,
                      double spacing) {
  const Cloud cloud = sample_surface(head.skin(), frame, region, spacing);
  return cloud.where([&](int i) {
    const Vec3 normal = cloud.normals.col(i);
    return !head.rays().is_blocked(frame(cloud.points.col(i) + 0.01 * normal),
                                   frame.rotation * normal, frame.scale);
  });
}

/// A scalp alone is nearly a sphere and would slide freely, so the face and ears come too.
Cloud source_samples(const Head& head, const Surface& scalp, const Similarity& frame,
                     const Eigen::AlignedBox3d& region, double spacing) {
  Cloud cloud = exposed_samples(head, frame, region, spacing);
  for (int i = 0; i < cloud.size(); ++i) {
    const Vec3 point = cloud.points.col(i);
    const double from_scalp = std::abs(scalp.closest(frame(point)).distance) / frame.scale;
    const double is_head = fade_out((-point.y() - 0.6) / 0.4) * fade_out((point.norm() - 1) / 0.3);
    cloud.weights[i] *= std::max(fade_out(from_scalp / 0.1), kFaceWeight * is_head);
  }
  return cloud.where([&](int i) { return cloud.weights[i] > 0; });
}

struct Start {
  Alignment alignment;
  int quarter_turns;
};

Start best_start(const Cloud& cloud, const Head& target, const std::stop_token& stop) {
  std::vector<Start> starts;
  const auto add = [&](const Cranium& cranium, double scale, int quarter_turns) {
    const Eigen::AngleAxisd turn(quarter_turns * std::numbers::pi / 2, Vec3::UnitY());
    const Similarity resting_on_top{turn.toRotationMatrix(), scale, Vec3(0, (1 - scale) / 2, 0)};
    starts.push_back({{cranium.frame(target.axes()) * resting_on_top}, quarter_turns});
  };
  for (const Cranium& cranium : find_crania(target)) {
    for (const double scale : {1.0, 0.8, 1.25}) add(cranium, scale, 0);
    for (const int quarter_turns : {1, 2, 3}) add(cranium, 1, quarter_turns);
  }
  parallel_for(static_cast<int>(starts.size()), 1, [&](int k) {
    throw_if_stopped(stop);
    starts[k].alignment = align(cloud, target.skin(), starts[k].alignment.frame);
  });
  return std::ranges::min(starts, {}, [](const Start& start) {
    return start.alignment.mismatch * (start.quarter_turns == 0 ? 1 : kOtherFacingHandicap);
  });
}

std::string axis_name(const Vec3& direction) {
  int axis = 0;
  direction.cwiseAbs().maxCoeff(&axis);
  return fmt::format("{}{}", direction[axis] < 0 ? "-" : "+", "XYZ"[axis]);
}

}  // namespace

CurvenetFit fit_curvenet(const Head& source, const Geometry& scalp, const Geometry& curvenet,
                         const Head& target, const std::stop_token& stop) {
  const Surface scalp_surface(clean(scalp).mesh);
  const Similarity source_frame =
      cranium_under(source, scalp_surface.mesh().vertices).frame(source.axes());
  Eigen::AlignedBox3d region = bounds(source_frame.inverse().apply(scalp_surface.mesh().vertices));
  region.extend(Vec3(-1.3, -1, -1.3)).extend(Vec3(1.3, 1.3, 1.3));

  const Start start = best_start(
      source_samples(source, scalp_surface, source_frame, region, kCoarseSpacing), target, stop);
  const Similarity& target_frame = start.alignment.frame;
  const Cloud from = source_samples(source, scalp_surface, source_frame, region, kFineSpacing);
  const Cloud to = exposed_samples(target, target_frame, region, kFineSpacing);
  if (from.size() == 0 || to.size() == 0) {
    throw InputError(fmt::format(
        "{}: no part of it is shaped like a head. Give a head, a bust or a body, the right way up.",
        from.size() == 0 ? source.name() : target.name()));
  }
  const Warp warp = Warp::fit(from, to, {}, stop);

  Positions knots =
      target_frame.apply(warp.apply(source_frame.inverse().apply(curvenet.positions())));
  for (int k = 0; k < knots.cols(); ++k) {
    const double height = source.skin().closest(curvenet.position(k)).distance;
    const SurfacePoint nearest = target.skin().closest(knots.col(k));
    if (nearest.on_border) continue;
    knots.col(k) =
        nearest.position + height * target_frame.scale / source_frame.scale * nearest.outward;
  }

  CurvenetFit fit{deformed(curvenet, knots)};
  fit.curvenet.source = "the curvenet fitted to " + target.name();
  fit.curvenet.axes = target.axes();
  fit.report.figures.push_back(
      {"head_mismatch", start.alignment.mismatch, kMostMismatch,
       fmt::format("{} is so unlike {} that the automatic fit is a guess. Check that it is the "
                   "right way up, and look at the preview.",
                   target.name(), source.name())});
  if (start.quarter_turns != 0) {
    fit.report.warnings.push_back(fmt::format(
        "{}: it seems to face {}, not {}, and the wig is turned to match. State its forward axis.",
        target.name(), axis_name(target_frame.rotation.col(2)), axis_name(target.axes().forward)));
  }
  return fit;
}

}  // namespace sinew
