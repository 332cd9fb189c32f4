#include <algorithm>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/contents.h"
#include "client/formats/gltf/nodes.h"

namespace sinew::formats::gltf {
namespace {

/// A channel with its times, but no target or values.
Channel timed_channel(const Document& document, const Json& sampler) {
  Channel channel;
  const std::string_view interpolation = text_in(sampler, "interpolation", "LINEAR");
  if (interpolation == "STEP") {
    channel.interpolation = Channel::Interpolation::kStep;
  } else if (interpolation == "CUBICSPLINE") {
    channel.interpolation = Channel::Interpolation::kCubic;
  } else if (interpolation != "LINEAR") {
    throw Damage(fmt::format("the interpolation {:?} is unknown", interpolation.substr(0, 20)));
  }
  const Eigen::MatrixXf times = read_floats(document, index_in(sampler, "input"), "key times", 1);
  channel.times.assign(times.data(), times.data() + times.size());
  return channel;
}

/// For each node that it animates: the joint, or the morphs whose weights it holds key by key.
std::vector<std::vector<int>> indices_animated_by(const Document& document,
                                                  const AnimationTarget& target,
                                                  const Contents& contents) {
  if (target.node >= 0) std::ignore = document.item("nodes", target.node);
  if (target.property != Channel::Target::kMorph) {
    const int joint = contents.skeleton.joint_of_node[target.node];
    if (joint < 0) return {};
    return {std::vector{joint}};
  }
  std::vector<std::vector<int>> lists;
  const auto add = [&](const std::vector<int>& morphs) {
    if (target.morph < 0) {
      lists.push_back(morphs);
    } else if (target.morph < std::ssize(morphs)) {
      lists.push_back({morphs[target.morph]});
    }
  };
  if (target.node >= 0) {
    const auto own = contents.morphs_of_node.find(target.node);
    if (own != contents.morphs_of_node.end()) add(own->second);
    return lists;
  }
  document.claim(contents.morphs_of_node.size());
  for (const auto& [index, morphs] : contents.morphs_of_node) {
    const Json& node = document.item("nodes", index);
    if (index_in(node, "mesh") == target.mesh && count_in(node, "weights") == 0) add(morphs);
  }
  return lists;
}

}  // namespace

std::vector<Channel> read_channels(const Document& document, const Json& animation,
                                   const Contents& contents, std::optional<Channel::Target> only) {
  std::vector<Channel> channels;
  std::map<std::pair<Channel::Target, int>, std::size_t> places;
  for (const Json& source : list_in(animation, "channels")) {
    const std::optional<AnimationTarget> target = target_of(source);
    if (!target || target->property != only.value_or(target->property)) continue;
    for (const std::vector<int>& indices : indices_animated_by(document, *target, contents)) {
      const Json& sampler = sampler_of(animation, source);
      Channel channel = timed_channel(document, sampler);
      if (channel.times.empty()) continue;
      channel.target = target->property;
      const Eigen::MatrixXf values =
          read_floats(document, index_in(sampler, "output"), "key values", channel.width());
      const auto count = std::ssize(indices);
      const auto per_channel = std::ssize(channel.times) *
                               (channel.interpolation == Channel::Interpolation::kCubic ? 3 : 1);
      if (values.cols() != per_channel * count) {
        throw Damage(fmt::format("a channel of node {} has {} key values, but its times need {}",
                                 target->node, values.cols(), per_channel * count));
      }
      channel.values.resize(per_channel * channel.width());
      for (int offset = 0; offset < count; ++offset) {
        channel.index = indices[offset];
        Eigen::MatrixXf::Map(channel.values.data(), channel.width(), per_channel) =
            values(Eigen::all, Eigen::seqN(offset, per_channel, count));
        const auto [place, is_new] =
            places.try_emplace({channel.target, channel.index}, channels.size());
        (is_new ? channels.emplace_back() : channels[place->second]) = channel;
      }
    }
  }
  return channels;
}

std::vector<std::string> clip_names(const Document& document) {
  std::vector<std::string> names;
  names.reserve(list_in(document.json, "animations").size());
  for (const Json& clip : list_in(document.json, "animations"))
    names.emplace_back(text_in(clip, "name"));
  return names;
}

}  // namespace sinew::formats::gltf
