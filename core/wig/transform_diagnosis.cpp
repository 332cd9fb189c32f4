#include "core/wig/transform_diagnosis.h"

#include <Eigen/Cholesky>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/geometry/space.h"

namespace sinew {
namespace {

constexpr int kDiagnosisSamples = 200;
// Between metres, decimetres, centimetres, millimetres and inches, the likeliest first.
constexpr std::array kUnitRatios = {1.0, 0.01, 100.0,    0.1,    10.0,      1e-3,
                                    1e3, 2.54, 1 / 2.54, 0.0254, 1 / 0.0254};
// A fit is judged by the distance from the skin that this fraction of the samples are within.
constexpr double kJudgedSampleQuantile = 0.75;
// A correction must divide that distance by at least this.
constexpr double kLeastGapReduction = 4;
// In cranium widths: the most that that distance is when the hair fits.
constexpr double kFittingRootGap = 0.025;
constexpr double kFittingCardGap = 0.12;
// In cranium widths: the diagonal of the samples' bounds, if they could be a scalp's roots.
constexpr double kSmallestScalp = 0.4;
constexpr double kLargestScalp = 6;
// In cranium widths: how far over the cranium's centre the roots' mean usually is.
constexpr double kUsualRootHeight = 0.25;
// In cranium widths: a sample this far from the skin pulls with half weight.
constexpr double kSettlingOutlierGap = 0.05;
constexpr int kSettlingIterations = 12;
constexpr double kSettlingDamping = 1e-2;  // Keeps a flat scalp from sliding along itself.
// The share of a plainer mistake's gap that another must be under, to be preferred.
constexpr double kClearlyBetterGap = 0.7;

/// A remedy's numbers are few enough to type.
double rounded_to_decimals(double value, int decimals) {
  const double factor = std::pow(10.0, decimals);
  return std::round(value * factor) / factor + 0.0;  // The sum turns -0 into 0.
}

/// One way in which a groom is commonly out of step with its head.
struct Mistake {
  SpaceChange cure;
  std::vector<std::string> causes;
  std::vector<Remedy::Setting> settings;
  double gap = HUGE_VAL;
};

std::vector<Mistake> wrong_axes(const Axes& head) {
  std::vector<Mistake> all(1);
  for (const int axis : {2, 0, 1}) {
    const std::string name = axis_name(Vec3::Unit(axis));
    Mistake mirrored{{}, {"mirrored along " + name}, {{"mirror", name}}};
    mirrored.cure.turn(axis, axis) = -1;
    all.push_back(mirrored);
  }
  for (const Vec3& up : {Vec3(0, 1, 0), Vec3(0, 0, 1)}) {
    const Vec3 ahead = usual_axes(up).forward;
    for (const Vec3& forward : {ahead, Vec3(-ahead), Vec3(1, 0, 0), Vec3(-1, 0, 0)}) {
      Mistake turned{{head.rotation() * Axes{up, forward}.rotation().transpose()}};
      if (turned.cure.is_identity()) continue;
      turned.causes = {up == head.up ? "turned" : up.z() == 1 ? "Z up" : "Y up"};
      turned.settings.push_back({"up", axis_name(up)});
      if (forward != ahead || head.forward != usual_axes(head.up).forward) {
        turned.causes.back() += ", facing " + axis_name(forward);
        turned.settings.push_back({"forward", axis_name(forward)});
      }
      all.push_back(turned);
    }
  }
  return all;
}

/// Those that leave the samples about as wide as a scalp, the plainest first.
std::vector<Mistake> likely_mistakes(const Axes& head, double widths_across) {
  std::vector<Mistake> all;
  for (const double scale : kUnitRatios) {
    if (scale * widths_across < kSmallestScalp || scale * widths_across > kLargestScalp) continue;
    for (Mistake mistake : wrong_axes(head)) {
      mistake.cure.scale = scale;
      if (scale != 1) {
        mistake.causes.push_back(fmt::format("at {:.4g} times its head's scale", 1 / scale));
        mistake.settings.push_back({"scale", rounded_to_decimals(scale, 6)});
      }
      all.push_back(std::move(mistake));
    }
  }
  return all;
}

Positions diagnosis_samples(const Geometry& hair) {
  const int count = std::min(hair.element_count(), kDiagnosisSamples);
  Positions samples(3, count);
  for (int k = 0; k < count; ++k)
    samples.col(k) =
        hair.position(hair.element(static_cast<int>(1L * k * hair.element_count() / count))[0]);
  return samples;
}

double sample_gap(const Positions& samples, const Head& head) {
  std::vector<double> gaps(samples.cols());
  for (int k = 0; k < samples.cols(); ++k)
    gaps[k] = std::abs(head.skin().closest(samples.col(k)).distance);
  return percentile(gaps, kJudgedSampleQuantile);
}

/// The shift that lays the samples on the skin, from a start on top of the cranium.
Vec3 settling_shift(const Positions& samples, const Head& head) {
  Vec3 shift =
      head.centre() + kUsualRootHeight * head.width() * head.axes().up - samples.rowwise().mean();
  for (int round = 0; round < kSettlingIterations; ++round) {
    Mat3 stiffness = kSettlingDamping * Mat3::Identity();
    Vec3 force = Vec3::Zero();
    for (const auto& sample : samples.colwise()) {
      const SurfacePoint nearest = head.skin().closest(sample + shift);
      const double weight =
          1 / (1 + square(nearest.distance / (kSettlingOutlierGap * head.width())));
      stiffness += weight * nearest.outward * nearest.outward.transpose();
      force -= weight * nearest.distance * nearest.outward;
    }
    shift += stiffness.ldlt().solve(force);
  }
  return shift;
}

/// A later one must fit clearly better, since a head is nearly symmetrical.
const Mistake& plainest_best(const std::vector<Mistake>& mistakes) {
  const Mistake* best = &mistakes.front();
  for (const Mistake& mistake : mistakes) {
    if (mistake.gap < kClearlyBetterGap * best->gap) best = &mistake;
  }
  return *best;
}

}  // namespace

std::optional<TransformDiagnosis> diagnose_transform(const Geometry& hair, const Head& head,
                                                     bool may_move) {
  const Positions samples = diagnosis_samples(hair);
  std::vector<Mistake> mistakes =
      likely_mistakes(head.axes().of_scene(), bounds(samples).diagonal().norm() / head.width());
  if (mistakes.empty()) return {};
  const double fitting_gap =
      std::min((hair.kind == Kind::kMesh ? kFittingCardGap : kFittingRootGap) * head.width(),
               sample_gap(samples, head) / kLeastGapReduction);
  for (const bool moves : {false, true}) {
    if (moves && !may_move) break;
    parallel_for(static_cast<int>(mistakes.size()), 1, [&](int k) {
      SpaceChange& cure = mistakes[k].cure;
      const Positions cured = cure.scale * cure.turn * samples;
      if (moves) cure.offset = settling_shift(cured, head);
      // Shrunk far enough, any hair lies near some part of a body.
      const double off_head = (cured.rowwise().mean() + cure.offset - head.centre()).norm();
      const bool is_on_head = off_head < head.width() + bounds(cured).diagonal().norm();
      mistakes[k].gap = is_on_head ? sample_gap(cured.colwise() + cure.offset, head) : HUGE_VAL;
    });
    Mistake best = plainest_best(mistakes);
    if (best.gap >= fitting_gap) continue;
    if (moves) {
      const int decimals = std::max(0, 3 - static_cast<int>(std::floor(std::log10(head.width()))));
      std::array<double, 3> offset{};
      for (int k = 0; k < 3; ++k) offset[k] = rounded_to_decimals(best.cure.offset[k], decimals);
      best.causes.push_back(
          fmt::format("out of place, so that it needs an offset of ({})", fmt::join(offset, ", ")));
      best.settings.push_back({"offset", offset});
    }
    return TransformDiagnosis{fmt::format("It seems to be {}. Corrected for that, it fits.",
                                          fmt::join(best.causes, ", and ")),
                              {"hair", best.settings}};
  }
  return {};
}

}  // namespace sinew
