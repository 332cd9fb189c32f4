#include "client/formats/gltf/write/rigging.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "client/formats/gltf/nodes.h"
#include "client/formats/gltf/write/animation.h"
#include "client/formats/gltf/write/skinning.h"

namespace sinew::formats::gltf {
namespace {

std::vector<Json*> users_of(Document& document, const NewObject& object,
                            const NewObject::Vertices& vertices) {
  const std::span<Json> all = items_in(document.item("meshes", object.mesh), "primitives");
  std::vector<Json*> users;
  for (int index = 0; index < std::ssize(all); ++index) {
    if (vertices.primitives.empty() || std::ranges::count(vertices.primitives, index) > 0)
      users.push_back(&all[index]);
  }
  return users;
}

void add_skin(Document& document, const Character& character, int count) {
  if (count > std::numeric_limits<std::uint16_t>::max()) {
    throw InputError(
        fmt::format("{}: glTF cannot hold {} joints. Remove some.", character.source, count));
  }
  Json skin;
  Eigen::MatrixXf inverses(16, count);
  for (int joint = 0; joint < count; ++joint) {
    Eigen::Affine3d inverse(Eigen::Translation3d(character.mesh.origin));
    if (joint < std::ssize(character.joints))
      inverse = character.joints[joint].bind.inverse() * inverse;
    Eigen::Matrix4f::Map(inverses.col(joint).data()) = inverse.matrix().cast<float>();
    append_to(skin, "joints", joint);
  }
  skin["inverseBindMatrices"] = add_floats(document, inverses);
  append_to(document.json, "skins", std::move(skin));
}

/// The attributes that hold the weights of these points, which are counted from `first`.
Json add_weights(Document& document, const Character& character, int first,
                 const std::vector<int>& points, int joint_count) {
  const Eigen::Index rows = character.weights.rows();
  Eigen::MatrixXi joints = Eigen::MatrixXi::Zero((rows + 3) / 4 * 4, std::ssize(points));
  Eigen::MatrixXf weights = Eigen::MatrixXf::Zero(joints.rows(), joints.cols());
  Eigen::Index most = 1;
  for (int vertex = 0; vertex < joints.cols(); ++vertex) {
    const int point = first + points[vertex];
    Eigen::Index slot = 0;
    joints(0, vertex) = joint_count - 1;
    for (Eigen::Index row = 0; row < rows; ++row) {
      if (character.weights(row, point) == 0) continue;
      joints(slot, vertex) = character.influences(row, point);
      weights(slot++, vertex) = character.weights(row, point);
    }
    // Many programs read only the first four, so those are to be the heaviest.
    for (Eigen::Index place = 0; place < 4 && slot > 4; ++place) {
      const float* column = &weights(0, vertex);
      const auto heaviest = std::max_element(column + place, column + slot) - column;
      std::swap(joints(place, vertex), joints(heaviest, vertex));
      std::swap(weights(place, vertex), weights(heaviest, vertex));
    }
    most = std::max(most, slot);
  }
  make_weights_legal(joints, weights, joint_count);
  Json sets;
  for (Eigen::Index set = 0; 4 * set < most; ++set) {
    sets[fmt::format("JOINTS_{}", set)] =
        add_elements(document, joint_elements(joints.middleRows(4 * set, 4)));
    sets[fmt::format("WEIGHTS_{}", set)] = add_floats(document, weights.middleRows(4 * set, 4));
  }
  return sets;
}

void add_target(Document& document, const Morph& morph, const NewObject& object,
                const std::vector<int>& columns) {
  constexpr std::size_t kFewVertices = 1024;
  Points offsets = Points::Zero(3, object.count);
  for (const int k : columns) offsets.col(morph.points[k] - object.first) += morph.offsets.col(k);
  for (const NewObject::Vertices& vertices : object.vertices) {
    const bool is_sparse = vertices.points.size() > std::max(kFewVertices, 4 * columns.size());
    Json target;
    target["POSITION"] = add_floats(document, offsets(Eigen::all, vertices.points),
                                    is_sparse ? Storage::kSparse : Storage::kDense);
    for (Json* primitive : users_of(document, object, vertices))
      append_to(*primitive, "targets", target);
  }
  Json& mesh = document.item("meshes", object.mesh);
  append_to(mesh, "weights", morph.weight);
  append_to(mesh["extras"], "targetNames", morph.name);
}

/// A morph becomes a target of each object that it moves, or else of the first. Hair has
/// only those of its wearer's that move it.
void add_targets(Document& document, const Character& character, bool is_worn,
                 const std::vector<NewObject>& objects, RigNodes& nodes) {
  for (int index = 0; index < std::ssize(character.morphs); ++index) {
    const Morph& morph = character.morphs[index];
    std::map<std::ptrdiff_t, std::vector<int>> columns;
    for (int k = 0; k < std::ssize(morph.points); ++k) {
      const auto next = std::ranges::upper_bound(objects, morph.points[k], {}, &NewObject::first);
      columns[next - objects.begin() - 1].push_back(k);
    }
    if (columns.empty() && !is_worn) columns[0];
    for (const auto& [object, own] : columns) {
      add_target(document, morph, objects[object], own);
      nodes.morphs_of_node[objects[object].node].push_back(index);
    }
  }
}

}  // namespace

void add_scene(Document& document) {
  document.json["scene"] = 0;
  document.json["scenes"][0]["name"] = "scene";
}

int add_root(Document& document, Json node) {
  const int index = append_to(document.json, "nodes", std::move(node));
  append_to(document.item("scenes", 0), "nodes", index);
  return index;
}

int add_joints(Document& document, const Character& character) {
  std::vector<Joint> joints = character.joints;
  const bool has_loose_points =
      character.weights.size() > 0 && (character.weights.colwise().sum().array() == 0).any();
  // The joints of a skin must share a root.
  const bool needs_root = has_loose_points || std::ranges::count(joints, -1, &Joint::parent) > 1;
  const auto root = static_cast<int>(joints.size());
  if (needs_root) {
    for (Joint& joint : joints) joint.parent = joint.parent < 0 ? root : joint.parent;
    joints.push_back({.name = "skeleton"});
  }
  for (const Joint& joint : joints) {
    Json node;
    node["name"] = joint.name;
    set_transform(node, joint);
    append_to(document.json, "nodes", std::move(node));
  }
  for (int index = 0; index < std::ssize(joints); ++index) {
    const int parent = joints[index].parent;
    append_to(parent < 0 ? document.item("scenes", 0) : document.item("nodes", parent),
              parent < 0 ? "nodes" : "children", index);
  }
  return has_loose_points ? root + 1 : root;
}

void add_rig(Document& document, const Character& character, const Asset& asset,
             const std::vector<NewObject>& objects, int joint_count) {
  const bool has_weights = character.weights.size() > 0;
  if (has_weights) add_skin(document, character, joint_count);
  for (const NewObject& object : objects) {
    if (!has_weights) {
      set_transform(document.item("nodes", object.node), {.translation = character.mesh.origin});
      continue;
    }
    for (const NewObject::Vertices& vertices : object.vertices) {
      const Json sets =
          add_weights(document, character, object.first, vertices.points, joint_count);
      for (Json* primitive : users_of(document, object, vertices))
        (*primitive)["attributes"].update(sets);
    }
    document.item("nodes", object.node)["skin"] = 0;
  }
  RigNodes nodes{std::vector<int>(character.joints.size())};
  std::iota(nodes.node_of_joint.begin(), nodes.node_of_joint.end(), 0);
  if (!objects.empty()) add_targets(document, character, asset.is_worn, objects, nodes);
  if (asset.clips.empty()) add_clip(document, {}, character.channels, character.morphs, nodes);
  for (const Clip& clip : asset.clips)
    add_clip(document, clip.name, clip.channels, character.morphs, nodes);
}

}  // namespace sinew::formats::gltf
