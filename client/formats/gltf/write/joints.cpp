#include <algorithm>
#include <functional>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/nodes.h"
#include "client/formats/gltf/write/edits.h"
#include "core/geometry/pose.h"

namespace sinew::formats::gltf {
namespace {

bool is_similarity(const Eigen::Affine3d& map) {
  const Mat3 squares = map.linear().transpose() * map.linear();
  return (squares * (3 / squares.trace())).isIdentity(1e-6);
}

std::vector<bool> joints_of_skins(const Skeleton& skeleton) {
  std::vector<bool> is_listed(skeleton.joints.size());
  for (const Skin& skin : skeleton.skins) {
    for (const int joint : skin.joints) {
      if (joint >= 0) is_listed[joint] = true;
    }
  }
  return is_listed;
}

std::vector<bool> joints_in_or_above_skins(const Skeleton& rest) {
  std::vector<bool> is_bound = joints_of_skins(rest);
  for (int joint = static_cast<int>(is_bound.size()) - 1; joint >= 0; --joint) {
    if (is_bound[joint] && rest.joints[joint].parent >= 0)
      is_bound[rest.joints[joint].parent] = true;
  }
  return is_bound;
}

/// Those that skin or are animated, and all below them.
std::vector<bool> joints_to_move(const Document& document, const Skeleton& skeleton) {
  const std::vector<Joint>& joints = skeleton.joints;
  std::vector<bool> moves = joints_of_skins(skeleton);
  for (const Json& animation : list_in(document.json, "animations")) {
    for (const Json& channel : list_in(animation, "channels")) {
      const std::optional<AnimationTarget> target = target_of(channel);
      if (!target || target->property == Channel::Target::kMorph) continue;
      std::ignore = document.item("nodes", target->node);
      if (const int joint = skeleton.joint_of_node[target->node]; joint >= 0) moves[joint] = true;
    }
  }
  // Under a parent that stretches, no rotation can stand for the turn of the whole.
  for (int joint = static_cast<int>(joints.size()) - 1; joint >= 0; --joint) {
    const int parent = joints[joint].parent;
    if (moves[joint] && parent >= 0 && !is_similarity(joints[parent].bind)) moves[parent] = true;
  }
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    if (joints[joint].parent >= 0 && moves[joints[joint].parent]) moves[joint] = true;
  }
  return moves;
}

/// `bind_of` gives a joint's new place at rest. Each skin's meshes stay in the space that they had.
void set_inverse_binds(Document& document, const Skeleton& rest,
                       const std::function<Eigen::Affine3d(int)>& bind_of) {
  for (int index = 0; index < std::ssize(rest.skins); ++index) {
    const Skin& skin = rest.skins[index];
    if (skin.joints.empty()) continue;
    Eigen::MatrixXf inverses(16, std::ssize(skin.joints));
    for (int slot = 0; slot < inverses.cols(); ++slot) {
      Eigen::Affine3d inverse = Eigen::Affine3d::Identity();
      if (skin.joints[slot] >= 0) inverse = bind_of(skin.joints[slot]).inverse() * skin.to_scene;
      Eigen::Matrix4f::Map(inverses.col(slot).data()) = inverse.matrix().cast<float>();
    }
    document.item("skins", index)["inverseBindMatrices"] = add_floats(document, inverses);
  }
}

}  // namespace

void unflatten_props(Document& document, const Skeleton& rest) {
  const std::vector<bool> is_bound = joints_in_or_above_skins(rest);
  const std::vector<int> nodes = rest.node_of_each_joint();
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    Joint joint = rest.joints[index];
    const Vec3 shown = shown_scale(joint.scale);
    if (is_bound[index] || shown == joint.scale || joint.scale.isZero(1e-9)) continue;
    joint.scale = shown;
    set_transform(document.item("nodes", nodes[index]), joint);
  }
}

