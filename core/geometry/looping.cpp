#include "core/geometry/looping.h"

#include <algorithm>
#include <cmath>

namespace sinew {
namespace {

/// The times of the first and last keys of the channels that move. Reversed if none does.
std::pair<double, double> moving_span(const Character& character) {
  double first = HUGE_VAL;
  double last = -HUGE_VAL;
  for (const Channel& channel : character.channels) {
    if (channel.times.size() < 2) continue;
    first = std::min<double>(first, channel.times.front());
    last = std::max<double>(last, channel.times.back());
  }
  return {first, last};
}

/// Whether it ends far from where it starts, for a skeleton of that size, and does not just sway.
bool is_travel(const Character& character, const Channel& channel, double size) {
  if (channel.target != Channel::Target::kTranslation) return false;
  const auto distance_at = [&](float seconds) {
    return (channel.value_at(seconds) - channel.value_at(channel.times.front())).norm();
  };
  const double gap = distance_at(channel.times.back());
  const int parent = character.joints[channel.index].parent;
  const double unit = parent < 0 ? 1 : character.joints[parent].bind.linear().col(0).norm();
  constexpr double kShortestStride = 0.05;
  return gap * unit > kShortestStride * size && std::ranges::all_of(channel.times, [&](float time) {
           return distance_at(time) < 1.5 * gap;
         });
}

/// None, unless one of them carries most of the joints.
std::vector<bool> travelling_channels(const Character& character) {
  std::vector<bool> travels(character.channels.size());
  if (seam_of(character) != Seam::kClosed) return travels;
  Eigen::AlignedBox3d box;
  std::vector<std::size_t> carried(character.joints.size(), 1);
  for (std::size_t k = character.joints.size(); k-- > 0;) {
    box.extend(character.joints[k].bind.translation());
    if (const int parent = character.joints[k].parent; parent >= 0) carried[parent] += carried[k];
  }
  bool carries_body = false;
  for (std::size_t k = 0; k < travels.size(); ++k) {
    const Channel& channel = character.channels[k];
    travels[k] = is_travel(character, channel, box.diagonal().norm());
    carries_body = carries_body || (travels[k] && 2 * carried[channel.index] > carried.size());
  }
  return carries_body ? travels : std::vector<bool>(travels.size());
}

/// Makes it hold until `seconds`, and there step back to its first key.
void return_to_start(Channel& channel, float seconds) {
  const bool is_cubic = channel.interpolation == Channel::Interpolation::kCubic;
  const Eigen::Vector4f first = channel.value_at(channel.times.front() - 1.0).cast<float>();
  const Eigen::Vector4f last = channel.value_at(channel.times.back()).cast<float>();
  if (first == last) return;
  if (is_cubic) std::fill_n(channel.values.end() - 3, 3, 0.0F);
  for (const Eigen::Vector4f& value : {last, first}) {
    channel.times.push_back(std::max(seconds, channel.times.back()));
    if (is_cubic) channel.values.insert(channel.values.end(), 3, 0.0F);
    channel.values.insert(channel.values.end(), value.data(), value.data() + 3);
    if (is_cubic) channel.values.insert(channel.values.end(), 3, 0.0F);
  }
}

}  // namespace

Seam seam_of(const Character& character) {
  const auto [first, last] = moving_span(character);
  // The sum of the squared sines of half the angles by which the joints have turned since the
  // start.
  const auto change_at = [&, first = first](double seconds) {
    double sum = 0;
    for (const Channel& channel : character.channels) {
      if (channel.target != Channel::Target::kRotation) continue;
      const double cosine =
          channel.value_at(seconds).normalized().dot(channel.value_at(first).normalized());
      sum += 1 - cosine * cosine;
    }
    return sum;
  };
  constexpr int kPoses = 37;
  double most = 0;
  for (int pose = 1; first < last && pose <= kPoses; ++pose)
    most = std::max(most, change_at(first + (last - first) * pose / kPoses));
  if (most < 1e-8) return Seam::kNothingTurns;
  // Many cycles stop a frame short of their first pose. So it need only come most of the way back.
  constexpr double kClosedShare = 0.4;
  return change_at(last) < kClosedShare * kClosedShare * most ? Seam::kClosed : Seam::kOpen;
}

void loop_clip(Character& character) {
  const auto [first, last] = moving_span(character);
  if (first >= last) return;
  const std::vector<bool> travels = travelling_channels(character);
  for (std::size_t k = 0; k < travels.size(); ++k) {
    Channel& channel = character.channels[k];
    // A translation that loops goes on from its last key.
    if (channel.target == Channel::Target::kTranslation && !travels[k])
      return_to_start(channel, static_cast<float>(last));
    channel.loop_start = first;
    channel.loop_seconds = last - first;
  }
}

}  // namespace sinew
