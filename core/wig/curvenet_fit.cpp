#include "core/wig/curvenet_fit.h"

#include <fmt/format.h>

#include <algorithm>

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
// Human heads, however unalike, mismatch by up to 0.3. Cartoons and mannequins start near 0.45.
constexpr double kDoubtfulMismatch = 0.36;
constexpr double kMostMismatch = 0.6;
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
  Axes axes;
  Alignment alignment;
  double handicap = 1;

  [[nodiscard]] double cost() const { return alignment.mismatch * handicap; }
};

/// Little of a character is higher than its head, however well a belly matches one.
double share_above(const TriangleMesh& skin, const Vec3& up, double height) {
  double above = 0;
  double total = 0;
  for (int t = 0; t < skin.triangle_count(); ++t) {
    total += skin.vector_area(t).norm();
    if (up.dot(skin.centre(t)) > height) above += skin.vector_area(t).norm();
  }
  return above / total;
}

/// The best of several places, sizes and facings, for a target that stands along `axes`.
Start best_start(const Cloud& cloud, const Head& target, const Axes& axes,
                 const std::stop_token& stop) {
  std::vector<Start> starts;
  for (const Cranium& cranium : find_crania(target, axes)) {
    const double top = axes.up.dot(cranium.centre) + 0.6 * cranium.width;
    const double handicap = 1 + 4 * share_above(target.skin().mesh(), axes.up, top);
    for (const double scale : {1.0, 0.8, 1.25}) {
      const Similarity hanging_from_top{Mat3::Identity(), scale, Vec3(0, (1 - scale) / 2, 0)};
      starts.push_back({axes, {cranium.frame(axes) * hanging_from_top}, handicap});
    }
    const Vec3 side = axes.up.cross(axes.forward);
    for (const Vec3& forward : {side, Vec3(-axes.forward), Vec3(-side)}) {
      const Axes turned{axes.up, forward};
      starts.push_back({turned, {cranium.frame(turned)}, handicap * kOtherFacingHandicap});
    }
  }
  parallel_for(static_cast<int>(starts.size()), 1, [&](int k) {
    throw_if_stopped(stop);
    starts[k].alignment = align(cloud, target.skin(), starts[k].alignment.frame);
  });
  return std::ranges::min(starts, {}, &Start::cost);
}

/// Tries the target on its back, side and head too, but only if it matches badly as it stands.
Start best_stance(const Cloud& cloud, const Head& target, const std::stop_token& stop) {
  const Axes& stated = target.axes();
  Start best = best_start(cloud, target, stated, stop);
  const Vec3 side = stated.up.cross(stated.forward);
  for (const Axes& axes : {Axes{stated.forward, -stated.up}, Axes{-stated.forward, stated.up},
                           Axes{-stated.up, stated.forward}, Axes{side, stated.forward},
                           Axes{-side, stated.forward}}) {
    if (best.alignment.mismatch < kDoubtfulMismatch) break;
    const Start other = best_start(cloud, target, axes, stop);
    if (other.alignment.mismatch < 0.8 * kDoubtfulMismatch) best = other;
  }
  return best;
}

std::string axis_name(const Vec3& direction) {
  int axis = 0;
  direction.cwiseAbs().maxCoeff(&axis);
  return fmt::format("{}{}", direction[axis] < 0 ? "-" : "", "xyz"[axis]);
}

Report judge(const Start& start, const Head& source, const Head& target) {
  const std::string doubt =
      fmt::format("{} is so unlike {} that the automatic fit is doubtful. Check the preview.",
                  target.name(), source.name());
  Report report{{{"head_mismatch", start.alignment.mismatch, kMostMismatch, doubt}}};
  if (start.alignment.mismatch > kDoubtfulMismatch) report.warnings.push_back(doubt);
  if (start.axes.rotation() != target.axes().rotation()) {
    report.warnings.push_back(fmt::format(
        "{0}: it seems to stand along {1} and face {2}, and the wig is turned to match. If that is "
        "right, say so with --target-up={1} --target-forward={2}.",
        target.name(), axis_name(start.axes.up), axis_name(start.axes.forward)));
  }
  return report;
}

}  // namespace

CurvenetFit fit_curvenet(const Head& source, const Geometry& scalp, const Geometry& curvenet,
                         const Head& target, const std::stop_token& stop) {
  const Surface scalp_surface(clean(scalp).mesh);
  const Similarity source_frame =
      cranium_under(source, scalp_surface.mesh().vertices).frame(source.axes());
  Eigen::AlignedBox3d region = bounds(source_frame.inverse().apply(scalp_surface.mesh().vertices));
  region.extend(Vec3(-1.3, -1, -1.3)).extend(Vec3(1.3, 1.3, 1.3));

  const Start start = best_stance(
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
  fit.report = judge(start, source, target);
  return fit;
}

}  // namespace sinew
