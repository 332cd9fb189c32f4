#include "client/formats/fbx/nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace sinew::formats::fbx {
namespace {

constexpr int kDeepestNode = 1000;
/// A scale of 0 cannot be undone, so one that must be is kept at least this large.
constexpr double kLeastUndoneScale = 1e-4;

void add_children(Document& document, const Object& owner, int parent, int depth,
                  std::set<const Object*>& seen, std::vector<Node>& nodes) {
  if (depth > kDeepestNode)
    document.refuse(fmt::format("its hierarchy is over {} levels deep", kDeepestNode));
  for (const auto& [model, key] : owner.sources) {
    if (model->type != "Model" || !key.empty() || !seen.insert(model).second) continue;
    const double type = parent < 0 ? 1 : model->number("InheritType", 1);
    const Node::Inherit inherit = type == 0   ? Node::Inherit::kScaleByAxis
                                  : type == 2 ? Node::Inherit::kNoParentScale
                                              : Node::Inherit::kWholeMatrix;
    if (inherit != Node::Inherit::kWholeMatrix) nodes[parent].has_scale_undone = true;
    nodes.push_back({model, parent, inherit});
    add_children(document, *model, static_cast<int>(nodes.size()) - 1, depth + 1, seen, nodes);
  }
}

bool is_ever_uneven(const Object& model, std::vector<Take>& takes) {
  const auto is_uneven = [](const Vec3& scale) {
    return scale.maxCoeff() - scale.minCoeff() > 1e-4 * scale.cwiseAbs().maxCoeff();
  };
  const Vec3 still = model.vector("Lcl Scaling", 1);
  return is_uneven(still) || std::ranges::any_of(takes, [&](Take& take) {
           const Property scale = take.property(model, "Lcl Scaling", still);
           std::vector<double> times = {take.start()};
           scale.add_times(times);
           return std::ranges::any_of(times, [&](double t) { return is_uneven(scale.at(t)); });
         });
}

}  // namespace

std::vector<Node> read_nodes(Document& document, std::vector<Take>& takes) {
  std::vector<Node> nodes;
  std::set<const Object*> seen;
  add_children(document, document.scene(), -1, 0, seen, nodes);
  for (const Object& object : document.objects()) {
    if (object.type == "Model" && !seen.contains(&object))
      document.leave_out("nodes outside the scene", object.name);
  }
  constexpr double kNumbersPerNode = 64;
  document.claim(kNumbersPerNode * static_cast<double>(nodes.size() * (1 + takes.size())));
  std::vector<bool> inherits_uneven(nodes.size());
  std::vector<bool> is_uneven(nodes.size());
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    Node& node = nodes[k];
    if (node.inherit != Node::Inherit::kWholeMatrix) {
      node.undoes_uneven_scale = is_uneven[node.parent];
      inherits_uneven[k] =
          (node.inherit == Node::Inherit::kScaleByAxis ? is_uneven : inherits_uneven)[node.parent];
    }
    is_uneven[k] =
        inherits_uneven[k] || (node.has_scale_undone && is_ever_uneven(*node.model, takes));
  }
  return nodes;
}

Motion::Motion(const std::vector<Node>& nodes, Take& take) : nodes_(nodes) {
  transforms_.reserve(nodes.size());
  for (const Node& node : nodes) {
    const Object& model = *node.model;
    Transform& own = transforms_.emplace_back();
    const auto read = [&](std::string_view key, double usual = 0) {
      return take.property(model, key, model.vector(key, usual), own.order);
    };
    if (model.number("RotationActive", 1) != 0 && model.number("RotationSpaceForLimitOnly") == 0) {
      const std::int64_t order = model.property("RotationOrder").integer(Object::kFirstValue);
      own.order = static_cast<int>(std::clamp<std::int64_t>(order, 0, 6));
      own.pre_rotation = read("PreRotation");
      own.post_rotation = read("PostRotation");
    }
    own.translation = read("Lcl Translation");
    own.rotation = read("Lcl Rotation");
    own.scale = read("Lcl Scaling", 1);
    own.rotation_offset = read("RotationOffset");
    own.rotation_pivot = read("RotationPivot");
    own.scale_offset = read("ScalingOffset");
    own.scale_pivot = read("ScalingPivot");
  }
}

Vec3 Motion::own_scale(int node, double seconds) const {
  Vec3 scale = transforms_[node].scale.at(seconds);
  if (!nodes_[node].has_scale_undone) return scale;
  return scale.unaryExpr(
      [](double s) { return std::copysign(std::max(std::abs(s), kLeastUndoneScale), s); });
}

Vec3 Motion::whole_scale(int node, double seconds) const {
  Vec3 scale = own_scale(node, seconds);
  for (; nodes_[node].inherit != Node::Inherit::kWholeMatrix; node = nodes_[node].parent) {
    if (nodes_[node].inherit == Node::Inherit::kScaleByAxis)
      scale = scale.cwiseProduct(own_scale(nodes_[node].parent, seconds));
  }
  return scale;
}

// FBX's transform is T Roff Rp Rpre R Rpost⁻¹ Rp⁻¹ Soff Sp S Sp⁻¹, which this gathers into three.
LocalPose Motion::pose(int node, double seconds) const {
  const Transform& own = transforms_[node];
  const Vec3 pivot = own.rotation_pivot.at(seconds);
  const Vec3 scale_pivot = own.scale_pivot.at(seconds);
  LocalPose pose;
  pose.rotation = euler_rotation(own.pre_rotation.at(seconds)) *
                  euler_rotation(own.rotation.at(seconds), own.order) *
                  euler_rotation(own.post_rotation.at(seconds)).conjugate();
  pose.translation = own.translation.at(seconds) + own.rotation_offset.at(seconds) + pivot +
                     pose.rotation * (own.scale_offset.at(seconds) + scale_pivot - pivot -
                                      own.scale.at(seconds).cwiseProduct(scale_pivot));
  pose.scale = whole_scale(node, seconds);
  if (nodes_[node].inherit == Node::Inherit::kWholeMatrix) return pose;
  const Vec3 unscale = whole_scale(nodes_[node].parent, seconds).cwiseInverse();
  if (nodes_[node].undoes_uneven_scale) {
    pose.unscale = unscale;
  } else {
    pose.scale = pose.scale.cwiseProduct(unscale);
  }
  return pose;
}

std::vector<double> Motion::key_times(int node) const {
  std::vector<double> times;
  const Transform& own = transforms_[node];
  for (const Property* property :
       {&own.translation, &own.rotation, &own.scale, &own.pre_rotation, &own.post_rotation,
        &own.rotation_offset, &own.rotation_pivot, &own.scale_offset, &own.scale_pivot})
    property->add_times(times);
  for (; nodes_[node].inherit != Node::Inherit::kWholeMatrix; node = nodes_[node].parent)
    transforms_[nodes_[node].parent].scale.add_times(times);
  return times;
}

Eigen::Affine3d geometric_transform(const Object& model) {
  return Eigen::Translation3d(model.vector("GeometricTranslation")) *
         euler_rotation(model.vector("GeometricRotation")) *
         Eigen::Scaling(model.vector("GeometricScaling", 1));
}

}  // namespace sinew::formats::fbx