void move_joints(Document& document, const Contents& rest, const Geometry& reshaped,
                 const Subset& live) {
  const std::vector<Joint>& joints = rest.skeleton.joints;
  const std::vector<bool> moves = joints_to_move(document, rest.skeleton);
  if (std::find(moves.begin(), moves.end(), true) == moves.end()) return;
  const Rebinding moved = rebind(restricted(rest.character, live), restricted(reshaped, live));
  const std::vector<Joint>& new_joints = moved.character.joints;
  const std::vector<int> nodes = rest.skeleton.node_of_each_joint();
  std::map<int, NodeChange> changes;
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    if (!moves[joint] || nodes[joint] < 0) continue;
    KeyChange change = moved.changes[joint];
    if (const int parent = joints[joint].parent; parent >= 0 && !moves[parent]) {
      const Eigen::Affine3d motion = joints[parent].bind.inverse() * new_joints[parent].bind;
      change.turn = Eigen::Quaterniond(Mat3(motion.linear())).normalized();
      change.shift = motion * change.shift;
    }
    changes[nodes[joint]] = {change};
  }
  change_nodes(document, changes);
  set_inverse_binds(document, rest.skeleton, [&](int joint) -> Eigen::Affine3d {
    if (nodes[joint] >= 0) return new_joints[joint].bind;
    // It only holds a second skin's bind matrix, so it cannot move apart from its node.
    const int parent = joints[joint].parent;
    Eigen::Affine3d within = joints[parent].bind.inverse() * joints[joint].bind;
    within.translation() *= moved.changes[joint].scale;
    return new_joints[parent].bind * within;
  });
}

NodePose pose_at(const Document& document, const Character& character, double seconds) {
  Warnings ignored;
  const Contents whole = read_contents(document, Use::kCharacter, Kind::kMesh, ignored);
  if (whole.character.joints.size() != character.joints.size() ||
      whole.character.morphs.size() != character.morphs.size())
    throw InputError(document.name() +
                     ": it has changed since it was read. Run the command again.");
  const std::vector<int> nodes = whole.skeleton.node_of_each_joint();
  const std::vector<Joint> posed = posed_joints(character, seconds, Scales::kAsKeyed);
  NodePose pose;
  std::map<int, double> weights;
  for (const Channel& channel : character.channels) {
    if (channel.target == Channel::Target::kMorph) {
      weights[channel.index] = channel.value_at(seconds)[0];
    } else if (nodes[channel.index] >= 0) {
      pose.transforms[nodes[channel.index]] = posed[channel.index];
    }
  }
  for (const auto& [node, morphs] : whole.morphs_of_node) {
    for (const int morph : morphs) {
      pose.morph_weights[node].push_back(weights.contains(morph) ? weights[morph]
                                                                 : character.morphs[morph].weight);
    }
  }
  return pose;
}

void bind_in_pose(Document& document, const Skeleton& rest, const NodePose& pose,
                  const SpaceChange& placing) {
  const std::vector<bool> is_bound = joints_in_or_above_skins(rest);
  const NodeChange of_root = change_of_root(placing);
  for (int node = 0; node < std::ssize(rest.joint_of_node); ++node) {
    const int index = rest.joint_of_node[node];
    const auto keyed = pose.transforms.find(node);
    const bool is_keyed = keyed != pose.transforms.end();
    if (index < 0 && !is_keyed) continue;
    Joint joint = is_keyed ? keyed->second : rest.joints[index];
    if (is_keyed && rest.parents[node] < 0) {
      joint.translation = of_root.keys.translation(joint.translation);
      joint.rotation = of_root.keys.rotation(joint.rotation);
      joint.scale *= of_root.growth;
    }
    // A bind matrix must have an inverse, so the flattening goes into the points. A prop that the
    // clip hides altogether stays hidden, and whole.
    const Vec3 shown = shown_scale(joint.scale);
    const bool is_hidden_prop = joint.scale.isZero(1e-9) && (index < 0 || !is_bound[index]);
    if (!is_keyed && (is_hidden_prop || shown == joint.scale)) continue;
    if (!is_hidden_prop) joint.scale = shown;
    set_transform(document.item("nodes", node), joint);
  }
  const std::vector<Eigen::Affine3d> places = read_skeleton(document, Use::kCharacter).places;
  const std::vector<int> nodes = rest.node_of_each_joint();
  set_inverse_binds(document, rest, [&](int joint) {
    return places[nodes[nodes[joint] >= 0 ? joint : rest.joints[joint].parent]];
  });
  for (const auto& [index, weights] : pose.morph_weights) {
    Json& node = document.item("nodes", index);
    if (!node.contains("mesh") || weights == morph_weights(document, index)) continue;
    Json& owner = node.contains("weights") ? node : document.item("meshes", index_in(node, "mesh"));
    owner["weights"] = as_list(weights);
  }
}

}  // namespace sinew::formats::gltf
