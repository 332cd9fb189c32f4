#include "core/wrap/mesh_wrap.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/wrap/carried_parts.h"
#include "core/wrap/character/region_quality.h"
#include "core/wrap/landmark_pairs.h"
#include "core/wrap/placed_source.h"
#include "core/wrap/wrap_quality.h"

namespace sinew {
namespace {

constexpr double kLeastMatchedShare = 0.1;
constexpr double kHopelessRegion = 0.5;     // The faulty share of its area.
constexpr double kCageSpacing = 0.15;       // Of the local size.
constexpr double kFarthestLandmark = 0.05;  // Of its mesh's diagonal.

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

void use_anatomies(WrapSide& source, WrapSide& target, const WrapOptions& options) {
  const std::array sides = {&source, &target};
  const std::array stored = {options.source_anatomy, options.target_anatomy};
  std::array<Anatomy, 2> anatomies;
  std::array<Likeness, 2> likenesses{};
  parallel_for(2, 1, [&](int k) {
    anatomies[k] = anatomy_for(sides[k]->geometry, sides[k]->cleaned, stored[k]);
    likenesses[k] = likeness_of(anatomies[k]);
    if (likenesses[k] != Likeness::kNone)
      sides[k]->use_anatomy(anatomies[k], k == 0, likenesses[k] == Likeness::kLikely);
  });
  // What is paired with a character is likelier to be one. A contorted pose leaves the head in
  // doubt, but limbs settle it.
  for (const int k : {0, 1}) {
    const WrapSide& other = *sides[1 - k];
    if (sides[k]->character || !other.character) continue;
    if (likenesses[k] == Likeness::kLikely || other.body)
      sides[k]->use_anatomy(anatomies[k], k == 0, likenesses[k] == Likeness::kNone);
  }
}

/// A cage's faces are so large that it must turn some over to fit a feature, such as a horn.
bool is_cage(const PlacedSource& placed) {
  if (placed.skin.is_posed) return false;  // Its rest shape is on the features already.
  const Eigen::VectorXd spacings =
      vertex_areas(placed.skin.rest).cwiseSqrt().cwiseQuotient(placed.skin.scales);
  return percentile({spacings.begin(), spacings.end()}, 0.5) > kCageSpacing * placed.size;
}

std::vector<bool> vertices_under_landmarks(const RelaxSource& skin) {
  std::vector<bool> is_held(skin.rest.vertex_count());
  if (skin.landmarks.from.cols() == 0) return is_held;
  const ClosestPointQuery surface(skin.rest);
  for (const auto& place : skin.landmarks.from.colwise()) {
    for (const int vertex : skin.rest.triangles.col(surface.closest(place).triangle))
      is_held[vertex] = true;
  }
  return is_held;
}

/// The skin's vertices, relaxed onto `surface`. `folded_share` is that of the triangles which then
/// had to be unfolded.
Positions relaxed(const PlacingProblem& problem, const PlacedSource& placed,
                  const ClosestPointQuery& surface, const Tangles& tangles, double& folded_share) {
  const RelaxSource& skin = placed.skin;
  const CorrespondenceFinder finder(surface, placed.pulls, placed.size);
  Positions wrapped = relax_onto(skin, finder, problem.options.stiffness, problem.stop);
  if (problem.source.character && !is_cage(placed))
    folded_share = tangles.untangle(wrapped, vertices_under_landmarks(skin), problem.stop);

  const Correspondences matches = finder.onto_target({wrapped, skin.rest.triangles}, skin.scales);
  const Eigen::VectorXd areas = vertex_areas(skin.rest).cwiseProduct(skin.freedom);
  if (!(matches.weights.dot(areas) >= kLeastMatchedShare * areas.sum())) {
    throw SolveError(fmt::format(
        "{}: less than a tenth of it finds a match on {}. Add landmarks, or mask what the target "
        "lacks.",
        problem.source.geometry.source, problem.target.geometry.source));
  }
  for (int vertex = 0; problem.options.snap && vertex < wrapped.cols(); ++vertex) {
    if (matches.weights[vertex] == 0) continue;
    const Vec3 position = wrapped.col(vertex);
    wrapped.col(vertex) += skin.freedom[vertex] * (surface.closest(position).position - position);
  }
  return wrapped;
}

struct Attempt {
  Positions points;
  Report report;
  double worst_region = 0;  ///< The largest faulty share of any.
};

/// Relaxes the placed source, carries its other parts, and judges it.
Attempt finished(const PlacingProblem& problem, const PlacedSource& placed, Report report) {
  const WrapSide& to = problem.target;
  const RelaxSource& skin = placed.skin;
  const ClosestPointQuery surface(submesh(to.cleaned.mesh, to.unmasked));
  Attempt attempt{placed.points, std::move(report)};
  Positions wrapped = skin.rest.vertices;
  std::vector<std::pair<int, int>> crossings;
  double folded_share = 0;
  if (problem.options.mode == WrapMode::kRelax) {
    const Tangles tangles(placed.original, submesh(to.cleaned.mesh, to.in_play));
    wrapped = relaxed(problem, placed, surface, tangles, folded_share);
    crossings = tangles.new_crossings(wrapped);
    attempt.points = with_carried_parts(problem.source, placed, wrapped, problem.stop);
  }
  const PointPairs reached{follow(skin.landmarks.from, skin.rest, wrapped), skin.landmarks.to};
  const double diagonal = bounds(to.cleaned.mesh.vertices).diagonal().norm();
  const WrapOutcome outcome{placed, wrapped, crossings, folded_share, reached, surface, diagonal};
  attempt.report.figures = wrap_figures(outcome, problem.options);
  for (Figure& figure : region_figures(problem.source, to, outcome, problem.options.stiffness)) {
    attempt.worst_region = std::max(attempt.worst_region, figure.value);
    attempt.report.figures.push_back(std::move(figure));
  }
  if (const std::string regions = spare_regions(problem.source, placed); !regions.empty()) {
    attempt.report.warnings.push_back(fmt::format(
        "{}: some of its {} has no match on {}, such as toes on a shoe, and was carried whole.",
        problem.source.geometry.source, regions, to.geometry.source));
  }
  return attempt;
}

}  // namespace

Geometry wrap_mesh(const Geometry& source, const Geometry& target, const WrapOptions& options,
                   Report& report, const std::stop_token& stop) {
  require_valid(options);
  WrapSide from(source, options.source_mask, options.masked);
  WrapSide to(target, options.target_mask, {});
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

  if (options.mode == WrapMode::kRelax) use_anatomies(from, to, options);
  const PlacingProblem problem{from, to, options, landmarks, curves, stop};
  std::optional<Attempt> best;
  if (const std::optional<PlacedSource> posed = place_by_posing(problem))
    best = finished(problem, *posed, {});
  // Limbs may pair wrongly, as when a body lies on its side, where the whole still aligns.
  if (!best || best->worst_region > kHopelessRegion) {
    Report warnings;
    const PlacedSource aligned = place_by_alignment(problem, warnings);
    Attempt other = finished(problem, aligned, std::move(warnings));
    if (!best || other.worst_region < best->worst_region / 2) best = std::move(other);
  }
  std::ranges::copy(best->report.warnings, std::back_inserter(report.warnings));
  std::ranges::copy(best->report.figures, std::back_inserter(report.figures));
  Geometry result = deformed(source, best->points);
  result.axes = target.axes;
  return result;
}

}  // namespace sinew
