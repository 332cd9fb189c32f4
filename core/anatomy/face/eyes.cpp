#include <algorithm>
#include <cmath>

#include "core/anatomy/face/relief.h"
#include "core/base/disjoint_sets.h"

namespace sinew {
namespace {

// The columns from the middle, and the rows over the nose's bridge, in which an eye may lie.
constexpr int kInnermostEye = spans(0.3);
constexpr int kOutermostEye = spans(3.9);
constexpr int kHighestEye = spans(0.9);
/// Nostrils are lower than this share of the way from the nose's tip to its bridge.
constexpr double kLowestEyeShare = 0.3;
constexpr int kNarrowestOpening = spans(0.55);
// An eye with no opening is looked for here. Its height is a share of that of the nose.
constexpr int kUsualEyeColumn = spans(1.4);
constexpr int kUsualEyeHalfWidth = spans(0.6);
constexpr double kUsualEyeShare = 0.75;
constexpr double kEyeShareSpread = 0.22;
constexpr double kLidTurnCost = 0.03;
constexpr double kFaintestLid = 0.25;
/// Two creases as sharp as this, and so far apart, are the lids of an eye that is sculpted open.
constexpr double kOpenLidCrease = 0.7;
constexpr int kNarrowestEye = spans(0.25);
constexpr int kWidestEye = spans(0.65);
/// A brow has no shape of its own. It is this far over the eye, for the eye's height over the
/// nose's base.
constexpr double kBrowRise = 0.4;

/// As rows and columns.
struct Eye {
  Eigen::Vector2d inner;
  Eigen::Vector2d outer;
  Eigen::Vector2d upper;
  Eigen::Vector2d lower;
};

/// The rim of the largest opening between two rows.
std::optional<Eye> open_eye(const Relief& relief, int first_row, int end_row, int side) {
  const int rows = end_row - first_row;
  constexpr int kColumns = kOutermostEye - kInnermostEye;
  if (rows <= 0) return std::nullopt;
  const auto column_of = [&](int k) { return Relief::kMiddle + side * (kInnermostEye + k); };
  const auto is_open = [&](int cell) {
    return relief.is_open(first_row + cell % rows, column_of(cell / rows));
  };
  DisjointSets openings(rows * kColumns);
  for (int cell = 0; cell < rows * kColumns; ++cell) {
    if (!is_open(cell)) continue;
    if (cell % rows > 0 && is_open(cell - 1)) openings.join(cell, cell - 1);
    if (cell >= rows && is_open(cell - rows)) openings.join(cell, cell - rows);
  }
  std::vector<std::vector<int>> members(1L * rows * kColumns);
  for (int cell = 0; cell < rows * kColumns; ++cell) members[openings.find(cell)].push_back(cell);
  const std::vector<int>& cells = *std::ranges::max_element(
      members, {}, [](const std::vector<int>& own) { return own.size(); });
  const int inner = cells.front() / rows;
  const int outer = cells.back() / rows;
  if (outer - inner < kNarrowestOpening) return std::nullopt;
  const auto extent = [&](int k) {
    const auto own = std::ranges::equal_range(cells, k, {}, [&](int cell) { return cell / rows; });
    return Eigen::Vector2d(first_row + own.front() % rows, first_row + own.back() % rows);
  };
  const int middle = (inner + outer) / 2;
  return Eye{{extent(inner).mean(), column_of(inner - 1)},
             {extent(outer).mean(), column_of(outer + 1)},
             {extent(middle)[1] + 1, column_of(middle)},
             {extent(middle)[0] - 1, column_of(middle)}};
}

/// An eye that is shut, or whose ball is of one surface with its lids.
std::optional<Eye> creased_eye(const Relief& relief, double tip, double bridge, int side) {
  const int column = Relief::kMiddle + side * kUsualEyeColumn;
  const CreasePaths inwards(relief.creases, column, -side, kUsualEyeHalfWidth, kLidTurnCost);
  const CreasePaths outwards(relief.creases, column, side, kUsualEyeHalfWidth, kLidTurnCost);
  const Eigen::ArrayXd strengths = (inwards.strengths() + outwards.strengths()) / 2;
  const Eigen::Index count = strengths.size();
  const Eigen::ArrayXd shares =
      (Eigen::ArrayXd::LinSpaced(count, 0, static_cast<double>(count - 1)) - tip) / (bridge - tip);
  int lower = 0;
  if ((strengths * (-0.5 * ((shares - kUsualEyeShare) / kEyeShareSpread).square()).exp())
          .maxCoeff(&lower) < kFaintestLid)
    return std::nullopt;
  int upper = lower;
  if (lower + kWidestEye < count &&
      strengths.segment<kWidestEye - kNarrowestEye>(lower + kNarrowestEye).maxCoeff(&upper) >
          kOpenLidCrease) {
    upper += lower + kNarrowestEye;
  } else {
    upper = lower;
  }
  const auto corner = [&](const CreasePaths& paths, int step) {
    return Eigen::Vector2d((paths.from(lower).back() + paths.from(upper).back()) / 2.0,
                           column + step * kUsualEyeHalfWidth);
  };
  return Eye{
      corner(inwards, -side), corner(outwards, side), {upper + 0.5, column}, {lower - 0.5, column}};
}

}  // namespace

void add_eyes(const Relief& relief, const Features& eyeballs, Features& features) {
  const auto row_of = [&](const char* name) {
    return relief.map.frame.inverse()(features.at(name)).y();
  };
  const double tip = row_of("nose");
  const double bridge = row_of("nose_bridge");
  for (const auto& [side, prefix] : {std::pair{1, "left_"}, {-1, "right_"}}) {
    std::optional<Eye> eye =
        open_eye(relief, static_cast<int>(std::lerp(tip, bridge, kLowestEyeShare)),
                 static_cast<int>(bridge) + kHighestEye, side);
    // A pair of pieces that is all above the nose is the brows.
    const auto lid = eyeballs.find(std::string(prefix) + "lower_lid");
    if (!eye && lid != eyeballs.end() && relief.map.frame.inverse()(lid->second).y() < bridge) {
      for (const auto& [name, place] : eyeballs) {
        if (name.starts_with(prefix)) features[name] = place;
      }
      continue;
    }
    if (!eye) eye = creased_eye(relief, tip, bridge, side);
    if (!eye) continue;
    Eigen::Vector2d brow = (eye->inner + eye->outer) / 2;
    brow[0] += kBrowRise * (brow[0] - row_of("nose_base"));
    for (const auto& [name, cell] : {std::pair{"eye_inner", eye->inner},
                                     {"eye_outer", eye->outer},
                                     {"upper_lid", eye->upper},
                                     {"lower_lid", eye->lower},
                                     {"brow", brow}})
      features[std::string(prefix) + name] = relief.map.place(cell[0], cell[1]);
  }
}

}  // namespace sinew
