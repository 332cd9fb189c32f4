#include "core/wearing/footholds.h"

#include <algorithm>
#include <cmath>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/mesh/weld.h"
#include "core/spatial/nearest_points.h"

namespace sinew {
namespace {

constexpr int kQueryBlock = 512;
// In radii of the skull: a card touches the skin within the first of these. Its roots are no higher
// than that above its lowest point, and always include those within the second.
constexpr double kTouchingGap = 0.06;
constexpr double kLeastRootBand = 0.015;
/// A card's roots are in this lowest share of its height, so the tips of lashes are not roots.
constexpr double kRootBandShare = 0.25;
/// A layer is a hairstyle if it reaches this many radii of the skull above the hairline's plane.
constexpr double kHairstyleHeight = 0.5;
/// A layer is fur if this share of its pieces stand on limbs.
constexpr double kFurShare = 0.25;
/// In a hairstyle, brows and beards are within this angle of the way that the head faces.
constexpr double kFaceHalfAngle = 50 * kDegree;
// In radii of the skull, and from its centre.
constexpr double kTallestBrow = 0.6;
constexpr double kHighestBeard = -0.4;
// In radii of the skull: where nearness to a root starts to fall, and where it ends.
constexpr double kNearRoot = 0.25;
constexpr double kFarFromRoot = 0.75;

/// A strand that was drawn from its tip has its root last, as its "root_face" shows.
Footholds footholds_of_strands(const Geometry& hair, const RiggedSurface& skin) {
  const Attribute* noted = hair.find_attribute("root_face");
  const auto* faces = noted != nullptr && noted->domain == Domain::kElement
                          ? std::get_if<std::vector<std::int32_t>>(&noted->values)
                          : nullptr;
  Footholds found{std::vector<Footholds::Root>(hair.element_count()),
                  std::vector<int>(hair.point_count(), -1)};
  parallel_for(hair.element_count(), kQueryBlock, [&](int strand) {
    const auto root_at = [&](int point) {
      return Footholds::Root{point, skin.closest(hair.position(point))};
    };
    const auto is_noted = [&](const Footholds::Root& end) {
      return faces != nullptr && skin.face_of(end.on_skin.triangle) == (*faces)[strand];
    };
    Footholds::Root& root = found.roots[strand] = root_at(hair.element(strand).front());
    if (faces == nullptr || is_noted(root)) return;
    if (const Footholds::Root last = root_at(hair.element(strand).back()); is_noted(last))
      root = last;
  });
  for (int strand = 0; strand < hair.element_count(); ++strand) {
    for (const int point : hair.element(strand)) found.root_of_point[point] = strand;
  }
  return found;
}

/// The points of each piece, whose seams need not be welded.
std::vector<std::vector<int>> connected_points(const Geometry& mesh) {
  const Welded welded = weld(mesh);
  DisjointSets sets(static_cast<int>(welded.vertices.cols()));
  for (int face = 0; face < mesh.element_count(); ++face) {
    for (const int point : mesh.element(face))
      sets.join(welded.vertex_of_point[point], welded.vertex_of_point[mesh.element(face)[0]]);
  }
  const auto [piece_of_vertex, count] = sets.labels();
  std::vector<std::vector<int>> pieces(count);
  for (int point = 0; point < mesh.point_count(); ++point) {
    if (const int vertex = welded.vertex_of_point[point]; vertex >= 0)
      pieces[piece_of_vertex[vertex]].push_back(point);
  }
  return pieces;
}

/// Cards do not say where their roots are, and to touch the skin is not to grow from it: a fringe
/// touches the brows, and a braid the shoulder. So what the whole layer is decides.
class CardFootholds {
 public:
  CardFootholds(const Geometry& hair, const RiggedSurface& skin, const HeadJoints& joints,
                const Skull& skull)
      : hair_(hair),
        skull_(skull),
        pieces_(connected_points(hair)),
        nearest_(hair.point_count()),
        regions_(hair.point_count()) {
    parallel_for(hair.point_count(), kQueryBlock, [&](int point) {
      const SurfacePoint& near = nearest_[point] = skin.closest(hair.position(point));
      const WeightSum weights = skin.weights_at(near.triangle, near.weights);
      const double of_head = weights.total_of(joints.is_in_head);
      if (of_head > 0.5) {
        regions_[point] =
            height_over_hairline(skull, near.position) > 0 ? Region::kScalp : Region::kFace;
      } else {
        const bool is_trunk = of_head + weights.total_of(joints.is_spine) > 0.5;
        regions_[point] = is_trunk ? Region::kTrunk : Region::kLimb;
      }
    });
    const auto on_limbs = std::ranges::count_if(pieces_, [&](const std::vector<int>& piece) {
      return regions_[lowest_of(piece)] == Region::kLimb && touches(piece);
    });
    is_fur_ = std::ranges::none_of(regions_, [](Region own) { return own <= Region::kFace; }) ||
              static_cast<double>(on_limbs) > kFurShare * static_cast<double>(pieces_.size());
    for (int point = 0; point < hair.point_count() && !is_hairstyle_; ++point) {
      is_hairstyle_ = regions_[point] == Region::kScalp &&
                      height_over_hairline(skull, nearest_[point].position) > kHairstyleHeight;
    }
  }

