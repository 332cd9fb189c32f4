#include <algorithm>

#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/gltf.h"
#include "client/formats/gltf/file.h"
#include "client/formats/text.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

/// Null if the file has none, and none is asked for.
const tinygltf::Animation* chosen_clip(const GltfFile& file, const std::string& wanted,
                                       Warnings& warnings) {
  const auto& clips = file.model().animations;
  std::vector<std::string> listed;
  std::vector<const tinygltf::Animation*> in_any_case;
  const tinygltf::Animation* numbered = nullptr;
  for (const tinygltf::Animation& clip : clips) {
    if (!wanted.empty() && clip.name == wanted) return &clip;
    if (lower_case(clip.name) == lower_case(wanted)) in_any_case.push_back(&clip);
    if (std::to_string(listed.size()) == wanted) numbered = &clip;
    listed.push_back(fmt::format("{} \"{}\"", listed.size(), printable(clip.name)));
  }
  if (wanted.empty()) {
    if (clips.size() > 1) {
      warnings.push_back(
          fmt::format("{}: no clip was named, so the first was taken. Its clips are {}.",
                      file.name(), fmt::join(listed, ", ")));
    }
    return clips.empty() ? nullptr : &clips.front();
  }
  if (in_any_case.size() == 1) return in_any_case.front();
  if (numbered != nullptr) return numbered;
  throw InputError(fmt::format("{}: there is no clip \"{}\". {}.", file.name(), printable(wanted),
                               clips.empty() ? "It has no animation, so name none"
                                             : fmt::format("Give the number or name of one of {}",
                                                           fmt::join(listed, ", "))));
}

/// A channel with its times, but no target or values.
Channel timed_channel(GltfFile& file, const tinygltf::AnimationSampler& sampler) {
  Channel channel;
  if (sampler.interpolation == "STEP") {
    channel.interpolation = Channel::Interpolation::kStep;
  } else if (sampler.interpolation == "CUBICSPLINE") {
    channel.interpolation = Channel::Interpolation::kCubic;
  } else if (sampler.interpolation != "LINEAR") {
    file.refuse(fmt::format("the interpolation {} is unknown", printable(sampler.interpolation)));
  }
  const Eigen::MatrixXf times = file.floats(sampler.input, "key times", 1);
  channel.times.assign(times.data(), times.data() + times.size());
  return channel;
}

std::vector<Channel> clip_channels(GltfFile& file, const tinygltf::Animation& clip,
                                   const GltfSkeleton& skeleton,
                                   const std::vector<GltfMorphRange>& morph_ranges) {
  static const std::map<std::string, Channel::Target> kTargets = {
      {"translation", Channel::Target::kTranslation},
      {"rotation", Channel::Target::kRotation},
      {"scale", Channel::Target::kScale},
      {"weights", Channel::Target::kMorph}};
  std::vector<Channel> channels;
  for (const tinygltf::AnimationChannel& source : clip.channels) {
    const auto target = kTargets.find(source.target_path);
    if (target == kTargets.end() || source.target_node == -1) continue;
    const int joint = file.item(skeleton.joint_of_node, source.target_node, "node");
    const bool is_morph = target->second == Channel::Target::kMorph;
    // One sampler holds the weights of all of a node's morphs, key by key.
    const auto [first, count] =
        is_morph ? morph_ranges[source.target_node] : GltfMorphRange{joint, joint < 0 ? 0 : 1};
    if (count == 0) continue;
    const auto& sampler = file.item(clip.samplers, source.sampler, "sampler");
    Channel channel = timed_channel(file, sampler);
    if (channel.times.empty()) continue;
    channel.target = target->second;
    const Eigen::MatrixXf values = file.floats(sampler.output, "key values", channel.width());
    const auto per_channel = std::ssize(channel.times) *
                             (channel.interpolation == Channel::Interpolation::kCubic ? 3 : 1);
    if (values.cols() != per_channel * count) {
      file.refuse(fmt::format("the {} of node {} has {} key values, but its times need {}",
                              source.target_path, source.target_node, values.cols(),
                              per_channel * count));
    }
    channel.values.resize(per_channel * channel.width());
    for (int offset = 0; offset < count; ++offset) {
      channel.index = first + offset;
      Eigen::MatrixXf::Map(channel.values.data(), channel.width(), per_channel) =
          values(Eigen::all, Eigen::seqN(offset, per_channel, count));
      channels.push_back(channel);
    }
  }
  return channels;
}

}  // namespace

Character read_character(const std::filesystem::path& path, const std::string& clip,
                         Warnings& warnings) {
  if (const std::string extension = extension_of(path);
      extension != ".glb" && extension != ".gltf") {
    throw InputError(
        fmt::format("{}: it has no skin. Sinew reads characters from USD, .glb and .gltf files. "
                    "Export it as one.",
                    printable(path.string())));
  }
  GltfFile file(path);
  if (file.animates_nodes_by_pointer()) {
    throw InputError(file.name() +
                     ": a clip moves nodes through KHR_animation_pointer, which Sinew does not "
                     "read. Export it without that extension.");
  }
  const tinygltf::Animation* animation = chosen_clip(file, clip, warnings);
  GltfSkeleton skeleton = read_gltf_skeleton(file, GltfUse::kCharacter);
  if (skeleton.joints.empty()) file.refuse("its scene has no skeleton and no mesh");
  Character character{.source = file.name(), .mesh = {.source = file.name()}};
  const auto morph_ranges = read_gltf_meshes(file, skeleton, Kind::kMesh, character, warnings);
  if (animation != nullptr)
    character.channels = clip_channels(file, *animation, skeleton, morph_ranges);
  character.joints = std::move(skeleton.joints);
  validate(character);
  return character;
}

Geometry read_gltf(const std::filesystem::path& path, Kind preferred, Warnings& warnings) {
  GltfFile file(path);
  Character character{.mesh = {.source = file.name()}};
  read_gltf_meshes(file, read_gltf_skeleton(file, GltfUse::kGeometry), preferred, character,
                   warnings);
  Geometry& geometry = character.mesh;
  if (geometry.point_count() == 0) file.refuse("its scene has no faces, lines or points");
  for (const Morph& morph : character.morphs)
    geometry.points(Eigen::all, morph.points) += static_cast<float>(morph.weight) * morph.offsets;
  validate(geometry);
  return std::move(geometry);
}

}  // namespace sinew::formats
