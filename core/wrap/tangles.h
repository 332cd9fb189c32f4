#pragma once

#include <optional>
#include <set>
#include <stop_token>
#include <vector>

#include "core/wrap/neighbourhoods.h"

namespace sinew {

/// A mesh before a wrap, and the linear map that aligned or posed it at each vertex.
struct RestShape {
  TriangleMesh mesh;
  std::vector<Mat3> maps;

  /// The sides of a triangle that leave its first corner, after those maps alone.
  [[nodiscard]] Eigen::Matrix<double, 3, 2> sides(int triangle) const;
  [[nodiscard]] Vec3 vector_area(int triangle) const {
    const Eigen::Matrix<double, 3, 2> own = sides(triangle);
    return own.col(0).cross(own.col(1)) / 2;
  }
};

/// Finds and opens the folds and self-crossings that a wrap has made. A crossing is not the wrap's
/// if the source had one there, or if the target has, as where a hand sinks into a hip.
class Tangles {
 public:
  /// It refers to `rest`.
  Tangles(const RestShape& rest, const TriangleMesh& target);

  /// The pairs of triangles.
  [[nodiscard]] std::vector<std::pair<int, int>> new_crossings(const Positions& wrapped) const;

  /// Gives the vertices around each tangle their rest shape back, little by little, until it opens
  /// or proves too large. Those that are `held` do not move. Returns the share of triangles that
  /// were folded.
  double untangle(Positions& wrapped, const std::vector<bool>& held,
                  const std::stop_token& stop) const;

 private:
  const RestShape& rest_;
  std::vector<int> piece_of_;
  std::set<std::pair<int, int>> crossed_pieces_;
  std::vector<bool> was_crossed_;  // Of each vertex, by its own piece.
  Positions target_crossings_;
  Eigen::VectorXd target_edges_;  // The longest edge of the triangles at each of those.
  std::optional<NearbySites> target_sites_;
};

}  // namespace sinew
