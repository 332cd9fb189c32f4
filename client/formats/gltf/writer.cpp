#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "client/formats/files.h"
#include "client/formats/gltf.h"
#include "client/formats/gltf/model.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

void add_joint_nodes(GltfModel& model, const Character& character) {
  for (const Joint& joint : character.joints) {
    (joint.parent < 0 ? model.scenes[0].nodes : model.nodes[joint.parent].children)
        .push_back(static_cast<int>(model.nodes.size()));
    tinygltf::Node& node = model.nodes.emplace_back();
    const Eigen::Vector4d rotation = joint.rotation.normalized().coeffs();
    node.name = printable(joint.name);
    node.translation.assign(joint.translation.begin(), joint.translation.end());
    node.rotation.assign(rotation.begin(), rotation.end());
    node.scale.assign(joint.scale.begin(), joint.scale.end());
  }
  // The joints of a skin must share a root.
  if (model.scenes[0].nodes.size() < 2) return;
  model.nodes.emplace_back().name = "skeleton";
  model.nodes.back().children = model.scenes[0].nodes;
  model.scenes[0].nodes = {static_cast<int>(model.nodes.size()) - 1};
}

void add_skin(GltfModel& model, const Character& character, const std::vector<int>& points) {
  const auto count = static_cast<int>(character.joints.size());
  if (count > std::numeric_limits<std::uint16_t>::max()) {
    throw InputError(
        fmt::format("{}: glTF cannot hold {} joints. Remove some.", character.source, count));
  }
  tinygltf::Skin& skin = model.skins.emplace_back();
  Eigen::MatrixXf inverses(16, count);
  for (int joint = 0; joint < count; ++joint) {
    const Eigen::Affine3d inverse =
        character.joints[joint].bind.inverse() * Eigen::Translation3d(character.mesh.origin);
    Eigen::Matrix4f::Map(inverses.col(joint).data()) = inverse.matrix().cast<float>();
    skin.joints.push_back(joint);
  }
  skin.inverseBindMatrices = model.add_floats(inverses);
  model.nodes.back().skin = 0;
  for (int set = 0; set < (character.weights.rows() + 3) / 4; ++set) {
    Eigen::MatrixXf weights = Eigen::MatrixXf::Zero(4, std::ssize(points));
    Eigen::Matrix<std::uint16_t, 4, Eigen::Dynamic> joints(4, weights.cols());
    joints.setZero();
    for (int vertex = 0; vertex < weights.cols(); ++vertex) {
      const auto shares = character.weights.col(points[vertex]);
      for (int slot = 0, row = 4 * set; slot < 4 && row < shares.size(); ++slot, ++row) {
        if (shares[row] == 0) continue;
        weights(slot, vertex) = shares[row] / shares.sum();
        joints(slot, vertex) =
            static_cast<std::uint16_t>(character.influences(row, points[vertex]));
      }
    }
    const int joints_accessor = model.add_joints(joints);
    const int weights_accessor = model.add_floats(weights, TINYGLTF_TARGET_ARRAY_BUFFER);
    for (tinygltf::Primitive& primitive : model.meshes[0].primitives) {
      primitive.attributes[fmt::format("JOINTS_{}", set)] = joints_accessor;
      primitive.attributes[fmt::format("WEIGHTS_{}", set)] = weights_accessor;
    }
  }
}

void add_targets(GltfModel& model, const Character& character, const std::vector<int>& points) {
  tinygltf::Mesh& mesh = model.meshes[0];
  tinygltf::Value::Array names;
  for (const Morph& morph : character.morphs) {
    Points offsets = Points::Zero(3, character.mesh.point_count());
    for (int i = 0; i < morph.offsets.cols(); ++i)
      offsets.col(morph.points[i]) += morph.offsets.col(i);
    const int accessor =
        model.add_floats(offsets(Eigen::all, points), TINYGLTF_TARGET_ARRAY_BUFFER);
    for (auto& primitive : mesh.primitives) primitive.targets.push_back({{"POSITION", accessor}});
    mesh.weights.push_back(morph.weight);
    names.emplace_back(printable(morph.name));
  }
  if (!names.empty())
    mesh.extras = tinygltf::Value(tinygltf::Value::Object{{"targetNames", tinygltf::Value(names)}});
}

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

