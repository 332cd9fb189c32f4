#include "client/formats/gltf/write/animation.h"

#include <algorithm>
#include <limits>

#include "client/formats/gltf/accessors.h"

namespace sinew::formats::gltf {
namespace {

/// A morph channel's slope before `time`, its value, and its slope after.
Eigen::Vector3f morph_key_at(const Channel& channel, float time) {
  const auto& times = channel.times;
  const bool is_cubic = channel.interpolation == Channel::Interpolation::kCubic;
  const auto value = [&](std::ptrdiff_t key) {
    return channel.values[is_cubic ? 3 * key + 1 : key];
  };
  // The value and the slope, in the span that ends at the key `next`.
  const auto in_span = [&](std::ptrdiff_t next) -> Eigen::Vector2f {
    if (next == 0) return {value(0), 0};
    if (next == std::ssize(times) || channel.interpolation == Channel::Interpolation::kStep)
      return {value(next - 1), 0};
    const float span = times[next] - times[next - 1];
    const float t = (time - times[next - 1]) / span;
    const float chord = (value(next) - value(next - 1)) / span;
    const float out = is_cubic ? channel.values[3 * next - 1] - chord : 0;
    const float in = is_cubic ? channel.values[3 * next] - chord : 0;
    return {value(next - 1) + span * t * (chord + (1 - t) * ((1 - t) * out - t * in)),
            chord + (1 - t) * (1 - 3 * t) * out + t * (3 * t - 2) * in};
  };
  const Eigen::Vector2f before = in_span(std::ranges::lower_bound(times, time) - times.begin());
  const Eigen::Vector2f after = in_span(std::ranges::upper_bound(times, time) - times.begin());
  return {before[1], after[0], after[1]};
}

/// glTF keys all of a node's morphs together, so each is keyed wherever any is. A morph with no
/// channel has its usual weight.
Channel joined_morph_channel(const std::vector<const Channel*>& channels,
                             const Eigen::VectorXf& usual) {
  using enum Channel::Interpolation;
  Channel joined{.target = Channel::Target::kMorph, .interpolation = kStep};
  for (const Channel* channel : channels) {
    if (channel != nullptr && channel->interpolation != kStep && joined.interpolation != kCubic)
      joined.interpolation = channel->interpolation;
  }
  std::set<float> times;
  for (const Channel* channel : channels) {
    if (channel == nullptr) continue;
    times.insert(channel->times.begin(), channel->times.end());
    const bool steps = channel->interpolation == kStep && joined.interpolation != kStep;
    for (std::size_t key = 1; key < channel->times.size(); ++key) {
      if (steps || channel->times[key] == channel->times[key - 1])
        times.insert(std::nextafter(channel->times[key], channel->times.front()));
    }
  }
  joined.times.assign(times.begin(), times.end());
  const Eigen::Index parts = joined.interpolation == kCubic ? 3 : 1;
  const Eigen::Index count = usual.size();
  joined.values.resize(times.size() * parts * count);
  for (int key = 0; key < std::ssize(times); ++key) {
    Eigen::MatrixX3f keys = Eigen::MatrixX3f::Zero(count, 3);
    keys.col(1) = usual;
    for (int morph = 0; morph < count; ++morph) {
      if (channels[morph] != nullptr)
        keys.row(morph) = morph_key_at(*channels[morph], joined.times[key]);
    }
    std::copy_n(keys.col(parts == 3 ? 0 : 1).data(), parts * count,
                joined.values.begin() + count * parts * key);
  }
  return joined;
}

class ClipWriter {
 public:
  /// `zero` is the time that is written as 0.
  ClipWriter(Document& document, float zero) : document_(document), zero_(zero) {}

