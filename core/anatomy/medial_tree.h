#pragma once

#include <vector>

#include "core/anatomy/anatomy.h"
#include "core/anatomy/solid.h"

namespace sinew {

/// A solid as inscribed balls that cover it, joined along its thickest paths. It stands in for a
/// skeleton. The first ball is the largest, and is the root.
class MedialTree {
 public:
  struct Node : Ball {
    int parent = -1;    ///< An earlier node.
    double width = 0;   ///< The least depth on the way to the parent. Zero across a gap.
    double volume = 0;  ///< Of the voxels that are its own.
  };

  /// The solid must have a voxel.
  explicit MedialTree(const Solid& solid);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Node& operator[](int node) const { return nodes_[node]; }
  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] double volume() const { return volume_; }
  [[nodiscard]] const Vec3& centroid() const { return centroid_; }

  /// The RMS distance of the solid from its centroid.
  [[nodiscard]] double spread() const { return spread_; }
  /// Of the balls.
  [[nodiscard]] const Eigen::AlignedBox3d& box() const { return box_; }

  /// The nodes from one to the other, with both.
  [[nodiscard]] std::vector<int> path(int from, int to) const;
  /// The least depth between two nodes of which one is the other's parent.
  [[nodiscard]] double width_between(int a, int b) const { return nodes_[std::max(a, b)].width; }

  /// One of the trees that are left when a ball is cut out.
  struct Branch {
    double volume = 0;
    Vec3 centroid = Vec3::Zero();
    int thickest = -1;
    int farthest = -1;         ///< From the ball.
    double bottom = HUGE_VAL;  ///< The least Y of its balls.
  };
  /// Largest first.
  [[nodiscard]] std::vector<Branch> branches_around(const Ball& cut) const;

 private:
  std::vector<Node> nodes_;
  double volume_ = 0;
  double spread_ = 0;
  Eigen::AlignedBox3d box_;
  Vec3 centroid_ = Vec3::Zero();
};

}  // namespace sinew
