#include "core/creature/skinning.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/creature/placement.h"
#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"

namespace sinew {
namespace {

constexpr int kSkinningBlock = 2048;

/// `rest` at `positions`, with its normals turned by `motion_of(point)`, so hard edges stay hard.
template <class MotionOf>
Geometry with_turned_normals(Geometry rest, const Positions& positions, const MotionOf& motion_of) {
  rest.set_positions(positions);
  const auto normal = std::ranges::find(rest.attributes, "normal", &Attribute::name);
  if (normal == rest.attributes.end() || normal->width != 3) return rest;
  auto* values = std::get_if<std::vector<float>>(&normal->values);
  if (values == nullptr || normal->domain == Domain::kConstant) return rest;
  Eigen::Map<Points> normals(values->data(), 3, rest.count(normal->domain));
  parallel_for(rest.count(normal->domain), kSkinningBlock, [&](int i) {
    const int point = normal->domain == Domain::kPoint    ? i
                      : normal->domain == Domain::kCorner ? rest.corners[i]
                                                          : rest.element(i).front();
    const Vec3 turned =
        cofactors(motion_of(point).template topLeftCorner<3, 3>()) * normals.col(i).cast<double>();
    if (turned.squaredNorm() > 0) normals.col(i) = turned.normalized().cast<float>();
  });
  return rest;
}

/// The joint that carries each point, or -1 if no face uses it.
std::vector<int> carrying_joints(const Character& character, const Geometry& rest) {
  const Attribute* names = nullptr;
  // Exporters often put everything in one object, and name the parts as its groups.
  const auto is_joint = [&](const std::string& name) {
    return std::ranges::count(character.joints, name, &Joint::name) > 0;
  };
  for (const char* attribute : {"object", "group"}) {
    const Attribute* found = rest.find_attribute(attribute);
    if (found == nullptr || found->labels.empty() || found->width != 1) continue;
    if (names == nullptr || (std::ranges::none_of(names->labels, is_joint) &&
                             std::ranges::any_of(found->labels, is_joint))) {
      names = found;
    }
  }
  if (names == nullptr) {
    throw InputError(fmt::format(
        "{}: it has no objects or groups. Name each part after the joint of {} that carries it.",
        rest.source, character.source));
  }
  const auto& labels = std::get<std::vector<std::int32_t>>(names->values);
  std::vector<int> joint_of_label(names->labels.size(), -1);
  std::vector<int> joints(rest.point_count(), -1);
  for (int face = 0; face < rest.element_count(); ++face) {
    for (int corner = rest.offsets[face]; corner < rest.offsets[face + 1]; ++corner) {
      const int label = labels[rest.value_index(names->domain, face, corner)];
      int& joint = joint_of_label[label];
      if (joint < 0) joint = character.joint_index(names->labels[label]);
      joints[rest.corners[corner]] = joint;
    }
  }
  return joints;
}

JointMotions motions_with(const Character& character, double seconds,
                          const std::vector<int>& wanted, Scales which) {
  const auto& joints = character.joints;
  std::vector<char> needed(joints.size(), wanted.empty() ? 1 : 0);
  for (int joint : wanted) {
    if (joint >= std::ssize(joints)) {
      throw InputError(fmt::format("{}: there is no joint {}. It has {}.", character.source, joint,
                                   joints.size()));
    }
    for (; joint >= 0 && needed[joint] == 0; joint = joints[joint].parent) needed[joint] = 1;
  }
  JointMotions motions = joint_places(character, seconds, needed, which);
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    if (needed[joint] != 0) motions[joint] = motions[joint] * joints[joint].bind.inverse();
  }
  return motions;
}

}  // namespace

JointMotions joint_motions(const Character& character, double seconds,
                           const std::vector<int>& wanted) {
  return motions_with(character, seconds, wanted, Scales::kAsKeyed);
}

JointMotions unshrunk_motions(const Character& character, double seconds,
                              const std::vector<int>& wanted) {
  return motions_with(character, seconds, wanted, Scales::kUnshrunk);
}

Positions skinned_positions(const Character& character, const JointMotions& motions,
                            double seconds) {
  Positions positions = morphed_positions(character, seconds);
  parallel_for(character.mesh.point_count(), kSkinningBlock, [&](int point) {
    const Eigen::Vector4d rest(positions(0, point), positions(1, point), positions(2, point), 1);
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();  // The last number gathers the weights.
    for (int row = 0; row < character.weights.rows(); ++row) {
      const double weight = character.weights(row, point);
      if (weight != 0) sum += weight * (motions[character.influences(row, point)].matrix() * rest);
    }
    if (sum.w() > 0) positions.col(point) = sum.head<3>() / sum.w();
  });
  return positions;
}

Geometry skinned_mesh(const Character& character, double seconds) {
  if (character.mesh.point_count() == 0) {
    throw InputError(fmt::format("{}: it is a skeleton with no skin. Export the mesh with it.",
                                 character.source));
  }
  const JointMotions motions = joint_motions(character, seconds);
  return with_turned_normals(character.mesh, skinned_positions(character, motions, seconds),
                             [&](int point) { return blended_motion(character, motions, point); });
}

Geometry carried_by_joints(const Character& character, const Geometry& rest, double seconds) {
  const std::vector<int> joints = carrying_joints(character, rest);
  const JointMotions motions = joint_motions(character, seconds);
  const Eigen::Affine3d still = Eigen::Affine3d::Identity();
  const auto motion_of = [&](int point) -> const Eigen::Affine3d& {
    return joints[point] < 0 ? still : motions[joints[point]];
  };
  Positions positions(3, rest.point_count());
  parallel_for(rest.point_count(), kSkinningBlock,
               [&](int point) { positions.col(point) = motion_of(point) * rest.position(point); });
  return with_turned_normals(rest, positions, [&](int point) { return motion_of(point).matrix(); });
}

Geometry skeleton_lines(const Character& character, double seconds) {
  const auto count = static_cast<int>(character.joints.size());
  const JointMotions places =
      joint_places(character, seconds, std::vector<char>(count, 1), Scales::kAsKeyed);
  Geometry lines{.source = character.source, .kind = Kind::kCurves, .axes = character.mesh.axes};
  Positions positions(3, count);
  Eigen::MatrixXd axes(9, count);
  std::vector<std::int32_t> numbers(count);
  std::vector<std::string> names(count);
  for (int index = 0; index < count; ++index) {
    const Joint& joint = character.joints[index];
    positions.col(index) = places[index].translation();
    Mat3::Map(axes.col(index).data()) = places[index].linear();
    numbers[index] = index;
    names[index] = joint.name;
    if (joint.parent >= 0) lines.add_element(std::array{joint.parent, index});
  }
  lines.set_positions(positions);
  lines.attributes = {{"name", Domain::kPoint, 1, std::move(numbers), std::move(names)},
                      point_attribute("axes", axes)};
  return lines;
}

}  // namespace sinew
