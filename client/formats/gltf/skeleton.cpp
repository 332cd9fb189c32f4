#include "client/formats/gltf/skeleton.h"

#include <algorithm>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/bind_space.h"
#include "client/formats/gltf/nodes.h"

namespace sinew::formats::gltf {
namespace {

using Eigen::Affine3d;

Affine3d local_place(Joint joint, Use use) {
  if (use == Use::kCharacter) joint.scale = shown_scale(joint.scale);
  return local_matrix(joint);
}

bool is_switched_off(const Json& node) {
  return !flag_in(member(node, "extensions", "KHR_node_visibility"), "visible", true);
}

class SkeletonReader {
 public:
  SkeletonReader(const Document& document, Use use)
      : document_(document), nodes_(list_in(document.json, "nodes")), use_(use) {}

  Skeleton read() && {
    order_nodes();
    add_joints();
    result_.skins.resize(count_in(document_.json, "skins"));
    is_bound_.resize(result_.joints.size());
    for (const int node : result_.mesh_nodes) {
      if (skin_of(node) >= 0 && result_.skins[skin_of(node)].joints.empty()) bind(node);
    }
    // Props and end markers stay with their parents, wherever the bind pose has put those.
    for (std::size_t index = 0; index < is_bound_.size(); ++index) {
      Joint& joint = result_.joints[index];
      if (is_bound_[index]) continue;
      joint.bind = local_place(joint, use_);
      if (joint.parent >= 0) joint.bind = result_.joints[joint.parent].bind * joint.bind;
    }
    result_.parents = std::move(parents_);
    result_.places = std::move(places_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] int skin_of(int node) const { return index_in(nodes_[node], "skin"); }

  [[nodiscard]] std::vector<int> nodes_in(const Json& owner, const char* key) const {
    std::vector<int> nodes;
    nodes.reserve(list_in(owner, key).size());
    for (const Json& node : list_in(owner, key))
      std::ignore = document_.item("nodes", nodes.emplace_back(as_index(node)));
    return nodes;
  }

  /// Depth first, starting with the default scene.
  void order_nodes() {
    const auto count = static_cast<int>(nodes_.size());
    parents_ = parents_of(document_);
    const bool has_scenes = count_in(document_.json, "scenes") > 0;
    is_shown_.assign(count, !has_scenes);
    const int scene = std::max(index_in(document_.json, "scene"), 0);
    std::vector<int> starts;
    if (has_scenes) starts = nodes_in(document_.item("scenes", scene), "nodes");
    for (const int node : starts) is_shown_[node] = true;
    for (int node = 0; node < count; ++node) starts.push_back(node);
    std::erase_if(starts, [&](int node) { return parents_[node] >= 0; });
    std::vector<int> pending(starts.rbegin(), starts.rend());
    std::vector<bool> is_seen(count);
    std::vector<bool> is_off(count);
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      if (is_seen[node]) continue;
      is_seen[node] = true;
      order_.push_back(node);
      if (parents_[node] >= 0 && is_shown_[parents_[node]]) is_shown_[node] = true;
      is_off[node] =
          is_switched_off(nodes_[node]) || (parents_[node] >= 0 && is_off[parents_[node]]);
      if (is_shown_[node] && !is_off[node] && index_in(nodes_[node], "mesh") != -1)
        result_.mesh_nodes.push_back(node);
      const std::vector<int> children = nodes_in(nodes_[node], "children");
      pending.insert(pending.end(), children.rbegin(), children.rend());
    }
    const auto unseen = std::find(is_seen.begin(), is_seen.end(), false) - is_seen.begin();
    if (unseen < count) throw Damage(fmt::format("node {} is in or under a cycle", unseen));
  }

  /// Cameras and lights carry nothing, and the node of a skinned mesh does not move it.
  [[nodiscard]] bool can_carry(int index) const {
    const Json& node = nodes_[index];
    const int mesh = index_in(node, "mesh");
    if (mesh == -1)
      return index_in(node, "camera") < 0 && !has_extension(node, "KHR_lights_punctual");
    const Json::array_t& primitives = list_in(document_.item("meshes", mesh), "primitives");
    document_.claim(primitives.size());
    return skin_of(index) < 0 || !std::ranges::all_of(primitives, is_weighted);
  }

