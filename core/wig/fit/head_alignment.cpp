#include "core/wig/fit/head_alignment.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/geometry/space.h"
#include "core/wig/cranium.h"

namespace sinew {
namespace {

// Human heads, however unalike, mismatch by up to 0.3. Cartoons and mannequins start near 0.45.
constexpr double kDoubtfulMismatch = 0.36;
constexpr double kMostMismatch = 0.44;
// The stated facing stands unless another one matches this much better.
constexpr double kOtherFacingHandicap = 1.25;
// A start is given up if it soon costs this many times what the likeliest one ends at.
constexpr double kHopelessCost = 2;
// Another up axis must bring the mismatch under this share of what it was.
constexpr double kOtherUpMismatch = 0.8;
// In cranium widths over the cranium's centre: where a head has ended.
constexpr double kHeadTop = 0.6;
// The handicap that a start would gain if all of the skin were above its head.
constexpr double kSkinAboveHandicap = 4;
// The sizes of head that ICP starts from, in cranium widths.
constexpr std::array kStartScales = {1.0, 0.8, 1.25};
// Of ICP: to rank the starts, and to finish the best.
constexpr int kRankingIterations = 12;
constexpr int kFinishingIterations = 60;

/// Little of a character is higher than its head, however well a belly matches one.
double share_above(const TriangleMesh& skin, const Vec3& up, double height) {
  double above = 0;
  double total = 0;
  for (int t = 0; t < skin.triangle_count(); ++t) {
    const double area = skin.vector_area(t).norm();
    total += area;
    if (up.dot(skin.centre(t)) > height) above += area;
  }
  return above / total;
}

/// The best of several places, sizes and facings, for a target that stands along `axes`.
HeadAlignment best_start(const SurfaceSamples& samples, const Head& target, const Axes& axes,
                         const std::stop_token& stop) {
  std::vector<HeadAlignment> starts;
  for (const Cranium& cranium : target.crania(axes)) {
    const double top = axes.up.dot(cranium.centre) + kHeadTop * cranium.width;
    const double handicap =
        1 + kSkinAboveHandicap * share_above(target.skin().mesh(), axes.up, top);
    for (const double scale : kStartScales) {
      const Similarity hanging_from_top{Mat3::Identity(), scale, Vec3(0, (1 - scale) / 2, 0)};
      starts.push_back({axes, {cranium.frame(axes) * hanging_from_top}, handicap});
    }
    const Vec3 side = axes.up.cross(axes.forward);
    for (const Vec3& forward : {side, Vec3(-axes.forward), Vec3(-side)}) {
      const Axes turned{axes.up, forward};
      starts.push_back({turned, {cranium.frame(turned)}, handicap * kOtherFacingHandicap});
    }
  }
  const auto run = [&](HeadAlignment& start, double hopeless_cost) {
    throw_if_stopped(stop);
    start.alignment =
        similarity_icp(samples, target.skin(), start.alignment.frame, start.axes.rotation(),
                       kRankingIterations, hopeless_cost / start.handicap);
  };
  run(starts.front(), HUGE_VAL);
  parallel_for(static_cast<int>(starts.size()) - 1, 1,
               [&](int k) { run(starts[k + 1], kHopelessCost * starts.front().cost()); });
  // Starts that were heading for one place all but tie. Running on makes it not matter which won.
  HeadAlignment best = std::ranges::min(starts, {}, &HeadAlignment::cost);
  best.alignment = similarity_icp(samples, target.skin(), best.alignment.frame,
                                  best.axes.rotation(), kFinishingIterations);
  return best;
}

}  // namespace

HeadAlignment align_head(const SurfaceSamples& samples, const Head& target,
                         const std::stop_token& stop) {
  const Axes& stated = target.axes();
  HeadAlignment best = best_start(samples, target, stated, stop);
  Vec3 facing_tried = stated.forward;
  const Vec3 side = stated.up.cross(stated.forward);
  for (const Axes& axes : {Axes{stated.forward, -stated.up}, Axes{-stated.forward, stated.up},
                           Axes{-stated.up, stated.forward}, Axes{side, stated.forward},
                           Axes{-side, stated.forward}}) {
    // A head that lies on its back can pass for one that stands and looks another way.
    const double mismatch = best.alignment.mismatch;
    if (mismatch < kDoubtfulMismatch && best.axes.forward == facing_tried) break;
    const HeadAlignment other = best_start(samples, target, axes, stop);
    if (other.alignment.mismatch >= kOtherUpMismatch * std::min(mismatch, kDoubtfulMismatch))
      continue;
    best = other;
    facing_tried = axes.forward;
  }
  return best;
}

Report judge_head_alignment(const HeadAlignment& head_alignment, const Head& source,
                            const Head& target) {
  const std::string doubt = fmt::format(
      "{} is so unlike {} that the automatic fit is doubtful. Check the preview, and steer it with "
      "a few landmarks.",
      target.name(), source.name());
  Report report{{{"head_mismatch", head_alignment.alignment.mismatch, kMostMismatch, doubt}}};
  if (head_alignment.alignment.mismatch > kDoubtfulMismatch) report.warnings.push_back(doubt);
  if (head_alignment.axes.rotation() != target.axes().rotation()) {
    const std::string up = axis_name(head_alignment.axes.up);
    const std::string forward = axis_name(head_alignment.axes.forward);
    report.warnings.push_back(fmt::format(
        "{}: it seems to stand along {} and face {}, and the wig is turned to match. If that is "
        "right, state those axes.",
        target.name(), up, forward));
    report.remedies[report.warnings.back()] = {"target", {{"up", up}, {"forward", forward}}};
  }
  return report;
}

}  // namespace sinew