/// glTF keys all of a node's morphs together, so each is keyed wherever any is.
Channel joined_morph_channel(const Character& character) {
  Channel joined{.target = Channel::Target::kMorph};
  std::set<float> times;
  for (const Channel& channel : character.channels) {
    if (channel.target != Channel::Target::kMorph) continue;
    times.insert(channel.times.begin(), channel.times.end());
    if (channel.interpolation == Channel::Interpolation::kCubic)
      joined.interpolation = channel.interpolation;
    if (channel.interpolation != Channel::Interpolation::kStep) continue;
    for (const float time : std::span(channel.times).subspan(1))
      times.insert(std::nextafter(time, channel.times.front()));
  }
  joined.times.assign(times.begin(), times.end());
  const int parts = joined.interpolation == Channel::Interpolation::kCubic ? 3 : 1;
  const auto count = std::ssize(character.morphs);
  joined.values.resize(times.size() * parts * count);
  for (int key = 0; key < std::ssize(times); ++key) {
    Eigen::MatrixX3f keys = Eigen::MatrixX3f::Zero(count, 3);
    for (int morph = 0; morph < count; ++morph)
      keys(morph, 1) = static_cast<float>(character.morphs[morph].weight);
    for (const Channel& channel : character.channels) {
      if (channel.target == Channel::Target::kMorph)
        keys.row(channel.index) = morph_key_at(channel, joined.times[key]);
    }
    std::copy_n(keys.col(parts == 3 ? 0 : 1).data(), parts * count,
                joined.values.begin() + count * parts * key);
  }
  return joined;
}

/// `zero` is the time that is written as 0.
void add_channel(GltfModel& model, const Channel& channel, int node, float zero) {
  constexpr std::array kPaths = {"translation", "rotation", "scale", "weights"};
  constexpr std::array kInterpolations = {"LINEAR", "STEP", "CUBICSPLINE"};
  model.animations.resize(1);
  tinygltf::Animation& clip = model.animations[0];
  clip.name = "clip";
  tinygltf::AnimationChannel& target = clip.channels.emplace_back();
  target.sampler = static_cast<int>(clip.samplers.size());
  target.target_node = node;
  target.target_path = kPaths[static_cast<int>(channel.target)];
  tinygltf::AnimationSampler& sampler = clip.samplers.emplace_back();
  sampler.interpolation = kInterpolations[static_cast<int>(channel.interpolation)];
  sampler.input = model.add_floats(
      Eigen::MatrixXf::Map(channel.times.data(), 1, std::ssize(channel.times)).array() - zero);
  sampler.output = model.add_floats(Eigen::MatrixXf::Map(
      channel.values.data(), channel.width(), std::ssize(channel.values) / channel.width()));
}

}  // namespace

std::string write_gltf(const Character& character, AttributeSource& attributes, bool is_binary) {
  validate(character);
  GltfModel model;
  add_joint_nodes(model, character);
  const auto zero =
      static_cast<float>(std::min(character.start(), 0.0));  // glTF has no time below.
  for (const Channel& channel : character.channels) {
    if (channel.target != Channel::Target::kMorph) add_channel(model, channel, channel.index, zero);
  }
  if (character.mesh.point_count() > 0) {
    const std::vector<int> points = model.add_geometry(character.mesh, attributes);
    if (character.weights.size() > 0) add_skin(model, character, points);
    add_targets(model, character, points);
    const Channel morphs = joined_morph_channel(character);
    if (!morphs.times.empty())
      add_channel(model, morphs, static_cast<int>(model.nodes.size()) - 1, zero);
  }
  return model.bytes(is_binary);
}

std::string encode_character(const Character& character) {
  AttributeSource attributes(character.mesh);
  return write_gltf(character, attributes, /*is_binary=*/true);
}

}  // namespace sinew::formats
