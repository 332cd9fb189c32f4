#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/formats/fbx/nodes.h"
#include "client/formats/names.h"

namespace sinew::formats::fbx {

/// The joints that stand for a file's nodes, and their bind pose.
class Skeleton {
 public:
  /// What moves a joint. A node that undoes an uneven scale is two joints, each with a part of it.
  struct Driver {
    enum class Part { kWhole, kOuter, kInner };

    int node = -1;  ///< Or -1 for a joint that never moves in its parent.
    Part part = Part::kWhole;

    [[nodiscard]] Joint joint_in(const LocalPose& pose) const;
  };

  /// Keeps references to all. `saved` gives each joint's place when no clip plays.
  Skeleton(Document& document, const std::vector<Node>& nodes, const Motion& saved);

  /// -1 if the object is no node of the scene.
  [[nodiscard]] int node_of(const Object* model) const;
  /// Added with its ancestors, if it is new. Under a `carrier` joint, they are copies.
  int joint_of(int node, int carrier = -1);
  /// A carrier that moves as `node` does from `place`, which must not shear.
  int add_carrier(int node, const Eigen::Affine3d& place);

  [[nodiscard]] std::optional<Eigen::Affine3d> bind_of(int joint) const;
  /// A joint has one bind matrix, so if it has another already, a child in its place takes this.
  /// `size` is that of the mesh that it carries.
  int bind(int joint, const Eigen::Affine3d& place, double size);
  /// From the file's own list of them, for a skeleton that no skin binds.
  void bind_by_poses();
  /// Props and end markers stay with their parents, wherever the bind pose has put those.
  void bind_the_rest();

  [[nodiscard]] const std::vector<Joint>& joints() const { return joints_; }
  [[nodiscard]] const std::vector<Driver>& drivers() const { return drivers_; }

 private:
  int add(Joint joint, std::string name, int parent, const Driver& driver);

  Document& document_;
  const std::vector<Node>& nodes_;
  const Motion& saved_;
  std::map<const Object*, int> node_of_model_;
  std::map<std::pair<int, int>, int> joint_of_node_;  // By node and carrier.
  std::vector<std::string> node_names_;
  UniqueNames names_;
  std::vector<Joint> joints_;
  std::vector<Driver> drivers_;
  std::vector<bool> is_bound_;
};

}  // namespace sinew::formats::fbx
