#include "client/formats/gltf/nodes.h"

#include <Eigen/SVD>

#include <algorithm>
#include <charconv>

#include "client/formats/gltf/accessors.h"

namespace sinew::formats::gltf {
namespace {

std::vector<Joint> joints_of_matrix(const Eigen::Affine3d& matrix) {
  constexpr double kShearOfRounding = 1e-5;
  Joint outer{.translation = matrix.translation()};
  outer.scale = matrix.linear().colwise().norm();
  if (matrix.linear().determinant() < 0) outer.scale.x() *= -1;
  const Mat3 axes = matrix.linear() * outer.scale.cwiseInverse().asDiagonal();
  if (axes.allFinite() && axes.isUnitary(kShearOfRounding)) {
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

/// Takes `prefix` and a number from the start of a JSON pointer. -1 if it starts otherwise.
int take_number(std::string_view& pointer, std::string_view prefix) {
  if (!pointer.starts_with(prefix)) return -1;
  int number = -1;
  const char* end = pointer.data() + pointer.size();
  pointer = {std::from_chars(pointer.data() + prefix.size(), end, number).ptr, end};
  return number;
}

bool changes_property(const NodeChange& change, Channel::Target property) {
  const bool turns = !change.keys.turn.vec().isZero(0);
  if (property == Channel::Target::kRotation) return turns;
  if (property == Channel::Target::kScale) return change.growth != 1;
  return property == Channel::Target::kTranslation &&
         (turns || change.keys.scale != 1 || !change.keys.shift.isZero(0));
}

void change_node(Document& document, int index, const NodeChange& change) {
  Joint joint = joints_of_node(document, index).front();
  Json& node = document.item("nodes", index);
  const Vec3 translation = change.keys.translation(joint.translation);
  if (count_in(node, "matrix") > 0) {
    const auto numbers = vector_in(node, "matrix", Eigen::Vector<double, 16>());
    Eigen::Affine3d matrix{Eigen::Matrix4d(numbers.data())};
    matrix.linear() = change.growth * change.keys.turn.toRotationMatrix() * matrix.linear();
    matrix.translation() = translation;
    node["matrix"] = as_list(std::span(matrix.data(), 16));
    return;
  }
  joint.translation = translation;
  joint.rotation = change.keys.rotation(joint.rotation);
  joint.scale *= change.growth;
  set_transform(node, joint);
}

/// Returns a new accessor.
int changed_keys(Document& document, const Json& sampler, Channel::Target property,
                 const NodeChange& change) {
  std::vector<Channel> one = {{.target = property}};
  Channel& channel = one.front();
  if (text_in(sampler, "interpolation") == "CUBICSPLINE")
    channel.interpolation = Channel::Interpolation::kCubic;
  Eigen::MatrixXf values =
      read_floats(document, index_in(sampler, "output"), "key values", channel.width());
  if (property == Channel::Target::kScale) values *= static_cast<float>(change.growth);
  channel.values.assign(values.data(), values.data() + values.size());
  change_keys(one, {change.keys});
  std::ranges::copy(channel.values, values.data());
  return add_floats(document, values);
}

void change_roots(Document& document, const NodeChange& change) {
  const std::vector<int> parents = parents_of(document);
  std::map<int, NodeChange> changes;
  for (int node = 0; node < std::ssize(parents); ++node) {
    if (parents[node] < 0) changes[node] = change;
  }
  change_nodes(document, changes);
}

}  // namespace

std::vector<int> parents_of(const Document& document) {
  std::vector<int> parents(count_in(document.json, "nodes"), -1);
  for (int node = 0; node < std::ssize(parents); ++node) {
    for (const Json& listed : list_in(document.item("nodes", node), "children")) {
      const int child = as_index(listed);
      std::ignore = document.item("nodes", child);
      if (parents[child] >= 0 && parents[child] != node)
        throw Damage(fmt::format("node {} has two parents, or is in a cycle", child));
      parents[child] = node;
    }
  }
  return parents;
}

std::vector<Joint> joints_of_node(const Document& document, int node) {
  std::array<double, 16> numbers{};
  const auto read = [&](const char* key, std::size_t size) {
    const Json::array_t& list = list_in(document.item("nodes", node), key);
    if (list.empty()) return false;
    const auto is_moderate = [](const Json& number) {
      return number.is_number() && std::abs(number.get<double>()) < 1e15;
    };
    if (list.size() != size || !std::ranges::all_of(list, is_moderate))
      throw Damage(fmt::format("the {} of node {} is not {} finite numbers", key, node, size));
    for (std::size_t k = 0; k < size; ++k) numbers[k] = list[k].get<double>();
    return true;
  };
  if (read("matrix", 16)) return joints_of_matrix(Eigen::Affine3d(Eigen::Matrix4d(numbers.data())));
  Joint joint;
  if (read("translation", 3)) joint.translation = Vec3(numbers.data());
  if (read("scale", 3)) joint.scale = Vec3(numbers.data());
  if (read("rotation", 4)) {
    const Eigen::Quaterniond rotation(numbers.data());
    if (rotation.squaredNorm() > 0) joint.rotation = rotation.normalized();
  }
  return {joint};
}

Eigen::Affine3d local_matrix(const Joint& joint) {
  return Eigen::Translation3d(joint.translation) * joint.rotation * Eigen::Scaling(joint.scale);
}

void set_transform(Json& node, const Joint& joint) {
  for (const char* key : {"matrix", "translation", "rotation", "scale"}) node.erase(key);
  const Eigen::Vector4d rotation = joint.rotation.normalized().coeffs();
  if (!joint.translation.isZero(0)) node["translation"] = as_list(joint.translation);
  if (!rotation.head<3>().isZero(0)) node["rotation"] = as_list(rotation);
  if (joint.scale != Vec3::Ones()) node["scale"] = as_list(joint.scale);
}

std::optional<AnimationTarget> target_of(const Json& channel) {
  static const std::map<std::string_view, Channel::Target> kProperties = {
      {"translation", Channel::Target::kTranslation},
      {"rotation", Channel::Target::kRotation},
      {"scale", Channel::Target::kScale},
      {"weights", Channel::Target::kMorph}};
  const Json& stated = member(channel, "target");
  AnimationTarget target{.node = index_in(stated, "node")};
  std::string_view path = text_in(stated, "path");
  if (path == "pointer") {
    path = as_text(member(stated, "extensions", kPointer, "pointer"));
    target.node = take_number(path, "/nodes/");
    target.mesh = take_number(path, "/meshes/");
    if (!path.starts_with('/')) return std::nullopt;
    path.remove_prefix(1);
    target.morph = take_number(path, "weights/");
    if (target.morph >= 0 && path.empty()) path = "weights";
  }
  const auto property = kProperties.find(path);
  if (property == kProperties.end()) return std::nullopt;
  target.property = property->second;
  if (target.node < 0 && (target.mesh < 0 || path != "weights")) return std::nullopt;
  return target;
}

const Json& sampler_of(const Json& animation, const Json& channel) {
  const Json::array_t& samplers = list_in(animation, "samplers");
  const int index = index_in(channel, "sampler");
  if (index >= 0 && index < std::ssize(samplers)) return samplers[index];
  throw Damage(fmt::format("a clip refers to sampler {}, but has {}", index, samplers.size()));
}

void change_nodes(Document& document, const std::map<int, NodeChange>& changes) {
  for (const auto& [node, change] : changes) change_node(document, node, change);
  std::map<std::tuple<AnimationTarget, int, std::string>, int> outputs;  // Clips may share keys.
  for (Json& animation : items_in(document.json, "animations")) {
    std::map<int, int> users;
    for (const Json& channel : list_in(animation, "channels"))
      ++users[index_in(channel, "sampler")];
    for (Json& channel : items_in(animation, "channels")) {
      const std::optional<AnimationTarget> target = target_of(channel);
      if (!target) continue;
      const auto change = changes.find(target->node);
      if (change == changes.end() || !changes_property(change->second, target->property)) continue;
      Json sampler = sampler_of(animation, channel);
      const auto [output, is_new] = outputs.try_emplace(
          {*target, index_in(sampler, "output"), std::string(text_in(sampler, "interpolation"))});
      if (is_new)
        output->second = changed_keys(document, sampler, target->property, change->second);
      sampler["output"] = output->second;
      if (const int index = index_in(channel, "sampler"); --users[index] == 0) {
        items_in(animation, "samplers")[index] = std::move(sampler);
      } else {
        channel["sampler"] = append_to(animation, "samplers", std::move(sampler));
      }
    }
  }
}

NodeChange change_of_root(const SpaceChange& change) {
  const double sign = change.turn.determinant() < 0 ? -1 : 1;
  return {{Eigen::Quaterniond(Mat3(sign * change.turn)), sign * change.scale, change.offset},
          sign * change.scale};
}

void change_space(Document& document, const SpaceChange& change) {
  // A change of unit and its inverse need not multiply to exactly 1.
  if (change.turn.isIdentity(1e-12) && std::abs(change.scale - 1) < 1e-12 &&
      change.offset.isZero(0))
    return;
  change_roots(document, change_of_root(change));
}

void set_vrm_facing(Document& document, Facing facing) {
  if (!has_extension(document.json, "VRM") || has_extension(document.json, "VRMC_vrm")) return;
  Json& asset = document.json["asset"];
  const bool turns = facing == Facing::kAsGltf;
  if (flag_in(member(asset, "extras"), kVrmMark) == turns) return;
  change_roots(document, {{Eigen::Quaterniond(0, 0, turns ? 1 : -1, 0)}});
  Json& extras = asset["extras"];
  if (!extras.is_null() && !extras.is_object()) extras = Json::object({{"value", extras}});
  extras[kVrmMark] = true;
  if (!turns) extras.erase(kVrmMark);
  if (extras.empty()) asset.erase("extras");
}

}  // namespace sinew::formats::gltf
