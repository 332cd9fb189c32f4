#include <Eigen/SVD>

#include <algorithm>

#include "client/formats/gltf/file.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

using Eigen::Affine3d;

constexpr double kGltfRounding = 1e-5;  // What an exporter's floats lose down a chain of joints.

Affine3d local_place(const Joint& joint, GltfUse use) {
  const auto shown = [&](double scale) {
    return use == GltfUse::kCharacter && std::abs(scale) < 1e-9 ? 1 : scale;
  };
  return Eigen::Translation3d(joint.translation) * joint.rotation *
         Eigen::Scaling(Vec3(joint.scale.unaryExpr(shown)));
}

/// One joint, or two if the matrix shears, the second being the first's child.
std::vector<Joint> joints_of_matrix(const Affine3d& matrix) {
  Joint outer{.translation = matrix.translation()};
  outer.scale = matrix.linear().colwise().norm();
  if (matrix.linear().determinant() < 0) outer.scale.x() *= -1;
  const Mat3 axes = matrix.linear() * outer.scale.cwiseInverse().asDiagonal();
  if (axes.allFinite() && axes.isUnitary(kGltfRounding)) {
    outer.rotation = Eigen::Quaterniond(axes).normalized();
    return {outer};
  }
  const Eigen::JacobiSVD<Mat3> svd(matrix.linear(), Eigen::ComputeFullU | Eigen::ComputeFullV);
  const double left = svd.matrixU().determinant() < 0 ? -1 : 1;
  const double right = svd.matrixV().determinant() < 0 ? -1 : 1;
  outer.rotation = Mat3(left * svd.matrixU());
  outer.scale =
      left * right * (svd.matrixU().transpose() * matrix.linear() * svd.matrixV()).diagonal();
  return {outer, {.rotation = Eigen::Quaterniond(Mat3(right * svd.matrixV().transpose()))}};
}

/// Whether two maps agree to within `share`, for things of that `size`.
bool maps_agree(const Affine3d& a, const Affine3d& b, double size, double share) {
  return a.linear().isApprox(b.linear(), share) &&
         (a.translation() - b.translation()).norm() <= share * size;
}

bool is_switched_off(const tinygltf::Node& node) {
  const auto found = node.extensions.find("KHR_node_visibility");
  if (found == node.extensions.end() || !found->second.Has("visible")) return false;
  const tinygltf::Value& visible = found->second.Get("visible");
  return visible.IsBool() && !visible.Get<bool>();
}

class SkeletonReader {
 public:
  SkeletonReader(GltfFile& file, GltfUse use)
      : file_(file), nodes_(file.model().nodes), use_(use) {}

  GltfSkeleton read() && {
    order_nodes();
    add_joints();
    result_.skins.resize(file_.model().skins.size());
    is_bound_.resize(result_.joints.size());
    for (const int node : result_.mesh_nodes) {
      if (nodes_[node].skin >= 0 && result_.skins[nodes_[node].skin].joints.empty()) bind(node);
    }
    // Props and end markers stay with their parents, wherever the bind pose has put those.
    for (std::size_t index = 0; index < is_bound_.size(); ++index) {
      Joint& joint = result_.joints[index];
      if (is_bound_[index]) continue;
      joint.bind = local_place(joint, use_);
      if (joint.parent >= 0) joint.bind = result_.joints[joint.parent].bind * joint.bind;
    }
    return std::move(result_);
  }

