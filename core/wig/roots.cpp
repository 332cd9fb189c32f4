#include "core/wig/roots.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/wig/lattice.h"
#include "core/wig/transform_diagnosis.h"

namespace sinew {
namespace {

// Distances from the skin, in cranium widths. A ponytail starts in its band, about 0.15 off.
constexpr double kOnSkin = 0.03;
constexpr double kOffSkin = 0.1;
constexpr double kNowhereNear = 0.3;
constexpr double kLongestHair = 500;
// In cranium widths: how far below the cranium's centre hair still grows.
constexpr double kLowestRootDepth = 0.3;
// A groom was drawn from tip to root if its first points are this many times as far from the skin
// as its last.
constexpr double kReversedGapRatio = 3;
// At least this fraction of hair cards' vertices, the nearest to the skin, count as roots.
constexpr double kLeastCardRootFraction = 0.1;
constexpr std::size_t kFewestCardRoots = 30;
// Hair is on its head if this fraction of its roots are on the skin.
constexpr double kFittingRootFraction = 0.75;

std::vector<double> gaps(const Geometry& hair, const std::vector<int>& points, const Head& head) {
  std::vector<double> result(points.size());
  parallel_for(static_cast<int>(points.size()), 512, [&](int k) {
    result[k] = std::abs(head.skin().closest(hair.position(points[k])).distance);
  });
  return result;
}

/// Returns each root's gap to the skin.
std::vector<double> find_strand_roots(const Geometry& hair, const Head& head, double width,
                                      Roots& roots) {
  std::vector<int> tips;
  for (int strand = 0; strand < hair.element_count(); ++strand) {
    roots.points.push_back(hair.element(strand).front());
    tips.push_back(hair.element(strand).back());
  }
  std::vector<double> first = gaps(hair, roots.points, head);
  const std::vector<double> last = gaps(hair, tips, head);
  std::vector<double> nearer(first.size());
  std::ranges::transform(first, last, nearer.begin(), std::ranges::min);
  if (percentile(nearer, 0.5) > kOnSkin * width) return first;

  // Where most strands run backwards, a little evidence about each one is enough.
  const bool mostly_reversed =
      percentile(first, 0.5) > std::max(kOnSkin * width, kReversedGapRatio * percentile(last, 0.5));
  int reversed = 0;
  for (std::size_t strand = 0; strand < tips.size(); ++strand) {
    if (mostly_reversed ? last[strand] < first[strand]
                        : last[strand] < kOnSkin * width && first[strand] > kOffSkin * width) {
      roots.points[strand] = tips[strand];
      first[strand] = last[strand];
      ++reversed;
    }
  }
  if (reversed == 0) return first;
  roots.warnings.push_back(fmt::format(
      "{}: {} of {} strands end on the skin but start away from it. Their last point is seated as "
      "the root, and their order is kept.",
      hair.source, reversed, tips.size()));
  return first;
}

void find_card_roots(const Geometry& hair, const Head& head, Roots& roots) {
  std::vector<int> used(hair.corners.begin(), hair.corners.end());
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  std::vector<double> gap = gaps(hair, used, head);
  std::vector<double> on_head;
  for (std::size_t k = 0; k < used.size(); ++k) {
    // Cards that rest on a neck or a shoulder do not grow there.
    const double depth = head.axes().up.dot(head.centre() - hair.position(used[k]));
    gap[k] += std::max(0.0, depth - kLowestRootDepth * head.width());
    if (depth < kLowestRootDepth * head.width()) on_head.push_back(gap[k]);
  }
  // Most of a braid's vertices may hang far below its scalp.
  if (on_head.size() < kFewestCardRoots) on_head = gap;
  const double limit =
      std::max(kOnSkin * head.width(), percentile(on_head, kLeastCardRootFraction));
  for (std::size_t k = 0; k < used.size(); ++k) {
    if (gap[k] <= limit) roots.points.push_back(used[k]);
  }
}

/// One point that has shot away would stretch the shell until it held nothing in shape.
void require_no_stray(const Geometry& hair, const Roots& roots, double width) {
  for (const int point : hair.corners) {
    const double distance = (hair.position(point) - roots.positions.col(0)).norm();
    if (distance <= kLongestHair * width) continue;
    throw InputError(
        fmt::format("{}: point {} (counting from 0) is {:.0f} head widths from the roots, and hair "
                    "may reach {:g}. Repair or delete its strand.",
                    hair.source, point, distance / width, kLongestHair));
  }
}

void require_fit(const Geometry& hair, const Head& head, const Roots& roots,
                 std::vector<double>& gap, double width) {
  if (percentile(gap, kFittingRootFraction) <= kOnSkin * width) return;
  // Fur may grow on a trunk that is not of one piece with the head.
  if (head.obstacles().triangle_count() > 0) {
    const ClosestPointQuery body = head.body();
    std::vector<double> to_body(gap.size());
    parallel_for(static_cast<int>(gap.size()), 512, [&](int k) {
      to_body[k] = std::abs(body.closest(roots.positions.col(k)).distance);
    });
    if (percentile(to_body, kFittingRootFraction) <= kOnSkin * width) {
      gap = std::move(to_body);
      return;
    }
  }
  const double usual_gap = percentile(gap, 0.5);
  const double hair_size = used_bounds(hair).diagonal().norm();
  const bool is_far =
      usual_gap > std::min(kNowhereNear * width, std::max(kOnSkin * width, hair_size));
  const auto diagnosis = diagnose_transform(hair, head, /*may_move=*/is_far);
  if (!is_far && !diagnosis) return;
  const std::string fault = fmt::format(
      "{}: the hair is {} its source head {}: a typical root is {:.3g} from the skin, the cranium "
      "is {:.3g} wide, and the hair {:.3g} across. ",
      hair.source, is_far ? "nowhere near" : "not on", head.name(), usual_gap, width, hair_size);
  if (diagnosis) throw InputError(fault + diagnosis->cause, diagnosis->remedy);
  throw InputError(fault +
                   "Export both in the same units, axes and place, or name the head that "
                   "this hair was groomed on.");
}

Positions positions_of(const Geometry& hair, const std::vector<int>& points) {
  return hair.points(Eigen::all, points).cast<double>().colwise() + hair.origin;
}

}  // namespace

Roots find_roots(const Geometry& hair, const Head& head) {
  if (hair.kind == Kind::kPoints || hair.element_count() == 0) {
    throw InputError(fmt::format(
        "{}: it has {} points but no strands. Export the hair as polylines, edges or cards.",
        hair.source, hair.point_count()));
  }
  Roots roots;
  std::vector<double> gap;
  if (hair.kind == Kind::kCurves) {
    gap = find_strand_roots(hair, head, head.width(), roots);
  } else {
    find_card_roots(hair, head, roots);
    gap = gaps(hair, roots.points, head);
  }
  roots.positions = positions_of(hair, roots.points);

  require_fit(hair, head, roots, gap, head.width());
  require_no_stray(hair, roots, head.width());
  const auto off =
      std::ranges::count_if(gap, [&](double g) { return g > kOffSkin * head.width(); });
  if (off > 0 && hair.kind == Kind::kCurves) {
    roots.warnings.push_back(fmt::format(
        "{}: {} of {} roots are more than a tenth of the head's width from the skin of {}. They "
        "keep that distance.",
        hair.source, off, gap.size(), head.name()));
  }
  return roots;
}

}  // namespace sinew
