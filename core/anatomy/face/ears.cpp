#include <algorithm>

#include "core/anatomy/face/relief.h"

// The side of the head is seen in cells twice as large as those of the face.
namespace sinew {
namespace {

// The part that is searched, from the tip of the nose.
constexpr int kForemostEar = spans(1.3);
constexpr int kHindmostEar = spans(4.3);
constexpr int kLowestEar = spans(1.1);
constexpr int kHighestEar = spans(1.6);
constexpr int kWidestHead = spans(3.5);
/// Half the width of the hollow, and how far it must be from the outline of the head.
constexpr int kConchaReach = 5;
constexpr int kOutlineMargin = 7;
/// A deeper hole counts for no more, so that a canal or a crack does not outweigh the bowl.
constexpr double kDeepestConcha = 8;
/// The least mean depth of the bowl's middle, which reaches this many cells each way.
constexpr double kShallowestConcha = 1;
constexpr int kBowlReach = 2;

std::optional<Vec3> find_ear(const RayCaster& skin, const Relief& relief, int side) {
  // Columns run backwards on the left side, and forwards on the right.
  const Similarity view{Mat3(Eigen::AngleAxisd(side * 90 * kDegree, Vec3::UnitY())), 2,
                        Vec3(Relief::kMiddle, Relief::kNoseRow - 2 * kLowestEar,
                             -2 * (side > 0 ? kForemostEar : kHindmostEar))};
  constexpr int kRows = kLowestEar + kHighestEar;
  constexpr int kColumns = kHindmostEar - kForemostEar;
  const DepthMap map = depth_map(skin, relief.map.frame * view, kRows, kColumns, kWidestHead, 0);
  const Eigen::ArrayXXd hollows =
      (dilated(-map.z, kOutlineMargin, kOutlineMargin) < 0)
          .select((closed(map.z, kConchaReach, kConchaReach) - map.z).min(kDeepestConcha), 0);
  Eigen::ArrayXXd bowls = Eigen::ArrayXXd::Zero(kRows, kColumns);
  for (int column = kOutlineMargin; column < kColumns - kOutlineMargin; ++column) {
    for (int row = kOutlineMargin; row < kRows - kOutlineMargin; ++row) {
      bowls(row, column) =
          hollows
              .block<2 * kBowlReach + 1, 2 * kBowlReach + 1>(row - kBowlReach, column - kBowlReach)
              .mean();
    }
  }
  int best_row = 0;
  int best_column = 0;
  const double deepest = bowls.maxCoeff(&best_row, &best_column);
  if (deepest < kShallowestConcha) return std::nullopt;
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (int column = best_column - kOutlineMargin; column <= best_column + kOutlineMargin;
       ++column) {
    for (int row = best_row - kOutlineMargin; row <= best_row + kOutlineMargin; ++row)
      sum += std::max(bowls(row, column) - deepest / 2, 0.0) * Vec3(row, column, 1);
  }
  return map.place(sum[0] / sum[2], sum[1] / sum[2]);
}

}  // namespace

void add_ears(const RayCaster& skin, const Relief& relief, Features& features) {
  const std::optional<Vec3> left = find_ear(skin, relief, 1);
  const std::optional<Vec3> right = find_ear(skin, relief, -1);
  if (!left || !right) return;
  // Hollows that do not face each other are not both ears.
  const Vec3 between = relief.map.frame.rotation.transpose() * (*left - *right);
  if (between.tail<2>().norm() > spans(0.6) * relief.map.frame.scale) return;
  features["left_ear"] = *left;
  features["right_ear"] = *right;
}

}  // namespace sinew
