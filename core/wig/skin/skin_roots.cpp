#include "core/wig/skin/skin_roots.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/wig/skin/hair_split.h"
#include "core/wig/skin/skin_zones.h"

namespace sinew {
namespace {

/// This share of a piece's vertices are roots, if they are within the range of heights over its
/// lowest. That is in widths of the cranium, and its start is less than a lash rises over its lid.
constexpr double kCardRootShare = 0.25;
constexpr double kThinnestRootBand = 0.003;
constexpr double kThickestRootBand = 0.02;
/// A piece that comes this near the face grows there, and merely rests on the chest.
constexpr double kOnFaceGap = 0.04;

}  // namespace

Roots find_skin_roots(const Geometry& hair, const Head& head, const ClosestPointQuery& body) {
  if (hair.kind != Kind::kMesh) return find_roots(hair, head);
  const SkinZones zones(head);
  std::vector<double> heights(hair.point_count());
  parallel_for(hair.point_count(), 512, [&](int point) {
    heights[point] = std::max(body.closest(hair.position(point)).distance, 0.0) / head.width();
  });
  Roots roots;
  for (std::vector<int>& piece : card_pieces(hair)) {
    const auto is_on_body = [&](int point) { return zones(hair.position(point)) == Zone::kBody; };
    if (std::ranges::any_of(
            piece, [&](int point) { return heights[point] < kOnFaceGap && !is_on_body(point); }))
      std::erase_if(piece, is_on_body);
    std::vector<double> own(piece.size());
    std::ranges::transform(piece, own.begin(), [&](int point) { return heights[point]; });
    const double lowest = std::ranges::min(own);
    const double highest = std::clamp(percentile(std::move(own), kCardRootShare),
                                      lowest + kThinnestRootBand, lowest + kThickestRootBand);
    std::ranges::copy_if(piece, std::back_inserter(roots.points),
                         [&](int point) { return heights[point] <= highest; });
  }
  std::ranges::sort(roots.points);
  roots.positions = hair.positions()(Eigen::all, roots.points);
  return roots;
}

}  // namespace sinew
