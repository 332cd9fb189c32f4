#pragma once

#include <set>

#include "client/usd/skin.h"
#include "core/geometry/character.h"

namespace sinew::usd {

/// Gives a character the joints and the keys of a stage's skeletons and moving prims.
class JointReader {
 public:
  /// `zero_time` is the time code of the clip's time 0. The joints of `skeletons` have first claim
  /// to their names.
  JointReader(Character& character, double zero_time, double rate,
              const std::vector<PlacedSkeleton>& skeletons);

  struct Rig {
    Indices joints;  ///< The character's number for each joint of the skeleton.
    Eigen::Affine3d bind_space = Eigen::Affine3d::Identity();  ///< To the stage's.
  };

  /// Each skeleton is added once.
  const Rig& add_skeleton(const PlacedSkeleton& skeleton);
  /// A joint that moves as the prim does. Each prim is added once.
  int add_carrier(const UsdPrim& prim);
  /// `keys` has a column for each time. It adds nothing if every key is `rest`, and one key if all
  /// are alike.
  void add_channel(Channel::Target target, std::size_t index, const std::set<double>& times,
                   const Eigen::MatrixXd& keys, const Eigen::VectorXd& rest);

 private:
  int add_joint(const std::string& name, int parent, const Pose& rest, const Eigen::Affine3d& bind,
                const std::set<double>& times, const std::vector<Pose>& poses);
  int add_mapped_joint(const std::string& name, int parent, const Eigen::Affine3d& bind,
                       const std::set<double>& times, const std::vector<Eigen::Affine3d>& maps);
  [[nodiscard]] std::string name_for_helper(const std::string& name);

  Character& character_;
  double zero_time_;
  double rate_;
  std::map<SdfPath, Rig> rigs_;
  std::map<SdfPath, int> carriers_;
  std::set<std::string> joint_names_;
  std::set<std::string> all_names_;
};

}  // namespace sinew::usd
