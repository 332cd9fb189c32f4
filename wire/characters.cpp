#include <utility>

#include "wire/arrays.h"
#include "wire/values.h"

namespace sinew::wire {
namespace {

Joint decode_joint(const v1::Character::Joint& message, const Unpacker& unpack) {
  Joint joint{message.name(), message.has_parent() ? message.parent() : -1,
              decode(message.translation())};
  if (message.rotation_size() != 4 || message.bind_size() != 12 || !message.has_scale()) {
    unpack.fail(fmt::format("its joint {:?} needs a scale, 4 numbers of rotation and 12 of bind",
                            message.name()));
  }
  joint.rotation.coeffs() = Eigen::Vector4d(message.rotation().data());
  joint.scale = decode(message.scale());
  joint.bind.affine() = Eigen::Matrix<double, 3, 4>(message.bind().data());
  return joint;
}

void decode_channels(const v1::Character& message, const Unpacker& unpack, Character& character) {
  const auto keys = unpack.numbers<float>(message.keys(), "keys");
  std::span<const float> left = keys;
  const auto take = [&](std::size_t count) {
    if (count > left.size()) unpack.fail("its channels have more keys than its array");
    const std::span<const float> taken = std::exchange(left, left.subspan(count)).first(count);
    return std::vector(taken.begin(), taken.end());
  };
  for (const v1::Character::Channel& own : message.channels()) {
    if (own.target() == v1::Character::Channel::TARGET_UNSPECIFIED)
      unpack.fail("a channel has no target");
    Channel& channel = character.channels.emplace_back(
        Channel{static_cast<Channel::Target>(own.target() - 1), own.index(),
                static_cast<Channel::Interpolation>(own.interpolation()), take(own.key_count())});
    const bool is_cubic = channel.interpolation == Channel::Interpolation::kCubic;
    channel.values = take(channel.times.size() * channel.width() * (is_cubic ? 3 : 1));
  }
}

}  // namespace

v1::Value encode(const Character& character, Blobs& blobs) {
  v1::Value value;
  v1::Character& message = *value.mutable_character();
  message.set_name(character.source);
  for (const Joint& joint : character.joints) {
    v1::Character::Joint& own = *message.add_joints();
    own.set_name(joint.name);
    if (joint.parent >= 0) own.set_parent(joint.parent);
    set_vector(*own.mutable_translation(), joint.translation);
    own.mutable_rotation()->Assign(joint.rotation.coeffs().begin(), joint.rotation.coeffs().end());
    set_vector(*own.mutable_scale(), joint.scale);
    for (const double number : joint.bind.affine().reshaped()) own.add_bind(number);
  }
  for (const Morph& morph : character.morphs) {
    v1::Character::Morph& own = *message.add_morphs();
    own.set_name(morph.name);
    own.set_weight(morph.weight);
    *own.mutable_points() = pack(morph.points, blobs);
    *own.mutable_offsets() = pack(morph.offsets, blobs);
  }
  std::vector<float> keys;
  for (const Channel& channel : character.channels) {
    v1::Character::Channel& own = *message.add_channels();
    own.set_target(
        static_cast<v1::Character::Channel::Target>(static_cast<int>(channel.target) + 1));
    own.set_index(channel.index);
    own.set_interpolation(
        static_cast<v1::Character::Channel::Interpolation>(channel.interpolation));
    own.set_key_count(channel.times.size());
    keys.insert(keys.end(), channel.times.begin(), channel.times.end());
    keys.insert(keys.end(), channel.values.begin(), channel.values.end());
  }
  *message.mutable_keys() = pack(keys, blobs);
  *message.mutable_mesh() = encode(character.mesh, blobs).geometry();
  *message.mutable_influences() = pack(character.influences, blobs);
  *message.mutable_weights() = pack(character.weights, blobs);
  return value;
}

Character decode(const v1::Character& message, const Blobs& blobs) {
  const Unpacker unpack{blobs, message.name().empty() ? "an unnamed character" : message.name()};
  Character character{unpack.name};
  for (const auto& joint : message.joints())
    character.joints.push_back(decode_joint(joint, unpack));
  for (const auto& morph : message.morphs()) {
    const auto offsets = unpack.numbers<float>(morph.offsets(), "offsets", 3);
    character.morphs.push_back({morph.name(), morph.weight(),
                                unpack.numbers<std::int32_t>(morph.points(), "points"),
                                Points::Map(offsets.data(), 3, std::ssize(offsets) / 3)});
  }
  decode_channels(message, unpack, character);
  if (message.has_mesh()) character.mesh = decode(message.mesh(), blobs);
  if (const int count = character.mesh.point_count(); count > 0) {
    const auto influences = unpack.numbers<std::int32_t>(message.influences(), "influences", count);
    const auto weights = unpack.numbers<float>(message.weights(), "weights", count);
    character.influences =
        Eigen::MatrixXi::Map(influences.data(), std::ssize(influences) / count, count);
    character.weights = Eigen::MatrixXf::Map(weights.data(), std::ssize(weights) / count, count);
  }
  validate(character);
  return character;
}

v1::Value encode(const Nurbs& nurbs, Blobs& blobs) {
  v1::Value value;
  v1::Nurbs& message = *value.mutable_nurbs();
  message.set_name(nurbs.source);
  set_vector(*message.mutable_up(), nurbs.axes.up);
  set_vector(*message.mutable_forward(), nurbs.axes.forward);
  for (const NurbsSurface& surface : nurbs.surfaces) {
    v1::Nurbs::Surface& own = *message.add_surfaces();
    own.set_name(surface.name);
    own.set_u_order(surface.u_order);
    own.set_v_order(surface.v_order);
    own.mutable_u_knots()->Assign(surface.u_knots.begin(), surface.u_knots.end());
    own.mutable_v_knots()->Assign(surface.v_knots.begin(), surface.v_knots.end());
    *own.mutable_points() = pack(surface.points, blobs);
  }
  return value;
}

Nurbs decode(const v1::Nurbs& message, const Blobs& blobs) {
  const Unpacker unpack{blobs, message.name().empty() ? "unnamed NURBS" : message.name()};
  Nurbs nurbs{unpack.name};
  if (message.has_up()) nurbs.axes.up = decode(message.up());
  if (message.has_forward()) nurbs.axes.forward = decode(message.forward());
  for (const v1::Nurbs::Surface& own : message.surfaces()) {
    const auto points = unpack.numbers<double>(own.points(), "points", 4);
    nurbs.surfaces.push_back({own.name(),
                              own.u_order(),
                              own.v_order(),
                              {own.u_knots().begin(), own.u_knots().end()},
                              {own.v_knots().begin(), own.v_knots().end()},
                              Eigen::Matrix4Xd::Map(points.data(), 4, std::ssize(points) / 4)});
  }
  validate(nurbs);
  return nurbs;
}

}  // namespace sinew::wire
