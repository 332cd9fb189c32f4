#pragma once

#include <vector>

#include "core/base/similarity.h"
#include "core/solve/sparse_solver.h"
#include "core/wrap/character/body_proxy.h"

namespace sinew {

/// Vertices that are about `spacings` apart along the surface: a Poisson disc sampling.
[[nodiscard]] std::vector<int> spaced_vertices(const BodyProxy& proxy,
                                               const Eigen::VectorXd& spacings);

/// Nodes on a surface, each of which moves its surroundings by a similarity: Sumner, Schmid and
/// Pauly's embedded deformation, solved by the local-global steps of as-rigid-as-possible (ARAP).
/// Nodes are joined along the surface alone, so fingers that touch can part.
class DeformationGraph {
 public:
  struct Node {
    int vertex = 0;
    Vec3 rest;
    Vec3 place;
    Eigen::Quaterniond turn = Eigen::Quaterniond::Identity();
    double scale = 1;
    double usual_scale = 1;  ///< What `scale` is drawn back to.
    std::vector<int> neighbours;

    [[nodiscard]] Vec3 move(const Vec3& point) const {
      return place + scale * (turn * (point - rest));
    }
  };

  /// It refers to `proxy`.
  DeformationGraph(const BodyProxy& proxy, const Eigen::VectorXd& spacings);

  /// Joins each of `members` to those of `partners` that are near it in space, so that they move
  /// as one lump.
  void fuse(const std::vector<int>& members, const std::vector<int>& partners);

  /// How hard each node is pulled to its goal from now on, where an edge has a weight of 1.
  void set_pulls(const Eigen::VectorXd& pulls);
  /// The global step: places the nodes, with their turns and scales as they stand.
  void place(const Positions& goals);
  /// The local step: fits each node's turn and scale to its edges.
  void fit_turns();

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  /// The blend of the nodes' maps at a vertex of the proxy.
  [[nodiscard]] Eigen::Affine3d map_at(int vertex) const;
  /// The node with most say there.
  [[nodiscard]] int node_at(int vertex) const;

  std::vector<Node> nodes;

 private:
  void join(int a, int b);

  std::vector<std::vector<Influence>> influences_;  // Of nodes, on each vertex.
  Eigen::VectorXd pulls_;
  SparseSolver solver_;
};

}  // namespace sinew
