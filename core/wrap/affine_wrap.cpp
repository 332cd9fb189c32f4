#include "core/wrap/affine_wrap.h"

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "core/base/parallel.h"
#include "core/wrap/affine_icp.h"

namespace sinew {
namespace {

constexpr int kFewSamples = 200;
constexpr int kManySamples = 1200;
constexpr double kMostStartStretch = 0.7;  // More than this is a sign of the wrong turn.
constexpr int kFinalists = 5;
constexpr double kSameMismatch = 0.002;
constexpr double kCloseMismatch = 0.25;   // A start this good ends the search.
constexpr double kRestingMismatch = 0.4;  // Of a patch that already lies on a larger surface.
constexpr double kUnlikeMismatch = 0.6;   // Beyond this, the shapes have no part in common.

using Placements = std::vector<AffinePlacement>;

AffinePlacement placed(const Similarity& similarity) { return {to_affine(similarity)}; }

/// The RMS radius of `unit` after a linear map.
double spread(const UnitSurface& unit, const Mat3& linear) {
  return std::sqrt((linear * unit.covariance * linear.transpose()).trace());
}

double turn_degrees(const AffinePlacement& placement) {
  return rotation_degrees(nearest_rotation(placement.map.linear()));
}

/// Lower is better. A turn away from upright must earn its place, the more so between unlike
/// shapes.
double cost(const AffinePlacement& placement) {
  const double turn = turn_degrees(placement) / 180;
  return placement.mismatch * (1 + 0.3 * std::min(1.0, 2 * turn)) + kSameMismatch * turn;
}

bool are_alike(const AffinePlacement& a, const AffinePlacement& b) {
  return (a.map.matrix() - b.map.matrix()).norm() < 0.2 * a.map.linear().norm();
}

Mat3 principal_axes(const UnitSurface& unit) {
  const Mat3 axes = Eigen::SelfAdjointEigenSolver<Mat3>(unit.covariance).eigenvectors();
  return axes.determinant() * axes;
}

Similarity left_in_place(const AffineProblem& problem) {
  return problem.target.frame.inverse() * problem.source.frame;
}

/// Upright: centred, left where it is, and at other sizes with the tops level, as a head on a bust.
Placements upright_starts(const AffineProblem& problem) {
  Placements starts = {placed({})};
  const Similarity in_place = left_in_place(problem);
  if (in_place.translation.norm() < 3 * std::max(1.0, in_place.scale) &&
      std::abs(std::log(in_place.scale)) < 3) {
    starts.push_back(placed(in_place));
  }
  const auto top = [](const SurfaceSamples& samples) -> Vec3 {
    const Eigen::ArrayXd heights = samples.points.row(1);
    const Eigen::VectorXd weights =
        samples.weights.array() * (8 * (heights - heights.maxCoeff())).exp();
    return samples.points * weights / weights.sum();
  };
  for (const double scale : {0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0}) {
    starts.push_back(placed({Mat3::Identity(), scale,
                             top(problem.target_samples) - scale * top(problem.source_samples)}));
  }
  return starts;
}

/// The 24 turns that keep the frames' axes, and the 24 that pair the principal axes. Shear and
/// round shapes mislead both, so more are spread evenly along a spiral through all turns.
Placements turned_starts(const AffineProblem& problem, int spread_turns) {
  const Mat3 from = principal_axes(problem.source);
  const Mat3 to = principal_axes(problem.target);
  Placements starts;
  starts.reserve(48 + spread_turns);
  const auto signed_axis = [](int k) -> Vec3 { return (k < 3 ? 1.0 : -1.0) * Vec3::Unit(k % 3); };
  for (int up = 0; up < 6; ++up) {
    for (int forward = 0; forward < 6; ++forward) {
      if (up % 3 == forward % 3) continue;
      const Mat3 turn = Axes{signed_axis(up), signed_axis(forward)}.rotation();
      starts.push_back(placed({turn}));
      starts.push_back(placed({to * turn * from.transpose()}));
    }
  }
  for (int k = 0; k < spread_turns; ++k) {
    const double inner = std::sqrt((k + 0.5) / spread_turns);
    const double outer = std::sqrt(1 - inner * inner);
    const double a = 2 * std::numbers::pi * k / std::numbers::sqrt2;
    const double b = 2 * std::numbers::pi * k / 1.5337511687552;
    const Eigen::Quaterniond turn(inner * std::sin(a), inner * std::cos(a), outer * std::sin(b),
                                  outer * std::cos(b));
    starts.push_back(placed({turn.toRotationMatrix()}));
  }
  return starts;
}

/// The same turns, each stretched so that the source spreads as the target does. A round shape
/// gives no grip on the turn until its proportions are about right.
Placements stretched(const AffineProblem& problem, Placements starts) {
  const auto spreads = [](const UnitSurface& unit) {
    return Eigen::SelfAdjointEigenSolver<Mat3>(unit.covariance + 1e-3 * Mat3::Identity());
  };
  const Mat3 from = spreads(problem.source).operatorInverseSqrt();
  const Mat3 to = spreads(problem.target).operatorSqrt();
  for (AffinePlacement& start : starts) {
    const Mat3 linear = to * start.base * from;
    const Mat3 turn = nearest_rotation(linear);
    if ((linear - turn).norm() < kMostStartStretch) {
      start.map.linear() = linear;
      start.base = turn;
    }
  }
  return starts;
}

/// Improves each, and keeps up to `count` different ones, best first.
Placements best_of(const AffineProblem& problem, Placements placements,
                   const AffineSettings& settings, int count, const std::stop_token& stop) {
  parallel_for(static_cast<int>(placements.size()), 1, [&](int k) {
    AffinePlacement& placement = placements[k];
    placement = affine_icp(problem, placement, settings, stop);
    // A start's size was only a guess, so strain is counted from the size that it led to.
    placement.base *=
        spread(problem.source, placement.map.linear()) / spread(problem.source, placement.base);
  });
  std::ranges::stable_sort(placements, {}, cost);
  Placements kept;
  for (const AffinePlacement& placement : placements) {
    const auto is_alike = [&](const AffinePlacement& other) { return are_alike(other, placement); };
    if (std::ssize(kept) < count && std::ranges::none_of(kept, is_alike)) kept.push_back(placement);
  }
  return kept;
}

struct Starts {
  Placements placements;
  bool allows_partial = true;
};

Starts promising_starts(const AffineProblem& problem, const std::stop_token& stop) {
  if (problem.landmarks.from.cols() > 0) {
    return {{placed(fit_similarity(problem.landmarks.from, problem.landmarks.to))}};
  }
  // Any small part of a surface is a sheet, so a sheet is matched whole unless it is in place.
  const bool has_sheet = problem.source.is_sheet || problem.target.is_sheet;
  if (has_sheet) {
    const AffinePlacement in_place = placed(left_in_place(problem));
    const double mismatch = affine_icp(problem, in_place, {.rounds = 1}, stop).mismatch;
    const double centred = affine_icp(problem, placed({}), {.rounds = 10}, stop).mismatch;
    if (mismatch < std::min(kRestingMismatch, centred)) return {{in_place}};
  }
  const AffineSettings settling{.rounds = 20, .allows_partial = !has_sheet, .stiffness = 2};
  Placements starts = best_of(problem, has_sheet ? Placements{placed({})} : upright_starts(problem),
                              settling, 2, stop);
  const auto best_turns = [&](int spread_turns, int rounds) {
    const Placements screened =
        best_of(problem, stretched(problem, turned_starts(problem, spread_turns)),
                {.rounds = rounds, .stiffness = 2}, 3 * kFinalists, stop);
    return best_of(problem, screened, settling, kFinalists - 2, stop);
  };
  std::ranges::copy(best_turns(48, 6), std::back_inserter(starts));
  // A round, bumpy shape falls into place only slowly and from nearby, so a second try is wider.
  // Between unlike shapes it would only find chance fits, and those are left out.
  const auto is_close = [](const AffinePlacement& start) {
    return start.mismatch < kCloseMismatch;
  };
  if (std::ranges::none_of(starts, is_close)) {
    std::ranges::copy_if(best_turns(150, 15), std::back_inserter(starts), is_close);
  }
  return {std::move(starts), !has_sheet};
}

std::optional<Starts> hinted_start(const AffineProblem& problem, const AffineSearch& options,
                                   const std::stop_token& stop) {
  if (problem.landmarks.from.cols() > 0 || options.hints.from.cols() == 0) return std::nullopt;
  const Positions from = problem.source.frame.inverse().apply(options.hints.from);
  const Positions to = problem.target.frame.inverse().apply(options.hints.to);
  const Placements settled = best_of(problem, {placed(fit_similarity(from, to))},
                                     {.allows_partial = true, .stiffness = 2}, 1, stop);
  const double gap = (settled.front().map * from - to).colwise().norm().maxCoeff();
  if (!(gap * problem.target.frame.scale < options.hint_reach)) return std::nullopt;
  return Starts{settled};
}

bool is_ambiguous(const Placements& finalists) {
  const AffinePlacement& best = finalists.front();
  return std::ranges::any_of(finalists, [&](const AffinePlacement& other) {
    const Mat3 between = nearest_rotation(other.map.linear() * best.map.linear().inverse());
    return other.mismatch < 1.05 * best.mismatch + kSameMismatch && rotation_degrees(between) > 40;
  });
}

/// The strain along a sheet's own two directions. To flatten its relief is no collapse.
double sheet_strain(const UnitSurface& sheet, const AffinePlacement& placement) {
  Mat3 before = placement.base * principal_axes(sheet);
  Mat3 after = placement.map.linear() * principal_axes(sheet);
  for (Mat3* axes : {&before, &after}) axes->col(0) = axes->col(1).cross(axes->col(2)).normalized();
  const Vec3 scales = Eigen::JacobiSVD<Mat3>(after * before.inverse()).singularValues();
  return std::max(scales[0], 1 / scales[2]);
}

AffineFit in_scene(const AffineProblem& problem, const AffinePlacement& placement) {
  const double strain =
      problem.source.is_sheet ? sheet_strain(problem.source, placement) : placement.strain;
  return {.map = to_affine(problem.target.frame) * placement.map *
                 to_affine(problem.source.frame.inverse()),
          .strain = strain,
          .is_clamped = strain > 0.999 * kMostStrain,
          .distance = placement.distance * problem.target.frame.scale};
}

}  // namespace

struct AffineWrap::Tables {
  UnitSurface source;
  SurfaceSamples few = source.samples(kFewSamples);
  SurfaceSamples many = source.samples(kManySamples);
};

AffineWrap::AffineWrap(const TriangleMesh& source, const Axes& axes)
    : tables_(std::make_shared<Tables>(
          Tables{UnitSurface(ClosestPointQuery(source), axes.rotation())})) {}

AffineFit AffineWrap::refine(const ClosestPointQuery& target, const Eigen::Affine3d& start,
                             const std::stop_token& stop) const {
  const UnitSurface& source = tables_->source;
  const Mat3 linear = start.linear() * source.frame.rotation;
  // The samples' grid turns with the start, so that a rigid motion changes nothing.
  const UnitSurface unit(target, nearest_rotation(linear));
  Mat3 sized = unit.frame.rotation.transpose() * linear;
  sized /= spread(source, sized);
  if (!sized.allFinite() || std::abs(sized.determinant()) < 1e-6) sized.setIdentity();

  const SurfaceSamples samples = unit.samples(kManySamples);
  const PointPairs none;
  SurfaceSamples few = samples.where([](int k) { return k % 5 == 0; });
  few.weights /= few.weights.sum();
  const AffinePlacement rough =
      affine_icp({source, tables_->few, unit, few, none}, {Eigen::Affine3d(sized)},
                 {.rounds = 10, .holds_rotation = true}, stop);
  const AffineProblem problem{source, tables_->many, unit, samples, none};
  return in_scene(problem, affine_icp(problem, rough, {.rounds = 6, .holds_rotation = true}, stop));
}

AffineFit AffineWrap::search(const ClosestPointQuery& target, const AffineSearch& options,
                             const std::stop_token& stop) const {
  const UnitSurface& source = tables_->source;
  const UnitSurface unit(target, options.target_axes.rotation());
  const SurfaceSamples few = unit.samples(kFewSamples);
  const SurfaceSamples many = unit.samples(kManySamples);
  const PointPairs landmarks{source.frame.inverse().apply(options.landmarks.from),
                             unit.frame.inverse().apply(options.landmarks.to)};
  const AffineProblem problem{source, tables_->many, unit, many, landmarks};

  const AffineProblem rough{source, tables_->few, unit, few, landmarks};
  const std::optional<Starts> hinted = hinted_start(rough, options, stop);
  const Starts starts = hinted ? *hinted : promising_starts(rough, stop);
  AffineSettings settings{.rounds = 12, .allows_partial = starts.allows_partial, .stiffness = 2};
  Placements finalists = best_of(problem, starts.placements, settings, kFinalists, stop);
  if (!options.keeps_proportions && finalists.front().mismatch > kUnlikeMismatch) {
    settings.allows_partial = false;
    if (landmarks.from.cols() == 0) finalists.push_back(placed({}));
    finalists = best_of(problem, finalists, settings, kFinalists, stop);
  }

  settings.rounds = 30;
  if (!options.keeps_proportions) settings.stiffness = AffineSettings().stiffness;
  AffinePlacement best = affine_icp(problem, finalists.front(), settings, stop);
  if (settings.allows_partial) {
    // Where the surfaces cover the same ground, their borders and outlying parts are evidence too.
    settings.allows_partial = false;
    const AffinePlacement whole = affine_icp(problem, best, settings, stop);
    if (whole.mismatch < 1.05 * best.mismatch) best = whole;
  }
  AffineFit fit = in_scene(problem, best);
  fit.is_ambiguous = is_ambiguous(finalists);
  return fit;
}

std::size_t AffineWrap::byte_size() const {
  constexpr std::size_t kBytesPerSample = 7 * sizeof(double);
  return tables_->source.surface.byte_size() +
         kBytesPerSample * (tables_->few.size() + tables_->many.size());
}

}  // namespace sinew