  [[nodiscard]] Footholds find() const {
    Footholds found{{}, std::vector<int>(hair_.point_count(), -1)};
    for (const std::vector<int>& piece : pieces_) {
      const std::vector<int> roots = lowest_band(points_that_may_grow(piece));
      if (roots.empty()) continue;
      const NearestPoints<3> search(hair_.points(Eigen::all, roots));
      for (const int point : piece) {
        found.root_of_point[point] =
            static_cast<int>(found.roots.size()) + search.nearest(hair_.points.col(point)).index;
      }
      for (const int point : roots) found.roots.push_back({point, nearest_[point]});
    }
    return found;
  }

 private:
  enum class Region : std::uint8_t { kScalp, kFace, kTrunk, kLimb };

  [[nodiscard]] double gap(int point) const { return std::abs(nearest_[point].distance); }
  [[nodiscard]] int lowest_of(const std::vector<int>& points) const {
    return std::ranges::min(points, {}, [&](int point) { return gap(point); });
  }
  [[nodiscard]] bool touches(const std::vector<int>& points) const {
    return gap(lowest_of(points)) < kTouchingGap * skull_.radius;
  }

  [[nodiscard]] std::vector<int> points_that_may_grow(const std::vector<int>& piece) const {
    if (is_fur_ && touches(piece)) return piece;
    const auto within = [&](Region last) {
      std::vector<int> points = piece;
      std::erase_if(points, [&](int point) { return regions_[point] > last; });
      return points;
    };
    if (!is_hairstyle_) return within(Region::kFace);
    if (std::vector<int> points = within(Region::kScalp); !points.empty()) return points;
    std::vector<int> points = within(Region::kFace);
    return !points.empty() && is_facial(points) ? points : std::vector<int>();
  }

  /// A hairstyle may come with brows, which are small, and a beard, which starts low.
  [[nodiscard]] bool is_facial(const std::vector<int>& points) const {
    const auto in_skull = [&](int point) -> Vec3 {
      return skull_.axes.rotation().transpose() * (hair_.position(point) - skull_.centre) /
             skull_.radius;
    };
    Eigen::AlignedBox3d box;
    for (const int point : points) box.extend(in_skull(point));
    const Vec3 root = in_skull(lowest_of(points));
    return touches(points) && std::abs(std::atan2(root.x(), root.z())) < kFaceHalfAngle &&
           (box.sizes().y() < kTallestBrow || box.max().y() < kHighestBeard);
  }

  [[nodiscard]] std::vector<int> lowest_band(std::vector<int> points) const {
    if (points.empty()) return points;
    const auto [low, high] = std::ranges::minmax(points, {}, [&](int point) { return gap(point); });
    const double limit =
        gap(low) + std::clamp(kRootBandShare * (gap(high) - gap(low)),
                              kLeastRootBand * skull_.radius, kTouchingGap * skull_.radius);
    std::erase_if(points, [&](int point) { return gap(point) > limit; });
    return points;
  }

  const Geometry& hair_;
  const Skull& skull_;
  std::vector<std::vector<int>> pieces_;
  std::vector<SurfacePoint> nearest_;  // To each point.
  std::vector<Region> regions_;        // Of those.
  bool is_fur_ = false;
  bool is_hairstyle_ = false;
};

}  // namespace

double nearness_to_root(double distance, double skull_radius) {
  return fade_out((distance / skull_radius - kNearRoot) / (kFarFromRoot - kNearRoot));
}

Footholds find_footholds(const Geometry& hair, const RiggedSurface& skin, const HeadJoints& joints,
                         const Skull& skull) {
  if (hair.kind == Kind::kCurves) return footholds_of_strands(hair, skin);
  return CardFootholds(hair, skin, joints, skull).find();
}

}  // namespace sinew
