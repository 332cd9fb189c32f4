#pragma once

#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

/// Which places in a mass of hair hang from which: a directed acyclic graph that leads away from
/// the roots. The places alone are enough to find it, so cards have one too.
struct HairFlow {
  struct Parent {
    int node;
    double weight;  ///< Those of one node sum to 1.
  };

  /// `places` are about evenly spaced, with Y up. At least one must be held. `known` is empty, or
  /// has the direction of the hair at each, as long as it is sure.
  HairFlow(const Positions& places, const std::vector<bool>& is_held, const Positions& known);

  /// The weighted mean of the columns of a node's parents.
  template <class Values>
  [[nodiscard]] auto inherited(const Values& values, int node) const {
    using Column = Eigen::Matrix<double, Values::RowsAtCompileTime, 1>;
    Column sum = Column::Zero();
    for (const Parent& parent : parents[node]) sum += parent.weight * values.col(parent.node);
    return sum;
  }

  /// The nodes that are not held, each after its parents.
  std::vector<int> order;
  std::vector<std::vector<Parent>> parents;
  /// The unit direction of the hair at each node, smoothed over its neighbours.
  Positions directions;
};

}  // namespace sinew
