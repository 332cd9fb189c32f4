#include "client/usd/joints.h"

#include <Eigen/Eigenvalues>

#include <array>

#include "client/usd/messages.h"

namespace sinew::usd {
namespace {

bool is_sheared(const Eigen::Affine3d& map) {
  const Mat3 axes = map.linear();
  for (int k = 0; k < 3; ++k) {
    const Vec3 one = axes.col(k);
    const Vec3 next = axes.col((k + 1) % 3);
    if (std::abs(one.dot(next)) > 1e-5 * one.norm() * next.norm()) return true;
  }
  return false;
}

/// The directions that a map keeps at right angles, in the order and sense nearest to `earlier`,
/// so that keys do not jump.
Mat3 principal_axes(const Mat3& map, const Mat3& earlier) {
  const Mat3 found = Eigen::SelfAdjointEigenSolver<Mat3>(map.transpose() * map).eigenvectors();
  const Mat3 likeness = earlier.transpose() * found;
  const auto score = [&](const std::array<int, 3>& order) {
    return std::abs(likeness(0, order[0])) + std::abs(likeness(1, order[1])) +
           std::abs(likeness(2, order[2]));
  };
  std::array best = {0, 1, 2};
  for (std::array order = best; std::ranges::next_permutation(order).found;) {
    if (score(order) > score(best)) best = order;
  }
  Mat3 axes;
  for (int k = 0; k < 2; ++k)
    axes.col(k) = std::copysign(1.0, likeness(k, best[k])) * found.col(best[k]);
  axes.col(2) = Vec3(axes.col(0)).cross(Vec3(axes.col(1)));
  return axes;
}

std::vector<std::string> names_of_joints(const PlacedSkeleton& skeleton) {
  const VtTokenArray paths = skeleton.GetJointOrder();
  const auto given = value_of<VtTokenArray>(skeleton.GetSkeleton().GetJointNamesAttr());
  std::vector<std::string> names(paths.size());
  for (std::size_t j = 0; j < paths.size(); ++j) {
    const std::string& path = paths[j];
    names[j] =
        given.size() == paths.size() ? given[j].GetString() : path.substr(path.rfind('/') + 1);
  }
  return names;
}

/// For each joint, its pose at each time, or none if the animation leaves it at rest. They are
/// taken as keyed, since a matrix does not tell which scale is negative, or a turn at scale zero.
std::vector<std::vector<Pose>> keyed_poses(const PlacedSkeleton& skeleton,
                                           const std::set<double>& times) {
  const VtTokenArray joints = skeleton.GetJointOrder();
  std::vector<std::vector<Pose>> poses(joints.size());
  const UsdSkelAnimQuery& animation = skeleton.GetAnimQuery();
  if (!animation) return poses;
  const VtTokenArray keyed = animation.GetJointOrder();
  std::map<TfToken, std::size_t> places;
  for (std::size_t k = 0; k < keyed.size(); ++k) places[keyed[k]] = k;
  for (const double time : times) {
    VtVec3fArray moves;
    VtQuatfArray turns;
    VtVec3hArray scales;
    if (!animation.ComputeJointLocalTransformComponents(&moves, &turns, &scales, time) ||
        moves.size() != keyed.size() || turns.size() != keyed.size() ||
        scales.size() != keyed.size())
      return std::vector<std::vector<Pose>>(joints.size());
    for (std::size_t j = 0; j < joints.size(); ++j) {
      const auto place = places.find(joints[j]);
      if (place == places.end()) continue;
      const std::size_t k = place->second;
      poses[j].push_back({to_vector(moves.cdata()[k]), to_rotation(turns.cdata()[k]).normalized(),
                          to_vector(scales.cdata()[k])});
    }
  }
  return poses;
}

}  // namespace

JointReader::JointReader(Character& character, double zero_time, double rate,
                         const std::vector<PlacedSkeleton>& skeletons)
    : character_(character), zero_time_(zero_time), rate_(rate) {
  for (const PlacedSkeleton& skeleton : skeletons) {
    for (const std::string& name : names_of_joints(skeleton)) all_names_.insert(name);
  }
}

void JointReader::add_channel(Channel::Target target, std::size_t index,
                              const std::set<double>& times, const Eigen::MatrixXd& keys,
                              const Eigen::VectorXd& rest) {
  const auto all_are = [&](const Eigen::VectorXd& value) {
    return (keys.colwise() - value).norm() <= 1e-7 * value.norm();
  };
  if (all_are(rest)) return;
  Channel channel{.target = target, .index = static_cast<int>(index)};
  channel.times.reserve(times.size());
  for (const double time : times)
    channel.times.push_back(static_cast<float>((time - zero_time_) / rate_));
  if (all_are(keys.col(0))) channel.times = {0};
  channel.values.assign(keys.data(), keys.data() + channel.times.size() * keys.rows());
  character_.channels.push_back(std::move(channel));
}

std::string JointReader::name_for_helper(const std::string& name) {
  return unique_name(name, all_names_);
}

int JointReader::add_joint(const std::string& name, int parent, const Pose& rest,
                           const Eigen::Affine3d& bind, const std::set<double>& times,
                           const std::vector<Pose>& poses) {
  const std::size_t index = character_.joints.size();
  character_.joints.push_back({joint_names_.insert(name).second ? name : name_for_helper(name),
                               parent, rest.translation, rest.rotation, rest.scale, bind});
  Eigen::MatrixXd keys(10, poses.size());
  for (int i = 0; i < keys.cols(); ++i)
    keys.col(i) << poses[i].translation, poses[i].rotation.coeffs(), poses[i].scale;
  add_channel(Channel::Target::kTranslation, index, times, keys.topRows(3), rest.translation);
  add_channel(Channel::Target::kRotation, index, times, keys.middleRows(3, 4),
              rest.rotation.coeffs());
  add_channel(Channel::Target::kScale, index, times, keys.bottomRows(3), rest.scale);
  return static_cast<int>(index);
}

// A joint cannot be sheared, but a turned joint under an unevenly scaled one is. So a sheared map
// takes two joints, by its singular value decomposition.
int JointReader::add_mapped_joint(const std::string& name, int parent, const Eigen::Affine3d& bind,
                                  const std::set<double>& times,
                                  const std::vector<Eigen::Affine3d>& maps) {
  const auto at_rest = std::distance(times.begin(), times.find(zero_time_));
  std::vector<Pose> poses(maps.size());
  if (std::ranges::none_of(maps, is_sheared)) {
    std::ranges::transform(maps, poses.begin(), to_pose);
    return add_joint(name, parent, poses[at_rest], bind, times, poses);
  }
  std::vector<Pose> turns(maps.size());
  Mat3 axes = Mat3::Identity();
  for (std::size_t k = 0; k < maps.size(); ++k) {
    axes = principal_axes(maps[k].linear(), axes);
    poses[k] = to_pose(maps[k] * Eigen::Affine3d(axes));
    turns[k] = {Vec3::Zero(), Eigen::Quaterniond(axes).conjugate(), Vec3::Ones()};
  }
  const int stretch = add_joint(name_for_helper(name + "_shear"), parent, poses[at_rest],
                                bind * turns[at_rest].rotation.conjugate(), times, poses);
  return add_joint(name, stretch, turns[at_rest], bind, times, turns);
}

int JointReader::add_carrier(const UsdPrim& prim) {
  const auto [entry, is_new] = carriers_.try_emplace(prim.GetPath());
  if (!is_new) return entry->second;
  std::set<double> times{zero_time_};
  add_transform_times(prim, times);
  add_whole_frames(times);
  std::vector<Eigen::Affine3d> places;
  places.reserve(times.size());
  for (const double time : times) places.push_back(world_transform(prim, time));
  // A prop that grows from nothing has no place to be bound in but its own.
  Eigen::Affine3d bind = world_transform(prim, zero_time_);
  if (!is_invertible(bind)) bind.linear().setIdentity();
  return entry->second =
             add_mapped_joint(name_for_helper(original_name(prim)), -1, bind, times, places);
}

const JointReader::Rig& JointReader::add_skeleton(const PlacedSkeleton& skeleton) {
  const auto [entry, is_new] = rigs_.try_emplace(skeleton.prim.GetPath());
  Rig& rig = entry->second;
  const std::vector<std::string> names = names_of_joints(skeleton);
  if (!is_new || names.empty()) return rig;
  VtMatrix4dArray binds;
  VtMatrix4dArray rests;
  if (!skeleton.ComputeJointLocalTransforms(&rests, zero_time_, skeleton.HasRestPose()) ||
      rests.size() != names.size())
    refuse(skeleton.prim, "needs a rest transform for each joint");
  if (!skeleton.GetJointWorldBindTransforms(&binds))
    refuse(skeleton.prim, "needs a bind transform for each joint");
  const Eigen::Affine3d place = world_transform(skeleton.prim, zero_time_);
  // Many exporters bind in the skeleton's space, and not in the stage's.
  if (to_affine(binds[0]).isApprox(to_affine(rests[0]), 1e-4) && is_invertible(place))
    rig.bind_space = place;

  std::set<double> times{zero_time_};
  add_transform_times(skeleton.prim, times);
  const bool is_carried = times.size() > 1 || place.matrix() != Eigen::Matrix4d::Identity();
  const int carrier = is_carried ? add_carrier(skeleton.prim) : -1;
  add_skeleton_times(skeleton, times);
  const std::vector<std::vector<Pose>> poses = keyed_poses(skeleton, times);
  rig.joints.reserve(names.size());
  for (std::size_t j = 0; j < names.size(); ++j) {
    const int above = skeleton.GetTopology().GetParent(j);
    const int parent = above < 0 ? carrier : rig.joints[above];
    const Eigen::Affine3d rest = to_affine(rests[j]);
    const Eigen::Affine3d bind = rig.bind_space * to_affine(binds[j]);
    rig.joints.push_back(poses[j].empty()
                             ? add_mapped_joint(names[j], parent, bind, {zero_time_}, {rest})
                             : add_joint(names[j], parent, to_pose(rest), bind, times, poses[j]));
  }
  return rig;
}

}  // namespace sinew::usd