  void add(const Channel& channel, int node) {
    constexpr std::array kPaths = {"translation", "rotation", "scale", "weights"};
    constexpr std::array kInterpolations = {"LINEAR", "STEP", "CUBICSPLINE"};
    Eigen::MatrixXf keys = Eigen::MatrixXf::Map(channel.values.data(), channel.width(),
                                                std::ssize(channel.values) / channel.width());
    const bool has_slopes = channel.interpolation == Channel::Interpolation::kCubic;
    if (channel.target == Channel::Target::kRotation) normalise_rotations(keys, has_slopes, 1e-6F);
    Json sampler;
    sampler["interpolation"] = kInterpolations[static_cast<int>(channel.interpolation)];
    if (has_slopes && channel.times.size() == 1) {  // A spline needs two keys.
      keys = keys.middleCols(keys.cols() / 3, keys.cols() / 3).eval();
      sampler["interpolation"] = "STEP";
    }
    const auto [input, is_new] = inputs_.try_emplace(channel.times);
    if (is_new) {
      const auto times = Eigen::MatrixXf::Map(channel.times.data(), 1, std::ssize(channel.times));
      input->second = add_floats(document_, legal_times(times, zero_));
    }
    sampler["input"] = input->second;
    sampler["output"] = add_floats(document_, keys);
    Json target;
    target["sampler"] = append_to(clip_, "samplers", std::move(sampler));
    target["target"]["node"] = node;
    target["target"]["path"] = kPaths[static_cast<int>(channel.target)];
    append_to(clip_, "channels", std::move(target));
  }

  void finish(const std::string& name) && {
    if (clip_.is_null()) return;
    clip_["name"] = name.empty() ? "clip" : name;
    append_to(document_.json, "animations", std::move(clip_));
  }

 private:
  Document& document_;
  float zero_;
  Json clip_;
  std::map<std::vector<float>, int> inputs_;
};

}  // namespace

void add_clip(Document& document, const std::string& name, const std::vector<Channel>& channels,
              const std::vector<Morph>& morphs, const RigNodes& nodes) {
  float zero = 0;
  std::map<std::pair<Channel::Target, int>, const Channel*> last;
  for (const Channel& channel : channels) {
    if (channel.times.empty()) continue;
    zero = std::min(zero, channel.times.front());
    last[{channel.target, channel.index}] = &channel;
  }
  ClipWriter writer(document, zero);
  for (const Channel& channel : channels) {
    if (channel.target == Channel::Target::kMorph ||
        last[{channel.target, channel.index}] != &channel)
      continue;
    if (const int node = nodes.node_of_joint.at(channel.index); node >= 0)
      writer.add(channel, node);
  }
  for (const auto& [node, indices] : nodes.morphs_of_node) {
    std::vector<const Channel*> own(indices.size());
    Eigen::VectorXf usual(std::ssize(indices));
    for (int target = 0; target < usual.size(); ++target) {
      own[target] = last[{Channel::Target::kMorph, indices[target]}];
      usual[target] = static_cast<float>(morphs[indices[target]].weight);
    }
    const Channel joined = joined_morph_channel(own, usual);
    if (!joined.times.empty()) writer.add(joined, node);
  }
  std::move(writer).finish(name);
}

Eigen::MatrixXf legal_times(const Eigen::MatrixXf& times, float zero) {
  constexpr float kEver = std::numeric_limits<float>::max();
  Eigen::MatrixXf legal = times.array() - zero;
  // The later of two keys holds at their time, so the earlier gives way, as far as 0.
  for (Eigen::Index k = legal.size() - 2; k >= 0; --k)
    legal(k) = std::max(std::min(legal(k), std::nextafter(legal(k + 1), -kEver)), 0.F);
  for (Eigen::Index k = 1; k < legal.size(); ++k)
    legal(k) = std::max(legal(k), std::nextafter(legal(k - 1), kEver));
  return legal;
}

bool normalise_rotations(Eigen::MatrixXf& keys, bool has_slopes, float slack) {
  bool is_changed = false;
  for (Eigen::Index k = has_slopes ? 1 : 0; k < keys.cols(); k += has_slopes ? 3 : 1) {
    Eigen::Map<Eigen::Vector4f> key(&keys(0, k));
    const double length = key.cast<double>().norm();
    if (std::abs(length - 1) <= slack) continue;
    key = length > 0 ? Eigen::Vector4f((key.cast<double>() / length).cast<float>())
                     : Eigen::Vector4f(0, 0, 0, 1);
    is_changed = true;
  }
  return is_changed;
}

}  // namespace sinew::formats::gltf
