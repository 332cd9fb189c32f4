#include "core/wig/seat/quality.h"

#include <algorithm>
#include <cmath>

#include "core/anatomy/pieces.h"
#include "core/base/parallel.h"
#include "core/base/run_together.h"
#include "core/base/scalar.h"
#include "core/wig/cranium.h"
#include "core/wig/seat/comparison.h"
#include "core/wig/seat/intrusion.h"

// Lengths are in widths of the wig, unless they are said to be otherwise.
namespace sinew {
namespace {

/// About the most points that the overall turn and the crown's cover are measured on.
constexpr int kMostQualitySamples = 50'000;
/// Roots that span less than this do not give a wig's width or scale, in widths of the crown.
constexpr double kLeastRootSpread = 0.5;
/// Roots farther than this from the source's skin are not judged.
constexpr double kHighestJudgedRoot = 0.1;
/// Keeps the logarithm of the ratio of widths finite, and gives hanging hair next to no weight.
constexpr double kNextToNothing = 1e-6;
/// The crown is where this many directions from the cranium's middle are higher than kCrownHeight.
constexpr int kCrownDirections = 300;
constexpr double kCrownHeight = 0.8;
/// Hair covers the skin from up to this many radii of the cranium over it. Cards are sought there
/// in these steps.
constexpr double kCoverHeight = 0.4;
constexpr int kCoverSteps = 16;
/// A layer that leaves the source's crown this bare was not meant to cover it.
constexpr double kBareCrownGap = 0.15;
/// Heads are compared in the directions above this height, out to this many radii of the skull.
constexpr double kLowestCompared = -0.3;
constexpr double kFarthestCompared = 2.5;
/// Two people's heads differ by less than the first, and a person's from an animal's by more than
/// the second.
constexpr double kAlikeHeads = 0.09;
constexpr double kUnlikeHeads = 0.15;

/// A limit between two people's heads, and the one on a head that must reshape any wig.
struct Limit {
  double alike;
  double unlike;
};
constexpr Limit kStretchLimit{0.3, 0.7};
constexpr Limit kWorstStretchLimit{1.1, 1.6};
constexpr Limit kBendLimit{10, 18};
/// The faces of cards are long, and their texture hides their folds.
constexpr Limit kFoldLimit{15, 30};
constexpr Limit kNeighbourChangeLimit{0.5, 0.9};
constexpr Limit kCrownGapLimit{0.05, 0.1};
constexpr Limit kWidthErrorLimit{0.25, 0.35};
constexpr Limit kTurnLimit{20, 25};
constexpr double kRootGrowthLimit = 0.005;
constexpr double kInsideShareLimit = 0.005;
constexpr double kCoveredShareLimit = 0.1;
/// An ear or a horn that stands in the hair is threaded by fewer.
constexpr double kPiercingShareLimit = 0.2;

/// The spread of log(ratio) of the two heads' radii, over the directions in which hair grows.
double head_difference(const Head& source, const Head& target, const Axes& target_axes) {
  const auto radius_along = [](const Head& head, const Axes& axes, const Vec3& direction) {
    const Vec3 ray = axes.rotation() * direction;
    const double radius = head.width() / 2;
    const auto hit = head.rays().trace(head.centre() + radius / 2 * ray, ray,
                                       (kFarthestCompared - 0.5) * radius);
    return hit ? 0.5 + hit->distance / radius : kFarthestCompared;
  };
  std::vector<double> changes;
  for (const Positions all = sphere_directions(kCrownDirections); const auto& way : all.colwise()) {
    const bool is_face = way.z() > 0.5 && way.y() < 0.5;
    if (way.y() < kLowestCompared || is_face) continue;
    changes.push_back(std::log(radius_along(target, target_axes, way) /
                               radius_along(source, source.axes(), way)));
  }
  const Eigen::Map<const Eigen::ArrayXd> values(changes.data(), std::ssize(changes));
  return std::sqrt((values - values.mean()).square().mean());
}

double side_to_side(const Positions& positions, const Axes& axes) {
  const Eigen::RowVectorXd across = axes.rotation().col(0).transpose() * positions;
  return across.maxCoeff() - across.minCoeff();
}

/// How far the barest tenth of the top of a head is from having hair over it, in scene units.
double crown_gap(const Cranium& cranium, const Geometry& own, std::vector<const Geometry*> layers) {
  layers.push_back(&own);
  std::vector<std::pair<Vec3, Vec3>> rays;  // From the skin outwards, as far as hair covers it.
  for (const Positions all = sphere_directions(kCrownDirections); const auto& way : all.colwise()) {
    if (way.y() <= kCrownHeight) continue;
    if (const auto place = cranium.skin_toward(way))
      rays.emplace_back(*place,
                        cranium.from_sphere((1 + kCoverHeight) * way) - cranium.from_sphere(way));
  }
  std::vector<double> gaps(rays.size(), HUGE_VAL);
  for (const Geometry* hair : layers) {
    if (hair->element_count() == 0) continue;
    std::optional<ClosestPointQuery> cards;
    if (hair->kind == Kind::kMesh) cards.emplace(clean(*hair).mesh);
    const Positions samples = cards ? Positions() : sampled_positions(*hair, kMostQualitySamples);
    parallel_for(static_cast<int>(gaps.size()), 4, [&](int k) {
      const auto& [from, ray] = rays[k];
      for (const auto& sample : samples.colwise()) {
        const double along = std::clamp(ray.dot(sample - from) / ray.squaredNorm(), 0.0, 1.0);
        gaps[k] = std::min(gaps[k], (from + along * ray - sample).norm());
      }
      for (int step = 0; cards && step <= kCoverSteps; ++step)
        gaps[k] =
            std::min(gaps[k], std::abs(cards->closest(from + ray * step / kCoverSteps).distance));
    });
  }
  return percentile(std::move(gaps), 0.9);
}

double root_growth(const RefittedLayer& layer, const Head& source, const Head& target,
                   double old_width, double new_width) {
  std::vector<double> growths(layer.roots.points.size());
  parallel_for(static_cast<int>(growths.size()), 512, [&](int k) {
    const auto gap = [&](const Head& head, const Geometry& hair) {
      return std::abs(head.skin().closest(hair.position(layer.roots.points[k])).distance);
    };
    // A root that starts in a band or another layer, far off the skin, is not judged by the skin.
    const double was = gap(source, layer.hair) / old_width;
    if (was < kHighestJudgedRoot) growths[k] = gap(target, layer.refitted) / new_width - was;
  });
  return std::max(0.0, percentile(std::move(growths), kQualityQuantile));
}

}  // namespace

Quality measure_refit(const RefittedLayer& layer, const Head& source, const Head& target,
                      const Collider& collider) {
  const Geometry& hair = layer.hair;
  const Geometry& refitted = layer.refitted;
  const Roots& roots = layer.roots;
  require_same_topology(hair, refitted);
  const Positions new_roots =
      refitted.points(Eigen::all, roots.points).cast<double>().colwise() + refitted.origin;
  // A fit that knows better than the anatomy how the head is held has said so.
  const Axes& axes = refitted.axes.unturned ? refitted.axes : target.axes();
  const Cranium old_cranium(source, source.axes());
  const Cranium new_cranium(target, axes);

  const Positions samples = sampled_positions(hair, kMostQualitySamples);
  const HangingPart hanging(samples, source);
  Eigen::VectorXd on_head(samples.cols());
  for (int k = 0; k < samples.cols(); ++k)
    on_head[k] = hanging.has(samples.col(k)) ? kNextToNothing : 1;
  const Similarity overall =
      fit_similarity(samples, sampled_positions(refitted, kMostQualitySamples), on_head);
  const double old_width = side_to_side(roots.positions, source.axes());
  // The roots of a ponytail, a crest or a few strands say nothing of a wig's width.
  const bool has_width = old_width > kLeastRootSpread * old_cranium.width();
  const double width = has_width ? old_width : old_cranium.width();
  const bool has_spread =
      bounds(roots.positions).diagonal().norm() > kLeastRootSpread * old_cranium.width();
  const double scale = has_spread               ? fit_similarity(roots.positions, new_roots).scale
                       : hair.point_count() > 1 ? overall.scale
                                                : new_cranium.width() / old_cranium.width();

  const Vec3 shift = target.centre() - scale * (overall.rotation * source.centre());
  const BodyScale body_scale(source, target, {overall.rotation, scale, shift});
  const Comparison comparison{hair, refitted, width, scale, body_scale, hanging};
  Intrusion intrusion;
  double shear = 0;
  double bend = 0;
  double stretch = 0;
  run_together([&] { shear = comparison.neighbour_shear(); },
               [&] { intrusion = find_intrusion(layer, source, collider, width, scale * width); },
               [&] { bend = comparison.bend_degrees(); }, [&] { stretch = comparison.stretch(); });

  double crown_growth = 0;
  if (crown_gap(old_cranium, hair, {}) < kBareCrownGap * width) {
    const double now = crown_gap(new_cranium, refitted, layer.refitted_others) / scale;
    crown_growth = std::max(0.0, now - crown_gap(old_cranium, hair, layer.others)) / width;
  }
  const double relative_width =
      side_to_side(new_roots, axes) / new_cranium.width() / (old_width / old_cranium.width());
  // A neck or a horn pushes either the hair or its roots askew. A wig that is turned has both so.
  const auto turn_of = [&](const Mat3& rotation) {
    return rotation_degrees(axes.rotation().transpose() * rotation * source.axes().rotation());
  };
  const double turn =
      std::min(turn_of(overall.rotation),
               has_width ? turn_of(fit_similarity(roots.positions, new_roots).rotation) : HUGE_VAL);
  const double difference = head_difference(source, target, axes);
  const bool have_faces = source.anatomy().landmark("nose") && target.anatomy().landmark("nose");
  const double alike =
      have_faces ? fade_out((difference - kAlikeHeads) / (kUnlikeHeads - kAlikeHeads)) : 0;
  const auto limit = [&](const Limit& own) { return std::lerp(own.unlike, own.alike, alike); };
  Quality quality{.buried_points = std::move(intrusion.buried_points)};
  quality.report.figures = {
      {"root_distance_growth", root_growth(layer, source, target, width, scale * width),
       kRootGrowthLimit,
       "Roots float off the skin, or are sunk in it. Check that the target has a whole scalp."},
      {"covered_root_share", intrusion.covered_share, kCoveredShareLimit,
       "Hair grows under something that the target wears. If that is a hat or its own hair, give "
       "it "
       "that role."},
      {"newly_inside_share", static_cast<double>(quality.buried_points.size()) / hair.point_count(),
       kInsideShareLimit,
       "Hair is inside the target, where the preview shows red. Check that its skin does not pass "
       "through itself there."},
      {"piercing_share", intrusion.piercing_share, kPiercingShareLimit,
       "Hair passes right through a part of the target, such as a collar or a neck. If that part "
       "does not matter, give it the role ignored."},
      {"segment_stretch", stretch, limit(kStretchLimit),
       "Strands are stretched or squashed, because the heads differ greatly in shape or the hair "
       "runs into the body."},
      {"worst_stretch", comparison.worst_stretch(), limit(kWorstStretchLimit),
       "A strand is torn, where something stands in its way. Look for it in the preview."},
      {"bend_change_degrees", bend, limit(hair.kind == Kind::kMesh ? kFoldLimit : kBendLimit),
       "Strands are bent out of shape. Look for ears, horns or shoulders in the hair's way."},
      {"neighbour_distance_change", shear, limit(kNeighbourChangeLimit),
       "Neighbouring strands are pulled apart or together. Look for ears, horns or shoulders in "
       "the hair's way."},
      {"crown_gap_growth", crown_growth, limit(kCrownGapLimit),
       "The crown is more bare than on the source. Check that the target is the right way up."},
      {"width_error", has_width ? std::abs(std::log(std::max(relative_width, kNextToNothing))) : 0,
       limit(kWidthErrorLimit),
       "The wig is too wide or too narrow for the cranium. Look for large ears or a hat."},
      {"turn_degrees", turn, limit(kTurnLimit),
       "The wig is turned on the target. Check the up and forward axes of both heads."},
      {"scale", scale}};
  return quality;
}

}  // namespace sinew
