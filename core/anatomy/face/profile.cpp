#include <algorithm>
#include <cmath>

#include "core/anatomy/face/relief.h"

namespace sinew {
namespace {

// How far under the nose's tip the line of the lips may run, and how far behind it.
constexpr int kHighestMouth = spans(0.8);
constexpr int kHighestMouthCorner = spans(0.6);
constexpr int kLowestMouth = spans(3);
constexpr int kDeepestLip = spans(2.6);
// From the middle: the part that every mouth has, and the furthest corner.
constexpr int kMouthCore = spans(0.8);
constexpr int kWidestMouth = spans(2.6);
constexpr double kFaintestMouth = 0.4;
constexpr double kMouthTurnCost = 0.12;
/// A crease fainter than this only leads a path astray.
constexpr double kFaintCrease = 0.3;
/// The mouth ends where its crease falls under this share of that in its middle.
constexpr double kCornerShare = 0.45;
/// The underside of the jaw starts this far behind the lower lip.
constexpr int kJawDepth = spans(1.5);
/// The most height from the mouth to the jaw, over that from the nose's tip to the mouth.
constexpr double kLongestJaw = 3.2;
/// A summit is the mean of the rows within this share of its height, since it may be flat.
constexpr double kSummitShare = 0.85;
// The height of a nose over that of the upper lip, and the same of the chin.
constexpr double kShortestNose = 1;
constexpr double kLongestNose = 6;
constexpr double kShortestChin = 0.6;
/// Over a longer one, the crease is only the underside of a nose with no mouth.
constexpr double kTallestChin = 2.9;

/// The row between two others that stands furthest before their chord, or behind it for a `sign` of
/// -1. Unlike a plain extreme, it does not depend on how the head is pitched.
double summit(const Eigen::ArrayXd& profile, double from, double to, int sign) {
  const auto last = static_cast<double>(profile.size() - 1);
  const auto low = std::lround(std::clamp(std::min(from, to), 0.0, last));
  const auto high = std::lround(std::clamp(std::max(from, to), 0.0, last));
  const Eigen::Index count = high - low + 1;
  const Eigen::ArrayXd heights =
      sign *
      (profile.segment(low, count) - Eigen::ArrayXd::LinSpaced(count, profile[low], profile[high]));
  const Eigen::ArrayXd weights = (heights - kSummitShare * heights.maxCoeff()).max(0) + 1e-9;
  const auto rows =
      Eigen::ArrayXd::LinSpaced(count, static_cast<double>(low), static_cast<double>(high));
  return (weights * rows).sum() / weights.sum();
}

/// The creases that could be the mouth's: under the nose, and not under the jaw.
Eigen::ArrayXXd mouth_scores(const Relief& relief) {
  Eigen::ArrayXXd scores = Eigen::ArrayXXd::Zero(relief.creases.rows(), relief.creases.cols());
  constexpr int kFirst = Relief::kNoseRow - kLowestMouth;
  constexpr int kCount = kLowestMouth - kHighestMouthCorner;
  scores.middleRows(kFirst, kCount) =
      (relief.map.z.middleRows(kFirst - kSpan / 2, kCount) > -kDeepestLip)
          .select(relief.creases.middleRows(kFirst, kCount), 0);
  return scores;
}

Vec3 mouth_corner(const Relief& relief, const Eigen::ArrayXXd& scores, int row, int side) {
  const std::vector<int> rows = CreasePaths((scores - kFaintCrease).max(0), Relief::kMiddle, side,
                                            kWidestMouth, kMouthTurnCost)
                                    .from(row);
  std::vector<double> along(rows.size());
  for (int k = 0; k < kWidestMouth; ++k) along[k] = scores(rows[k], Relief::kMiddle + side * k);
  const double least = kCornerShare * percentile({along.begin(), along.begin() + kMouthCore}, 0.5);
  int end = kMouthCore / 2;
  double sum = 0;
  double best = 0;
  for (int k = end + 1; k < kWidestMouth; ++k) {
    sum += along[k] - least;
    if (sum <= best) continue;
    best = sum;
    end = k;
  }
  return relief.map.place(rows[end], Relief::kMiddle + side * end);
}

}  // namespace

Features profile_features(const Relief& relief) {
  constexpr int kNose = Relief::kNoseRow;
  constexpr int kMiddle = Relief::kMiddle;
  const Eigen::ArrayXXd scores = mouth_scores(relief);
  const Eigen::ArrayXd strengths =
      (CreasePaths(scores, kMiddle, 1, kMouthCore, kMouthTurnCost).strengths() +
       CreasePaths(scores, kMiddle, -1, kMouthCore, kMouthTurnCost).strengths()) /
      2;
  int low = 0;
  if (strengths.head(kNose - kHighestMouth).maxCoeff(&low) < kFaintestMouth) return {};
  int high = low;
  while (low > kNose - kLowestMouth && relief.is_open(low - 1, kMiddle)) --low;
  while (high < kNose && relief.is_open(high + 1, kMiddle)) ++high;
  const double mouth = (low + high) / 2.0;

  const Eigen::ArrayXd profile = relief.map.z.middleCols<3>(kMiddle - 1).rowwise().mean();
  // Stopping short of the mouth keeps its crease from being taken for the next one.
  const auto base_under = [&](double tip) {
    return summit(profile, tip, std::lerp(high, tip, 0.3), -1);
  };
  const double bridge = summit(profile, kNose, kNose + spans(3), -1);
  const double rough_base = base_under(kNose);
  const double tip = summit(profile, rough_base, std::lerp(rough_base, bridge, 0.6), 1);
  const double base = base_under(tip);
  int jaw = low - kSpan / 2;
  while (jaw > 0 && jaw > low - kLongestJaw * (tip - mouth) &&
         profile[jaw] > profile[low - 3] - kJawDepth)
    --jaw;
  const double chin = summit(profile, jaw, std::lerp(low, jaw, 0.3), 1);
  const double crease = summit(profile, std::lerp(chin, low, 0.25), std::lerp(chin, low, 0.8), -1);
  const double lip = base - mouth;
  if (bridge - base < kShortestNose * lip || bridge - base > kLongestNose * lip ||
      mouth - chin < kShortestChin * lip || mouth - chin > kTallestChin * lip)
    return {};

  const auto at = [&](double row) { return relief.map.place(row, kMiddle); };
  return {{"nose_bridge", at(bridge)},
          {"nose", at(tip)},
          {"nose_base", at(base)},
          {"upper_lip", at(summit(profile, base, high, 1))},
          {"mouth", at(mouth)},
          {"lower_lip", at(summit(profile, crease, low, 1))},
          {"chin_crease", at(crease)},
          {"chin", at(chin)},
          {"left_mouth_corner", mouth_corner(relief, scores, (low + high) / 2, 1)},
          {"right_mouth_corner", mouth_corner(relief, scores, (low + high) / 2, -1)}};
}

}  // namespace sinew
