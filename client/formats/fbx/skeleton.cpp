#include "client/formats/fbx/skeleton.h"

#include <fmt/format.h>

#include <cmath>

#include "client/formats/files.h"

namespace sinew::formats::fbx {

Joint Skeleton::Driver::joint_in(const LocalPose& pose) const {
  if (part == Part::kOuter) return {.translation = pose.translation, .scale = pose.unscale};
  return {.translation = part == Part::kWhole ? pose.translation : Vec3(Vec3::Zero()),
          .rotation = pose.rotation,
          .scale = pose.scale};
}

Skeleton::Skeleton(Document& document, const std::vector<Node>& nodes, const Motion& saved)
    : document_(document), nodes_(nodes), saved_(saved), node_names_(nodes.size()) {
  // Bones have the first choice of names, since clips from other files go by them.
  for (const bool are_bones : {true, false}) {
    for (int node = 0; node < std::ssize(nodes); ++node) {
      const Object& model = *nodes[node].model;
      if (model.subtype.starts_with("Limb") != are_bones) continue;
      node_of_model_[&model] = node;
      node_names_[node] = names_.take(model.name, fmt::format("node_{}", node));
    }
  }
}

int Skeleton::node_of(const Object* model) const {
  const auto found = node_of_model_.find(model);
  return found != node_of_model_.end() ? found->second : -1;
}

int Skeleton::add(Joint joint, std::string name, int parent, const Driver& driver) {
  document_.claim(sizeof(Joint));
  joint.name = std::move(name);
  joint.parent = parent;
  joints_.push_back(std::move(joint));
  drivers_.push_back(driver);
  is_bound_.push_back(false);
  return static_cast<int>(joints_.size()) - 1;
}

int Skeleton::joint_of(int node, int carrier) {
  if (node < 0) return carrier;
  if (const auto found = joint_of_node_.find({node, carrier}); found != joint_of_node_.end())
    return found->second;
  int parent = joint_of(nodes_[node].parent, carrier);
  const std::string& name = node_names_[node];
  const LocalPose pose = saved_.pose(node, 0);
  Driver driver{node};
  if (nodes_[node].undoes_uneven_scale) {
    const Driver outer{node, Driver::Part::kOuter};
    parent = add(outer.joint_in(pose), names_.take({}, name + "_unscale"), parent, outer);
    driver.part = Driver::Part::kInner;
  }
  return joint_of_node_[{node, carrier}] =
             add(driver.joint_in(pose), carrier < 0 ? name : names_.take({}, name), parent, driver);
}

int Skeleton::add_carrier(int node, const Eigen::Affine3d& place) {
  Vec3 scale = place.linear().colwise().norm();
  if (place.linear().determinant() < 0) scale.x() *= -1;
  const Eigen::Quaterniond back =
      Eigen::Quaterniond(Mat3(place.linear() * scale.cwiseInverse().asDiagonal()))
          .normalized()
          .conjugate();
  const std::string name = node_names_[node] + "_unbind";
  const int outer = add({.scale = scale.cwiseInverse()}, names_.take({}, name), joint_of(node), {});
  return add({.translation = -(back * place.translation()), .rotation = back},
             names_.take({}, name), outer, {});
}

std::optional<Eigen::Affine3d> Skeleton::bind_of(int joint) const {
  if (!is_bound_[joint]) return std::nullopt;
  return joints_[joint].bind;
}

int Skeleton::bind(int joint, const Eigen::Affine3d& place, double size) {
  constexpr double kRounding = 1e-4;  // What exporters' floats lose between two meshes' skins.
  if (is_bound_[joint]) {
    const Eigen::Affine3d& own = joints_[joint].bind;
    if (own.linear().isApprox(place.linear(), kRounding) &&
        (own.translation() - place.translation()).norm() <= kRounding * size)
      return joint;
    joint = add({}, names_.take({}, joints_[joint].name + "_bind"), joint, {});
  }
  joints_[joint].bind = place;
  is_bound_[joint] = true;
  return joint;
}

void Skeleton::bind_by_poses() {
  for (const Object& pose : document_.objects()) {
    if (pose.type != "Pose" || pose.subtype != "BindPose") continue;
    for (const Record& entry : pose.record->children) {
      const int node = node_of(document_.find(entry["Node"].integer()));
      if (node < 0 || is_bound_[joint_of(node)]) continue;
      if (const Eigen::Affine3d place = document_.matrix(entry["Matrix"]); is_invertible(place))
        bind(joint_of(node), place, 0);
    }
  }
}

void Skeleton::bind_the_rest() {
  // What is saved with no size is hidden until a clip shows it.
  const auto shown = [](double scale) { return std::abs(scale) < 1e-9 ? 1 : scale; };
  for (std::size_t k = 0; k < joints_.size(); ++k) {
    Joint& joint = joints_[k];
    if (is_bound_[k]) continue;
    joint.bind = Eigen::Translation3d(joint.translation) * joint.rotation *
                 Eigen::Scaling(Vec3(joint.scale.unaryExpr(shown)));
    if (joint.parent >= 0) joint.bind = joints_[joint.parent].bind * joint.bind;
    is_bound_[k] = true;
  }
}

}  // namespace sinew::formats::fbx
