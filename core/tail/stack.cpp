#include "core/tail/stack.h"

namespace sinew::tail {
namespace {

constexpr float kLeastGap = 5e-5F;  // Well over the rounding of floats.
constexpr int kTipRow = kSegments + 1;
constexpr int kLastUsedRow = kSegments + 3;

int last_row_of(const FeatherInstance& instance) {
  return std::min(static_cast<int>(1.2F * instance.length * kSegments) + 2, kLastUsedRow);
}

float bow_share(const std::vector<double>& profile, float nearness) {
  if (profile.empty()) return static_cast<float>(fade_in((nearness - 0.05) / 0.95));
  const double place = std::clamp(nearness, 0.0F, 1.0F) * (static_cast<double>(profile.size()) - 1);
  return static_cast<float>(std::lerp(profile[static_cast<int>(place)],
                                      profile[static_cast<int>(std::ceil(place))],
                                      place - std::floor(place)));
}

}  // namespace

Stack::Stack(const Feather& feather, const FeatherInstances& instances, const Controls& controls,
             const Sheet& sheet,
             const std::vector<Eigen::Matrix<double, kRows, Eigen::Dynamic>>& places)
    : feather_(feather),
      instances_(instances),
      controls_(controls),
      sheet_(sheet),
      lanes_(instances.size()),
      half_widths_(instances.size()) {
  for (std::size_t layer = 0; layer < instances.size(); ++layer) {
    std::vector<Lane>& lanes = lanes_[layer];
    lanes.resize(instances[layer].size());
    if (lanes.empty()) continue;
    for (int k = 0; k < std::ssize(lanes); ++k) {
      for (int row = 0; row < kRows; ++row) {
        lanes[k].rows[row] << static_cast<float>(sheet.offset_of(row, places[layer](row, k))), 0, 0,
            static_cast<float>(std::max(sheet.width(row), 1e-4));
      }
    }
    const float half_width = half_widths_[layer] =
        feather.half_width * std::ranges::max(instances[layer], {}, &FeatherInstance::width).width;

    // A tilt makes room for the bow in an open fan, but would only thicken a bunch.
    const float span = lanes.back().rows[kTipRow][kOffset] - lanes.front().rows[kTipRow][kOffset];
    const double wanted =
        std::clamp(0.6 * controls.bow * feather.bow / feather.half_width, 0.04, 0.25);
    const double affordable =
        std::min(0.007, 0.028 / static_cast<double>(instances.size())) / half_width;
    for (Lane& lane : lanes)
      lane.tilt =
          static_cast<float>(std::min(wanted, affordable) * fade_in((span / half_width - 2) / 8));
  }
  std::vector<std::vector<StackingNeed>> needs(instances.size());
  for (int layer = 0; layer < std::ssize(instances); ++layer) needs[layer] = needs_of(layer);
  // The gap depends on how the slabs bend, which depends a little on the gap.
  pile(needs, 8 * kLeastGap);
  pile(needs, needed_gap());
  pile(needs, needed_gap());
}

std::vector<Stack::StackingNeed> Stack::needs_of(int layer) const {
  const std::vector<Lane>& lanes = lanes_[layer];
  const float full_bow = static_cast<float>(controls_.bow) * feather_.bow;
  const float width = 2 * half_widths_[layer];
  std::vector<StackingNeed> needs(lanes.size());
  Rows spacings_after = Rows::Constant(HUGE_VALF);
  for (int k = static_cast<int>(lanes.size()) - 1; k >= 0; --k) {
    const FeatherInstance& instance = instances_[layer][k];
    for (int row = 0; row < kRows; ++row) {
      const float spacing = k > 0 ? lanes[k].rows[row][kOffset] - lanes[k - 1].rows[row][kOffset]
                            : lanes.size() > 1 ? spacings_after[row]
                                               : width;
      const float nearness = std::min(spacing, spacings_after[row]) / width;
      needs[k].clear[row] = lanes[k].tilt * spacing;
      needs[k].bow[row] =
          full_bow *
          (instance.bow * instance.width * bow_share(controls_.bow_profile, nearness) + 0.01F);
      spacings_after[row] = spacing;
    }
  }
  return needs;
}

[[gnu::flatten]] void Stack::pile(const std::vector<std::vector<StackingNeed>>& needs, float gap) {
  top_.setZero();
  for (int layer = 0; layer < std::ssize(lanes_); ++layer) {
    std::vector<Lane>& lanes = lanes_[layer];
    if (lanes.empty()) continue;
    const float overhead = lanes[0].tilt * half_widths_[layer];
    Rows height = top_ + overhead;
    for (int k = static_cast<int>(lanes.size()) - 1; k >= 0; --k) {
      const auto& [clear, wanted] = needs[layer][k];
      // The step up to the next feather is soft_positive(lack, 2 * gap), in every row at once.
      const Rows lack = gap - clear;
      const Rows step = ((lack + 2 * gap).max(0).square() * (1 / (8 * gap))).min(lack.max(2 * gap));
      const Rows room = (step - lack).max(0);
      const Rows squares = wanted.square() + room.square() + 1e-20F;
      for (int row = 0; row < kRows; ++row) {
        Eigen::Array4f& own = lanes[k].rows[row];
        own[kHeight] = height[row];
        own[kBow] = wanted[row] * room[row] / std::sqrt(squares[row]);
        top_[row] = std::max(top_[row], height[row] + own[kBow] + overhead);
      }
      height += step;
    }
    top_ += gap + static_cast<float>(controls_.layer_gap);
  }
}

/// A flat face leaves its slab by an eighth of the curvature times the square of its size. Two
/// neighbours may do so in opposite ways.
float Stack::needed_gap() const {
  std::array<float, kRows> wobble{};
  float tilt = 0;
  float shortest = 1;
  for (std::size_t layer = 0; layer < lanes_.size(); ++layer) {
    for (std::size_t k = 0; k < lanes_[layer].size(); ++k) {
      const Lane& lane = lanes_[layer][k];
      const float length = instances_[layer][k].length;
      tilt = std::max(tilt, lane.tilt);
      shortest = std::min(shortest, length);
      for (int row = 1; row <= last_row_of(instances_[layer][k]); ++row) {
        const Eigen::Array4f bend =
            (lane.rows[row - 1] - 2 * lane.rows[row] + lane.rows[row + 1]).abs();
        wobble[row] =
            std::max(wobble[row],
                     length * length * (lane.tilt * bend[kOffset] + bend[kHeight] + bend[kBow]));
      }
    }
  }
  const double along = feather_.longest_face;
  double most = 0;
  for (int row = 1; row <= kLastUsedRow; ++row) {
    const Bending& bending = sheet_.bending(row);
    const double across =
        0.2 * along + feather_.widest_face[std::min(
                          static_cast<int>(row * Feather::kSamples / (kSegments * 1.0 * shortest)),
                          Feather::kSamples)];
    const double error =
        (bending.along + tilt * bending.sideways + wobble[row] * square(kSegments)) * along *
            along +
        2 * bending.twist * along * across +
        (bending.across + 2 * tilt * bending.roundness) * across * across;
    most = std::max(most, error);
  }
  return kLeastGap + static_cast<float>(std::min(most / 6, 0.002));
}

double Stack::thickness() const { return top_.head<kLastUsedRow>().maxCoeff(); }

double Stack::fold() const {
  double most = 0;
  for (std::size_t layer = 0; layer < lanes_.size(); ++layer) {
    for (std::size_t k = 0; k < lanes_[layer].size(); ++k) {
      for (int row = 1; row <= last_row_of(instances_[layer][k]); ++row) {
        const Eigen::Array4f& own = lanes_[layer][k].rows[row];
        most = std::max<double>(most, sheet_.max_curvature(row, own[kOffset] / own[kRowWidth]) *
                                          (own[kHeight] + own[kBow]));
      }
    }
  }
  return most;
}

}  // namespace sinew::tail
