#include "core/wig/fit/head_alignment.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/anatomy/face/face.h"
#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/geometry/space.h"

namespace sinew {
namespace {

// Human heads, however unalike, mismatch by up to 0.3.
constexpr double kAlikeMismatch = 0.31;
// Under these, a head is plainly a person's, and held as it was taken to be.
constexpr double kPlainMismatch = 0.25;
constexpr double kPlainFaceMismatch = 0.45;
// To overrule the anatomy, another way of holding it must leave only this share of the mismatch.
constexpr double kOtherWayShare = 0.72;
constexpr double kPlainFacingDoubt = 0.5;
// A start is given up if it soon mismatches by this much.
constexpr double kHopelessMismatch = 0.62;
// The sizes of head that ICP starts from, in cranium widths, and its pitches.
constexpr std::array kStartScales = {1.0, 0.85, 1.2};
constexpr std::array kStartPitches = {-25 * kDegree, 25 * kDegree};
// In cranium widths: how far under and behind the cranium's centre the face and ears reach.
constexpr double kChinDepth = 0.9;
constexpr double kEarDepth = 0.1;
// Of ICP: to rank the starts, and to finish the best.
constexpr int kRankingIterations = 12;
constexpr int kFinishingIterations = 60;

HeadAlignment start_at(const Head& target, const Axes& axes, double scale = 1) {
  const Similarity hanging_from_top{Mat3::Identity(), scale, Vec3(0, (1 - scale) / 2, 0)};
  return {axes, {Similarity{axes.rotation(), target.width(), target.centre()} * hanging_from_top}};
}

HeadAlignment best_of(std::vector<HeadAlignment> starts, const SurfaceSamples& samples,
                      const Head& target, const std::stop_token& stop) {
  parallel_for(static_cast<int>(starts.size()), 1, [&](int k) {
    throw_if_stopped(stop);
    Alignment& own = starts[k].alignment;
    own = similarity_icp(samples, target.skin(), own.frame, starts[k].axes.rotation(),
                         kRankingIterations, kHopelessMismatch);
  });
  // Starts that were heading for one place all but tie. Running on makes it not matter which won.
  HeadAlignment best =
      std::ranges::min(starts, {}, [](const HeadAlignment& own) { return own.alignment.mismatch; });
  best.alignment = similarity_icp(samples, target.skin(), best.alignment.frame,
                                  best.axes.rotation(), kFinishingIterations, kHopelessMismatch);
  const Eigen::VectorXd on_face =
      samples.weights.array() * (samples.points.row(1).array() < 0 &&
                                 samples.points.row(1).array() > -kChinDepth &&
                                 samples.points.row(2).array() > -kEarDepth)
                                    .transpose()
                                    .cast<double>();
  best.face_mismatch = on_face.sum() > 0 ? on_face.dot(best.alignment.mismatches) / on_face.sum()
                                         : best.alignment.mismatch;
  return best;
}

/// How far its skull is above the middle of its skin, along `up`, in widths of the skull.
double height_of_skull(const Head& head, const Vec3& up) {
  return up.dot(head.centre() - bounds(head.skin().mesh().vertices).center()) / head.width();
}

/// The two match only if one is laid down. `found` is how the source then stands on the target.
/// The axes at fault are those that put a skull beside its neck, and not above it.
void warn_of_wrong_axes(const Axes& found, const Head& source, const Head& target, Report& report) {
  const Axes of_target = target.axes().of_scene();
  const Axes of_source = source.axes().of_scene();
  const Mat3 back = source.axes().rotation() * found.rotation().transpose();
  const Axes implied{back * of_target.up, back * of_target.forward};
  const bool is_source =
      height_of_skull(source, implied.up) + height_of_skull(target, of_target.up) >
      height_of_skull(source, of_source.up) + height_of_skull(target, found.up);
  const Axes& axes = is_source ? implied : found;
  const std::string up = axis_name(axes.up);
  const std::string forward = axis_name(axes.forward);
  report.warnings.push_back(fmt::format(
      "{}: it seems to stand along {} and face {}, and the wig is turned to match. If that is "
      "right, state those axes.",
      (is_source ? source : target).name(), up, forward));
  report.remedies[report.warnings.back()] = {is_source ? "source" : "target",
                                             {{"up", up}, {"forward", forward}}};
}

}  // namespace

bool HeadAlignment::is_alike() const { return alignment.mismatch < kAlikeMismatch; }

HeadAlignment align_head(const SurfaceSamples& samples, const Head& source, const Head& target,
                         const std::stop_token& stop) {
  std::vector<HeadAlignment> starts;
  starts.reserve(kStartScales.size() + kStartPitches.size());
  for (const double scale : kStartScales) starts.push_back(start_at(target, target.axes(), scale));
  for (const double pitch : kStartPitches) {
    const Mat3 turn(Eigen::AngleAxisd(pitch, target.axes().rotation().col(0)));
    // It is drawn back to level, unless its shape holds it.
    starts.push_back({target.axes(), start_at(target, target.axes().turned(turn)).alignment});
  }
  HeadAlignment best = best_of(starts, samples, target, stop);
  // A head that lies on its back can pass for one that stands and looks another way.
  const Axes scene = target.axes().of_scene();
  if (target.anatomy().facing_doubt == 0 || best.alignment.mismatch < kPlainMismatch) return best;

  const bool has_face = face_of(source.anatomy()).has_value();
  if (has_face && face_of(target.anatomy())) return best;

  starts.clear();
  for (int up = 0; up < 6; ++up) {
    for (int forward = 0; forward < 6; ++forward) {
      const auto axis = [&](int k) -> Vec3 {
        return (k < 3 ? 1 : -1) * scene.rotation().col(k % 3);
      };
      if (up % 3 != forward % 3) starts.push_back(start_at(target, {axis(up), axis(forward)}));
    }
  }
  const HeadAlignment other = best_of(std::move(starts), samples, target, stop);
  // Any ball matches a scalp, so a doubtful match must show in the face too.
  const bool is_better = other.alignment.mismatch < kOtherWayShare * best.alignment.mismatch &&
                         (other.alignment.mismatch < kPlainMismatch ||
                          other.face_mismatch < kOtherWayShare * best.face_mismatch);
  if (!is_better || !other.is_alike()) return best;
  // A bun can pass for a nose. So unless the anatomy is in doubt, a face must be seen that way.
  const Similarity& placed = other.alignment.frame;
  const Skull skull{{placed.translation, placed.scale / 2},
                    {placed.rotation.col(1), placed.rotation.col(2)}};
  return !has_face || target.anatomy().facing_doubt > kPlainFacingDoubt ||
                 shows_human_face(target.rays(), skull)
             ? other
             : best;
}

Report judge_head_alignment(const HeadAlignment& head_alignment, const Head& source,
                            const Head& target) {
  Report report;
  const bool have_faces = face_of(source.anatomy()) && face_of(target.anatomy());
  if (!have_faces &&
      (!head_alignment.is_alike() || head_alignment.face_mismatch > kPlainFaceMismatch)) {
    report = judge_anatomy(target.anatomy(), target.name(), "target");
    Report own = judge_anatomy(source.anatomy(), source.name(), "source");
    for (std::size_t k = 0; k < own.figures.size(); ++k) {
      if (!own.figures[k].is_within_limit()) report.figures[k] = own.figures[k];
    }
    report.remedies.merge(own.remedies);
  } else if (target.anatomy().landmark(kRivalHead)) {
    report = judge_anatomy(target.anatomy(), target.name(), "target");
    report.figures.resize(1);
  }
  report.figures.insert(report.figures.begin(),
                        {"head_mismatch", head_alignment.alignment.mismatch});
  if (head_alignment.axes.up.dot(target.axes().of_scene().up) < 0.3)
    warn_of_wrong_axes(head_alignment.axes, source, target, report);
  return report;
}

}  // namespace sinew
