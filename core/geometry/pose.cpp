#include "core/geometry/pose.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/geometry/errors.h"

namespace sinew {
namespace {

Vec3 unshrunk_scale(const Vec3& keyed, const Vec3& usual) {
  constexpr double kShrunk = 0.02;
  return keyed.binaryExpr(usual, [](double size, double sign) {
    return (sign < 0 ? -1 : 1) * (std::abs(size) < kShrunk ? 1 : std::abs(size));
  });
}

/// Those of one joint's translation, rotation and scale. Any may be null.
using JointChannels = std::array<const Channel*, 3>;

std::vector<JointChannels> channels_by_joint(const Character& character, double seconds) {
  if (!std::isfinite(seconds))
    throw InputError(fmt::format("{}: the time {} is not finite.", character.source, seconds));
  std::vector<JointChannels> channels(character.joints.size());
  for (const Channel& channel : character.channels) {
    if (channel.target != Channel::Target::kMorph)
      channels[channel.index][static_cast<int>(channel.target)] = &channel;
  }
  return channels;
}

Joint posed_joint(Joint joint, const JointChannels& channels, double seconds, Scales which) {
  const auto& [moves, turns, scales] = channels;
  if (moves != nullptr) joint.translation = moves->value_at(seconds).head<3>();
  if (turns != nullptr) {
    const Eigen::Vector4d keyed = turns->value_at(seconds);
    if (keyed.squaredNorm() > 0) joint.rotation.coeffs() = keyed;
  }
  joint.rotation.normalize();
  const Vec3 scale = scales != nullptr ? Vec3(scales->value_at(seconds).head<3>()) : joint.scale;
  joint.scale = which == Scales::kUnshrunk ? unshrunk_scale(scale, joint.scale) : scale;
  return joint;
}

}  // namespace

std::vector<Joint> posed_joints(const Character& character, double seconds, Scales which) {
  const std::vector<JointChannels> channels = channels_by_joint(character, seconds);
  std::vector<Joint> joints;
  joints.reserve(channels.size());
  for (std::size_t k = 0; k < channels.size(); ++k)
    joints.push_back(posed_joint(character.joints[k], channels[k], seconds, which));
  return joints;
}

JointMotions joint_places(const Character& character, double seconds,
                          const std::vector<char>& needed, Scales which) {
  const std::vector<JointChannels> channels = channels_by_joint(character, seconds);
  JointMotions places(needed.size(), Eigen::Affine3d::Identity());
  for (std::size_t k = 0; k < needed.size(); ++k) {
    if (needed[k] == 0) continue;
    const Joint joint = posed_joint(character.joints[k], channels[k], seconds, which);
    Eigen::Affine3d& place = places[k];
    place.linear() = joint.rotation.toRotationMatrix() * joint.scale.asDiagonal();
    place.translation() = joint.translation;
    if (joint.parent >= 0) place = places[joint.parent] * place;
  }
  return places;
}

Positions morphed_positions(const Character& character, std::optional<double> seconds) {
  std::vector<double> weights;
  weights.reserve(character.morphs.size());
  for (const Morph& morph : character.morphs) weights.push_back(morph.weight);
  for (const Channel& channel : character.channels) {
    if (seconds && channel.target == Channel::Target::kMorph)
      weights[channel.index] = channel.value_at(*seconds)[0];
  }
  Positions positions = character.mesh.positions();
  for (std::size_t index = 0; index < weights.size(); ++index) {
    if (weights[index] == 0) continue;
    const Morph& morph = character.morphs[index];
    for (int i = 0; i < morph.offsets.cols(); ++i)
      positions.col(morph.points[i]) += weights[index] * morph.offsets.col(i).cast<double>();
  }
  return positions;
}

}  // namespace sinew
