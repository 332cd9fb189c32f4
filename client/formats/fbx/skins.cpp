#include "client/formats/fbx/skins.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "client/formats/files.h"

namespace sinew::formats::fbx {
namespace {

struct Cluster {
  int node = 0;
  std::vector<int> points;
  std::vector<double> weights;
  double total = 0;
  Eigen::Affine3d to_bone;  // From the mesh's points.
  Eigen::Affine3d bone_at_rest;
};

[[noreturn]] void refuse_skin(const Document& document, const Instance& mesh,
                              std::string_view cause) {
  document.refuse(fmt::format("the skin of \"{}\" {}", printable(mesh.model->name), cause));
}

std::vector<Cluster> read_clusters(Document& document, const Skeleton& skeleton, const Object& skin,
                                   const Instance& mesh) {
  std::vector<Cluster> clusters;
  document.claim(static_cast<double>(skin.sources.size()));
  for (const Object* source : skin.sources_of("Deformer", "Cluster")) {
    const std::vector<const Object*> bones = source->sources_of("Model");
    Cluster cluster{bones.empty() ? -1 : skeleton.node_of(bones.front()),
                    document.integers((*source)["Indexes"]),
                    document.numbers((*source)["Weights"])};
    const auto is_point = [&](int point) { return point >= 0 && point < mesh.points.cols(); };
    if (cluster.points.size() != cluster.weights.size() ||
        !std::ranges::all_of(cluster.points, is_point))
      refuse_skin(document, mesh, "has weights that do not fit its points");
    cluster.total = std::accumulate(cluster.weights.begin(), cluster.weights.end(), 0.0);
    if (!std::isfinite(cluster.total))
      refuse_skin(document, mesh, "has a weight that is not finite");
    if (cluster.node < 0) {
      if (cluster.total > 0) document.leave_out("weights of missing joints", mesh.model->name);
      continue;
    }
    if (cluster.total <= 0 && !(*source)["Transform"].exists()) continue;
    cluster.to_bone = document.matrix((*source)["Transform"]) * geometric_transform(*mesh.model);
    cluster.bone_at_rest = document.matrix((*source)["TransformLink"]);
    if (is_invertible(cluster.to_bone) && is_invertible(cluster.bone_at_rest)) {
      clusters.push_back(std::move(cluster));
    } else if (cluster.total > 0) {
      refuse_skin(document, mesh, "has a bind matrix that cannot be inverted");
    }
  }
  std::ranges::stable_sort(clusters, std::greater{}, &Cluster::total);
  return clusters;
}

std::vector<double> dual_quaternion_shares(Document& document, const Object& skin,
                                           const Instance& mesh) {
  const std::string_view type = skin["SkinningType"].text();
  if (type != "DualQuaternion" && type != "Blend") return {};
  std::vector<double> shares(mesh.points.cols(), type == "Blend" ? 0 : 1);
  if (type != "Blend") return shares;
  const std::vector<int> points = document.integers(skin["Indexes"]);
  const std::vector<double> listed = document.numbers(skin["BlendWeights"]);
  for (std::size_t k = 0; k < std::min(points.size(), listed.size()); ++k) {
    if (points[k] >= 0 && points[k] < std::ssize(shares)) shares[points[k]] = listed[k];
  }
  if (std::ranges::none_of(shares, [](double share) { return share > 0; })) shares.clear();
  return shares;
}

}  // namespace

void read_skin(Document& document, Skeleton& skeleton, Instance& mesh, bool is_carried) {
  std::vector<Cluster> clusters;
  for (const Object* skin : mesh.geometry->sources_of("Deformer", "Skin")) {
    std::vector<Cluster> own = read_clusters(document, skeleton, *skin, mesh);
    if (own.empty() || own.front().total <= 0) continue;
    if (!clusters.empty()) {
      document.leave_out("skins over other skins", mesh.model->name);
      break;
    }
    clusters = std::move(own);
    mesh.dual_quaternion_shares = dual_quaternion_shares(document, *skin, mesh);
  }
  if (clusters.empty()) return;
  mesh.is_skinned = true;
  const Eigen::Affine3d from_node = geometric_transform(*mesh.model).inverse();
  mesh.to_scene = clusters.front().bone_at_rest * clusters.front().to_bone;
  const int carrier = is_carried ? skeleton.add_carrier(mesh.node, mesh.to_scene * from_node) : -1;
  // Any place at rest gives the same skinning. This one keeps it with the meshes before it.
  for (const Cluster& cluster : clusters) {
    const std::optional<Eigen::Affine3d> bind =
        skeleton.bind_of(skeleton.joint_of(cluster.node, carrier));
    if (!bind || cluster.total <= 0) continue;
    mesh.to_scene = *bind * cluster.to_bone;
    break;
  }
  const double size = (mesh.to_scene * mesh.points).colwise().norm().maxCoeff();
  std::vector<bool> has_weight(mesh.points.cols());
  for (const Cluster& cluster : clusters) {
    int joint = skeleton.joint_of(cluster.node, carrier);
    if (cluster.total <= 0 && skeleton.bind_of(joint)) continue;
    joint = skeleton.bind(joint, mesh.to_scene * cluster.to_bone.inverse(), size);
    for (std::size_t k = 0; k < cluster.points.size(); ++k) {
      if (cluster.weights[k] <= 0) continue;
      mesh.influences.push_back({cluster.points[k], joint, cluster.weights[k]});
      has_weight[cluster.points[k]] = true;
    }
  }
  // A point with no weight follows the mesh's node.
  if (std::find(has_weight.begin(), has_weight.end(), false) == has_weight.end()) return;
  const int own = skeleton.bind(skeleton.joint_of(mesh.node), mesh.to_scene * from_node, size);
  for (int point = 0; point < std::ssize(has_weight); ++point) {
    if (!has_weight[point]) mesh.influences.push_back({point, own, 1});
  }
}

void gather_weights(Document& document, std::span<const Instance> meshes, Character& character) {
  const int count = character.mesh.point_count();
  std::vector<int> rows(count);
  std::vector<double> sums(count);
  int most = std::ranges::any_of(meshes, &Instance::is_skinned) ? 2 : 1;
  for (const Instance& mesh : meshes) {
    for (const auto& [point, joint, weight] : mesh.influences) {
      most = std::max(most, ++rows[mesh.first_point + point]);
      sums[mesh.first_point + point] += weight;
    }
  }
  document.claim(2.0 * most * count);
  character.influences.setZero(most, count);
  character.weights.setZero(most, count);
  std::ranges::fill(rows, 0);
  for (const Instance& mesh : meshes) {
    for (const auto& [own, joint, weight] : mesh.influences) {
      const int point = mesh.first_point + own;
      int& row = rows[point];
      // Two clusters may name one bone.
      const auto earlier = character.influences.col(point).head(row);
      const auto at = std::find(earlier.begin(), earlier.end(), joint) - earlier.begin();
      if (at == row) ++row;
      character.influences(at, point) = joint;
      character.weights(at, point) += static_cast<float>(weight / sums[point]);
    }
  }
}

}  // namespace sinew::formats::fbx
