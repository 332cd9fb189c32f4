#include "core/anatomy/figures.h"

#include <algorithm>

namespace sinew {
namespace {

/// Any more are scattered scraps.
constexpr std::size_t kMostGroups = 64;
/// As a share of a group's height, the gap that its own loose parts may leave.
constexpr double kWidestJoint = 0.04;
/// The least shares of the largest group's area and height that another character has.
constexpr double kLeastFigureArea = 0.04;
constexpr double kLeastFigureHeight = 0.25;

/// Seen from above, so that a head that floats over its body is not apart from it.
double gap_between(Eigen::AlignedBox3d a, const Eigen::AlignedBox3d& b) {
  a.min().y() = b.min().y();
  a.max().y() = b.max().y();
  return a.exteriorDistance(b);
}

void absorb(Standing& group, const Standing& other) {
  group.pieces.insert(group.pieces.end(), other.pieces.begin(), other.pieces.end());
  group.box.extend(other.box);
  group.area += other.area;
}

Standing& nearest_to(std::vector<Standing>& groups, const Standing& own) {
  return *std::ranges::min_element(
      groups, {}, [&](const Standing& other) { return gap_between(other.box, own.box); });
}

bool touches(const Standing& a, const Standing& b) {
  return gap_between(a.box, b.box) <= kWidestJoint * a.box.merged(b.box).sizes().y();
}

/// Each goes to the nearest larger one that it touches.
std::vector<Standing> gathered(std::vector<Standing> parts) {
  std::ranges::stable_sort(parts, std::greater{}, &Standing::area);
  std::vector<Standing> groups;
  for (Standing& part : parts) {
    Standing* near = groups.empty() ? nullptr : &nearest_to(groups, part);
    if (near != nullptr && (touches(*near, part) || groups.size() == kMostGroups)) {
      absorb(*near, part);
    } else {
      groups.push_back(std::move(part));
    }
  }
  return groups;
}

}  // namespace

std::vector<Standing> stand_apart(const Surface& surface, const std::vector<bool>& is_present) {
  std::vector<Standing> groups;
  for (int piece = 0; piece < std::ssize(is_present); ++piece) {
    const Piece& own = surface.pieces.all[piece];
    if (is_present[piece]) groups.push_back({{piece}, own.box, own.area});
  }
  for (std::size_t before = 0; groups.size() != before;) {
    before = groups.size();
    groups = gathered(std::move(groups));
  }
  std::vector<Standing> figures;
  for (Standing& group : groups) {
    if (figures.empty() ||
        (group.area > kLeastFigureArea * figures[0].area &&
         group.box.sizes().y() > kLeastFigureHeight * figures[0].box.sizes().y())) {
      figures.push_back(std::move(group));
    } else {
      absorb(nearest_to(figures, group), group);
    }
  }
  return figures;
}

}  // namespace sinew