 private:
  /// Depth first, starting with the default scene.
  void order_nodes() {
    const auto count = static_cast<int>(nodes_.size());
    parents_.assign(count, -1);
    for (int node = 0; node < count; ++node) {
      for (const int child : nodes_[node].children) {
        file_.item(nodes_, child, "node");
        if (parents_[child] >= 0 && parents_[child] != node)
          file_.refuse(fmt::format("node {} has two parents, or is in a cycle", child));
        parents_[child] = node;
      }
    }
    const tinygltf::Model& model = file_.model();
    is_shown_.assign(count, model.scenes.empty());
    std::vector<int> starts;
    if (!model.scenes.empty())
      starts = file_.item(model.scenes, std::max(model.defaultScene, 0), "scene").nodes;
    for (const int node : starts) {
      file_.item(nodes_, node, "node");
      is_shown_[node] = true;
    }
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
      if (is_shown_[node] && !is_off[node] && nodes_[node].mesh != -1) add_mesh_node(node);
      pending.insert(pending.end(), nodes_[node].children.rbegin(), nodes_[node].children.rend());
    }
    const auto unseen = std::find(is_seen.begin(), is_seen.end(), false) - is_seen.begin();
    if (unseen < count) file_.refuse(fmt::format("node {} is in or under a cycle", unseen));
  }

  void add_mesh_node(int node) {
    if (nodes_[node].extensions.contains("EXT_mesh_gpu_instancing")) {
      throw InputError(fmt::format(
          "{}: node {} is copied by EXT_mesh_gpu_instancing. Export it with instances made real.",
          file_.name(), node));
    }
    result_.mesh_nodes.push_back(node);
  }

  [[nodiscard]] std::vector<Joint> joints_of_node(int index) const {
    const tinygltf::Node& node = nodes_[index];
    const auto has = [&](const std::vector<double>& numbers, std::size_t size, const char* what) {
      const auto is_moderate = [](double number) { return std::abs(number) < 1e15; };
      if (numbers.empty()) return false;
      if (numbers.size() == size && std::ranges::all_of(numbers, is_moderate)) return true;
      file_.refuse(fmt::format("the {} of node {} is not {} finite numbers", what, index, size));
    };
    if (has(node.matrix, 16, "matrix"))
      return joints_of_matrix(Affine3d(Eigen::Matrix4d(node.matrix.data())));
    Joint joint;
    if (has(node.translation, 3, "translation")) joint.translation = Vec3(node.translation.data());
    if (has(node.scale, 3, "scale")) joint.scale = Vec3(node.scale.data());
    if (has(node.rotation, 4, "rotation")) {
      const Eigen::Quaterniond rotation(node.rotation.data());
      if (rotation.squaredNorm() > 0) joint.rotation = rotation.normalized();
    }
    return {joint};
  }

  /// Cameras and lights carry nothing, and the node of a skinned mesh does not move it.
  [[nodiscard]] bool can_carry(const tinygltf::Node& node) const {
    if (node.mesh == -1) return node.camera < 0 && !node.extensions.contains("KHR_lights_punctual");
    const auto& primitives = file_.item(file_.model().meshes, node.mesh, "mesh").primitives;
    return node.skin < 0 || !std::ranges::all_of(primitives, is_weighted);
  }

  void add_joints() {
    std::vector<bool> is_kept(nodes_.size());
    std::vector<std::string> names(nodes_.size());
    const auto keep = [&](int node) {
      if (!is_kept[node])
        names[node] = names_.take(nodes_[node].name, fmt::format("node_{}", node));
      is_kept[node] = true;
    };
    // The skins' joints have the first choice of names.
    std::vector<bool> is_listed(file_.model().skins.size());
    for (const int node : result_.mesh_nodes) {
      const int skin = nodes_[node].skin;
      if (skin < 0) continue;
      const std::vector<int>& joints = file_.item(file_.model().skins, skin, "skin").joints;
      if (joints.empty()) file_.refuse(fmt::format("skin {} has no joints", skin));
      if (is_listed[skin]) continue;
      is_listed[skin] = true;
      for (const int joint : joints) {
        file_.item(nodes_, joint, "node");
        keep(joint);
      }
    }
    for (const int node : order_) {
      if (is_shown_[node] && can_carry(nodes_[node])) keep(node);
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
      std::vector<Joint> chain = joints_of_node(node);
      for (Joint& joint : chain) {
        places_[node] = places_[node] * local_place(joint, GltfUse::kCharacter);
        if (!is_kept[node]) continue;
        joint.name =
            &joint == &chain.back() ? names[node] : names_.take({}, names[node] + "_shear");
        joint.parent = parent;
        parent = result_.joint_of_node[node] = static_cast<int>(result_.joints.size());
        result_.joints.push_back(joint);
      }
    }
  }

  /// A node of a skin, and where it is in the space of the skin's meshes.
  struct BoundNode {
    int node = 0;
    int slot = 0;
    Affine3d bind;
  };

  /// Any invertible map gives the same skinning. This one stands the bind pose where the nodes are.
  [[nodiscard]] Affine3d mesh_to_scene(const std::vector<BoundNode>& bound, int mesh_node,
                                       double mesh_size) const {
    for (const BoundNode& shared : bound) {
      const int joint = result_.joint_of_node[shared.node];
      if (is_bound_[joint]) return result_.joints[joint].bind * shared.bind.inverse();
    }
    const BoundNode& root = bound.front();
    Affine3d by_root = places_[root.node] * root.bind.inverse();
    if (!is_invertible(by_root)) return Affine3d::Identity();
    const double size = mesh_size * by_root.linear().norm();
    const auto in_bind_pose = std::ranges::count_if(bound, [&](const BoundNode& other) {
      return maps_agree(by_root * other.bind, places_[other.node], size, 1e-3);
    });
    // Nodes saved in mid-stride lean the root, so then a space that is merely near it is better.
    const double share = 2 * in_bind_pose > std::ssize(bound) ? kGltfRounding : 0.4;
    const int above = parents_[root.node];
    for (const Affine3d& space : {Affine3d::Identity(), places_[mesh_node],
                                  above < 0 ? Affine3d::Identity() : places_[above]}) {
      const double growth = space.linear().determinant() / by_root.linear().determinant();
      if (std::abs(growth - 1) < 0.01 &&
          maps_agree(space * root.bind, places_[root.node], size, share)) {
        return space;
      }
    }
    return by_root;
  }

  void bind(int mesh_node) {
    const tinygltf::Skin& source = file_.model().skins[nodes_[mesh_node].skin];
    GltfSkin& skin = result_.skins[nodes_[mesh_node].skin];
    const auto count = static_cast<int>(source.joints.size());
    Eigen::MatrixXf inverses = Eigen::Matrix4f::Identity().reshaped().replicate(1, count);
    if (source.inverseBindMatrices != -1)
      inverses = file_.floats(source.inverseBindMatrices, "inverse bind matrices", 16);
    if (inverses.cols() < count) {
      file_.refuse(fmt::format("skin {} has {} joints, but {} inverse bind matrices",
                               nodes_[mesh_node].skin, count, inverses.cols()));
    }
    std::vector<BoundNode> bound;
    double size = 0;
    for (int slot = 0; slot < count; ++slot) {
      Affine3d inverse(Eigen::Matrix4f(inverses.col(slot).data()).cast<double>());
      inverse.makeAffine();
      if (!is_invertible(inverse)) continue;
      bound.push_back({source.joints[slot], slot, inverse.inverse()});
      size = std::max(size, (bound.back().bind.translation() - bound[0].bind.translation()).norm());
    }
    skin.joints.assign(count, -1);
    if (bound.empty()) return;
    std::ranges::stable_sort(bound, {},
                             [&](const BoundNode& b) { return result_.joint_of_node[b.node]; });
    skin.to_scene = mesh_to_scene(bound, mesh_node, size);
    size *= skin.to_scene.linear().norm();
    for (const auto& [node, slot, bind_in_mesh] : bound) {
      const Affine3d place = skin.to_scene * bind_in_mesh;
      int joint = result_.joint_of_node[node];
      if (!is_bound_[joint]) {
        result_.joints[joint].bind = place;
        is_bound_[joint] = true;
      } else if (!maps_agree(result_.joints[joint].bind, place, size, kGltfRounding / 10)) {
        // A joint has one bind matrix, so a child in the same place holds this skin's.
        const std::string name = names_.take({}, result_.joints[joint].name);
        result_.joints.push_back({.name = name, .parent = joint, .bind = place});
        joint = static_cast<int>(result_.joints.size()) - 1;
      }
      skin.joints[slot] = joint;
    }
  }

  GltfFile& file_;
  const std::vector<tinygltf::Node>& nodes_;
  GltfUse use_;
  std::vector<int> order_;
  std::vector<int> parents_;
  std::vector<bool> is_shown_;
  std::vector<Affine3d> places_;  // Of each node in the scene, with no clip playing.
  std::vector<bool> is_bound_;    // For each joint, whether a skin has given its bind matrix.
  UniqueNames names_;
  GltfSkeleton result_;
};

}  // namespace

GltfSkeleton read_gltf_skeleton(GltfFile& file, GltfUse use) {
  return SkeletonReader(file, use).read();
}

}  // namespace sinew::formats
