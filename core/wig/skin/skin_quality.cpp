#include "core/wig/skin/skin_quality.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/skin/skin_zones.h"

// Lengths are in widths of the source's cranium.
namespace sinew {
namespace {

constexpr double kSunkDepth = 0.005;
constexpr double kSkinRootLimit = 0.005;
constexpr double kSkinInsideLimit = 0.005;
constexpr double kSkinStretchLimit = 0.7;
constexpr double kWorstSkinStretchLimit = 1.6;
constexpr double kRootSpacingLimit = 1.1;
constexpr double kMisplacedLimit = 0.05;
/// Changes in lengths that are shorter than these do not show.
constexpr double kShortestSeenSegment = 0.005;
constexpr double kShortestSeenParting = 0.03;
/// A root is inside another limb if it sees the back of the skin within this.
constexpr double kThickestLimb = 3;
constexpr int kRootNeighbours = 6;
/// How far a root may pass the base of the nose, or the line of the lips, as a share of the height
/// between them. The wings of a nose are higher than its base.
constexpr double kPastNose = 0.5;
constexpr double kPastMouth = 0.1;
/// The lips are this near the mouth, in heights of the face.
constexpr double kLipReach = 0.25;

/// The height of a place near the lips: 0 on their line, and 1 at the base of the nose. `reach`
/// is in half widths of the mouth.
std::optional<double> lip_level(const Face& face, const Vec3& position, double reach) {
  const Vec3 place = face.frame.inverse()(position);
  const Vec3& mouth = face.features.at("mouth");
  const Vec3& corner =
      face.features.at(place.x() > mouth.x() ? "left_mouth_corner" : "right_mouth_corner");
  const double across = (place.x() - mouth.x()) / (corner.x() - mouth.x());
  if (!(across < reach) || place.z() < corner.z() - reach * kLipReach) return std::nullopt;
  const double line = std::lerp(mouth.y(), corner.y(), std::min(square(across), 1.0));
  return (place.y() - line) / (face.features.at("nose_base").y() - line);
}

/// Of the roots around the mouth, those that have crossed the lips or gone up the nose.
double misplaced_share(const Positions& before, const Positions& after, const Face& source,
                       const Face& target) {
  int count = 0;
  int misplaced = 0;
  for (int k = 0; k < before.cols(); ++k) {
    const std::optional<double> was = lip_level(source, before.col(k), 1);
    if (!was || *was > 1 || *was < -1) continue;
    const std::optional<double> is = lip_level(target, after.col(k), 2);
    ++count;
    // A moustache that has slid half way down to the mouth lies on the lip itself.
    if (!is || (*was > 0 ? *is < *was / 2 - kPastMouth || *is > 1 + kPastNose
                         : *is > *was / 3 + kPastMouth))
      ++misplaced;
  }
  return count > 0 ? 1.0 * misplaced / count : 0;
}

/// The lengths of each segment or edge, before and after.
std::vector<Eigen::Vector2d> segment_lengths(const Geometry& before, const Geometry& after) {
  std::vector<Eigen::Vector2d> lengths;
  lengths.reserve(before.corners.size());
  for (int element = 0; element < before.element_count(); ++element) {
    const auto points = before.element(element);
    for (std::size_t k = before.kind == Kind::kMesh ? 0 : 1; k < points.size(); ++k) {
      const int other = points[(k + points.size() - 1) % points.size()];
      lengths.emplace_back((before.points.col(points[k]) - before.points.col(other)).norm(),
                           (after.points.col(points[k]) - after.points.col(other)).norm());
    }
  }
  return lengths;
}

std::vector<Eigen::Vector2d> root_spacings(const Positions& before, const Positions& after) {
  const Points local = (before.colwise() - before.col(0)).cast<float>();
  const NearestPoints<3> tree(local);
  std::vector<Eigen::Vector2d> lengths(kRootNeighbours * before.cols(), Eigen::Vector2d::Zero());
  parallel_for(static_cast<int>(before.cols()), 512, [&](int root) {
    std::array<NearestPoints<3>::Match, kRootNeighbours + 1> matches{};
    const int found = tree.nearest(local.col(root), matches);
    for (int k = 1; k < found; ++k) {
      lengths[1L * root * kRootNeighbours + k - 1] = {
          matches[k].distance, (after.col(root) - after.col(matches[k].index)).norm()};
    }
  });
  return lengths;
}

/// A quantile of abs(log(new / old)), where lengths under `least` count for little.
double length_change(const std::vector<Eigen::Vector2d>& lengths, double scale, double least,
                     double quantile) {
  std::vector<double> ratios(lengths.size());
  std::ranges::transform(lengths, ratios.begin(), [&](const Eigen::Vector2d& pair) {
    const double ratio =
        (square(pair[1] / scale) + square(least)) / (square(pair[0]) + square(least));
    return std::max(ratio, 1 / ratio);
  });
  return std::log(std::max(percentile(std::move(ratios), quantile), 1.0)) / 2;
}

}  // namespace

Quality measure_skin_hair(const Geometry& hair, const Roots& roots, const Geometry& refitted,
                          const Head& source, const Head& target, const Collider& collider) {
  require_same_topology(hair, refitted);
  const Positions new_roots =
      refitted.points(Eigen::all, roots.points).cast<double>().colwise() + refitted.origin;
  const std::vector<Eigen::Vector2d> segments = segment_lengths(hair, refitted);
  Eigen::Vector2d total = Eigen::Vector2d::Zero();
  for (const Eigen::Vector2d& pair : segments) total += pair;
  const double scale = total.minCoeff() > 0 ? total[1] / total[0] : target.width() / source.width();
  const double width = source.width();

  const ClosestPointQuery old_body = source.body();
  const ClosestPointQuery new_body = target.body();
  std::vector<double> root_growths(roots.points.size());
  const SkinZones zones(source);
  // Fur under clothes, or in a fold that the pose has shut, has nowhere to go and is not seen.
  std::vector<char> is_covered(roots.points.size());
  parallel_for(static_cast<int>(roots.points.size()), 512, [&](int k) {
    const SurfacePoint foot = new_body.closest(new_roots.col(k));
    root_growths[k] = (std::abs(foot.distance) / scale -
                       std::abs(old_body.closest(roots.positions.col(k)).distance)) /
                      width;
    if (hair.kind == Kind::kMesh || zones(roots.positions.col(k)) != Zone::kBody) return;
    const Vec3 normal = new_body.smooth_normal(foot);
    const double reach =
        (refitted.position(hair.element(k).front()) - refitted.position(hair.element(k).back()))
            .norm();
    const Vec3 over = foot.position + kSunkDepth * scale * width * normal;
    const auto hit = collider.trace(over, normal, std::max(reach, kThickestLimb * scale * width));
    const bool is_shut_in = hit && (hit->distance < reach || hit->normal.dot(normal) > 0);
    is_covered[k] = is_shut_in || collider.closest(over).distance < 0 ? 1 : 0;
  });
  std::vector<char> is_buried(hair.point_count());
  parallel_for(hair.point_count(), 512, [&](int point) {
    const bool is_inside =
        collider.closest(refitted.position(point)).distance < -kSunkDepth * scale * width;
    is_buried[point] =
        is_inside && old_body.closest(hair.position(point)).distance >= -kSunkDepth * width / 2 ? 1
                                                                                                : 0;
  });
  for (int strand = 0; strand < std::ssize(is_covered); ++strand) {
    if (is_covered[strand] == 0) continue;
    for (const int point : hair.element(strand)) is_buried[point] = 0;
  }
  Quality quality;
  for (int point = 0; point < hair.point_count(); ++point) {
    if (is_buried[point] != 0) quality.buried_points.push_back(point);
  }

  const double least = kShortestSeenSegment * width;
  quality.report.figures = {
      {"root_distance_growth", std::max(0.0, percentile(std::move(root_growths), 0.95)),
       kSkinRootLimit, "Roots of facial hair or fur float off the skin, or are sunk in it."},
      {"newly_inside_share", static_cast<double>(quality.buried_points.size()) / hair.point_count(),
       kSkinInsideLimit,
       "Facial hair or fur is inside the target, where the preview shows red. A collar or another "
       "part may cover the skin that it grows on: give that part the role \"ignored\", or trim the "
       "hair there."},
      {"segment_stretch", length_change(segments, scale, least, 0.95), kSkinStretchLimit,
       "Facial hair or fur is stretched or squashed. Give landmarks near it on both characters."},
      {"worst_stretch", length_change(segments, scale, least, 1), kWorstSkinStretchLimit,
       "A strand or a card on the face or the body is torn. Look for it in the preview."},
      {"root_spacing_change",
       length_change(root_spacings(roots.positions, new_roots), scale, kShortestSeenParting * width,
                     0.95),
       kRootSpacingLimit,
       "Roots of facial hair or fur are bunched or pulled apart. Check that the target has the "
       "part that they grow on, and give landmarks near them on both characters."}};
  const std::optional<Face> old_face = face_of(source.anatomy());
  const std::optional<Face> new_face = face_of(target.anatomy());
  if (old_face && new_face) {
    quality.report.figures.push_back(
        {"misplaced_share", misplaced_share(roots.positions, new_roots, *old_face, *new_face),
         kMisplacedLimit,
         "A moustache or a beard has moved onto the lips or the nose. Check the landmarks of both "
         "faces in their anatomies."});
  }
  quality.report.figures.push_back({"scale", scale});
  return quality;
}

}  // namespace sinew