  void add_joints() {
    std::vector<bool> is_kept(nodes_.size());
    std::vector<std::string> names(nodes_.size());
    const auto keep = [&](int node) {
      if (!is_kept[node])
        names[node] = names_.take(text_in(nodes_[node], "name"), fmt::format("node_{}", node));
      is_kept[node] = true;
    };
    // The skins' joints have the first choice of names.
    std::set<int> listed;
    for (const int node : result_.mesh_nodes) {
      const int skin = skin_of(node);
      if (skin < 0 || !listed.insert(skin).second) continue;
      const std::vector<int> joints = nodes_in(document_.item("skins", skin), "joints");
      if (joints.empty()) throw Damage(fmt::format("skin {} has no joints", skin));
      std::ranges::for_each(joints, keep);
    }
    for (const int node : order_) {
      if (is_shown_[node] && can_carry(node)) keep(node);
    }
    for (auto node = order_.rbegin(); node != order_.rend(); ++node) {
      if (is_kept[*node] && parents_[*node] >= 0) keep(parents_[*node]);
    }
    result_.joint_of_node.assign(nodes_.size(), -1);
    places_.assign(nodes_.size(), Affine3d::Identity());
    for (const int node : order_) {
      const int above = parents_[node];
      if (above >= 0) places_[node] = places_[above];
      int parent = above >= 0 ? result_.joint_of_node[above] : -1;
      std::vector<Joint> chain = joints_of_node(document_, node);
      for (Joint& joint : chain) {
        places_[node] = places_[node] * local_place(joint, Use::kCharacter);
        if (!is_kept[node]) continue;
        joint.name =
            &joint == &chain.back() ? names[node] : names_.take({}, names[node] + "_shear");
        joint.parent = parent;
        parent = result_.joint_of_node[node] = static_cast<int>(result_.joints.size());
        result_.joints.push_back(joint);
      }
    }
  }

  [[nodiscard]] Affine3d space_of_skin(const std::vector<BoundNode>& bound, int mesh_node,
                                       double mesh_size) const {
    for (const BoundNode& shared : bound) {
      const int joint = result_.joint_of_node[shared.node];
      if (is_bound_[joint]) return result_.joints[joint].bind * shared.bind.inverse();
    }
    // Exporters bind in the scene's space, the mesh's or the armature's. A node may have been put
    // over any of those since.
    std::vector<Affine3d> spaces = {Affine3d::Identity(), places_[mesh_node]};
    for (int above = parents_[bound.front().node]; above >= 0; above = parents_[above])
      spaces.push_back(places_[above]);
    document_.claim(spaces.size() * bound.size());
    return mesh_to_scene(bound, mesh_size, spaces);
  }

  void bind(int mesh_node) {
    const Json& source = document_.item("skins", skin_of(mesh_node));
    Skin& skin = result_.skins[skin_of(mesh_node)];
    const std::vector<int> nodes = nodes_in(source, "joints");
    const auto count = static_cast<int>(nodes.size());
    Eigen::MatrixXf inverses = Eigen::Matrix4f::Identity().reshaped().replicate(1, count);
    if (const int accessor = index_in(source, "inverseBindMatrices"); accessor != -1)
      inverses = read_floats(document_, accessor, "inverse bind matrices", 16);
    if (inverses.cols() < count) {
      throw Damage(fmt::format("skin {} has {} joints, but {} inverse bind matrices",
                               skin_of(mesh_node), count, inverses.cols()));
    }
    std::vector<BoundNode> bound;
    double size = 0;
    for (int slot = 0; slot < count; ++slot) {
      Affine3d inverse(Eigen::Matrix4f(inverses.col(slot).data()).cast<double>());
      inverse.makeAffine();
      if (!is_invertible(inverse)) continue;
      bound.push_back({nodes[slot], slot, inverse.inverse(), places_[nodes[slot]]});
      size = std::max(size, (bound.back().bind.translation() - bound[0].bind.translation()).norm());
    }
    skin.joints.assign(count, -1);
    if (bound.empty()) return;
    std::ranges::stable_sort(bound, {},
                             [&](const BoundNode& b) { return result_.joint_of_node[b.node]; });
    skin.to_scene = space_of_skin(bound, mesh_node, size);
    size *= skin.to_scene.linear().norm();
    for (const BoundNode& own : bound) {
      const Affine3d place = skin.to_scene * own.bind;
      int joint = result_.joint_of_node[own.node];
      if (!is_bound_[joint]) {
        result_.joints[joint].bind = place;
        is_bound_[joint] = true;
      } else if (!maps_agree(result_.joints[joint].bind, place, size, kChainRounding / 10)) {
        // A joint has one bind matrix, so a child in the same place holds this skin's.
        const std::string name = names_.take({}, result_.joints[joint].name);
        result_.joints.push_back({.name = name, .parent = joint, .bind = place});
        joint = static_cast<int>(result_.joints.size()) - 1;
      }
      skin.joints[own.slot] = joint;
    }
  }

  const Document& document_;
  const Json::array_t& nodes_;
  Use use_;
  std::vector<int> order_;
  std::vector<int> parents_;
  std::vector<bool> is_shown_;
  std::vector<Affine3d> places_;
  std::vector<bool> is_bound_;  // For each joint, whether a skin has given its bind matrix.
  UniqueNames names_;
  Skeleton result_;
};

}  // namespace

std::vector<int> Skeleton::node_of_each_joint() const {
  std::vector<int> nodes(joints.size(), -1);
  for (int node = 0; node < std::ssize(joint_of_node); ++node) {
    if (joint_of_node[node] >= 0) nodes[joint_of_node[node]] = node;
  }
  return nodes;
}

Vec3 shown_scale(const Vec3& scale) {
  return scale.unaryExpr([](double size) { return std::abs(size) < 1e-9 ? 1 : size; });
}

Skeleton read_skeleton(const Document& document, Use use) {
  return SkeletonReader(document, use).read();
}

}  // namespace sinew::formats::gltf
