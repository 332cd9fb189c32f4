#pragma once

#include <vector>

#include "core/base/similarity.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

/// An orthographic view of a surface. Lengths are in cells: X runs along the columns, Y up the rows
/// and Z towards the viewer.
struct DepthMap {
  Similarity frame;  ///< From cells to the scene.
  Eigen::ArrayXXd z;

  /// In the scene. The depth is interpolated along the nearest column.
  [[nodiscard]] Vec3 place(double row, double column) const;
};

/// The Z of the first surface between `front` and `back`, or else `back`.
[[nodiscard]] double depth_at(const RayCaster& rays, const Similarity& frame, double x, double y,
                              double front, double back);

[[nodiscard]] DepthMap depth_map(const RayCaster& rays, const Similarity& frame, int rows,
                                 int columns, double front, double back);

/// The greatest value within so many rows and columns of each cell.
[[nodiscard]] Eigen::ArrayXXd dilated(const Eigen::ArrayXXd& values, int rows, int columns);

/// Morphological closing: fills the hollows that are narrower than twice the reach.
[[nodiscard]] Eigen::ArrayXXd closed(const Eigen::ArrayXXd& values, int rows, int columns);

/// The paths across a map that gather the most score, found by dynamic programming. Each starts in
/// one column, and moves by at most a row in each step.
class CreasePaths {
 public:
  /// `step` is 1 or -1, and a change of row costs `turn_cost`.
  CreasePaths(const Eigen::ArrayXXd& scores, int column, int step, int length, double turn_cost);

  /// The mean score of the best path from each row.
  [[nodiscard]] const Eigen::ArrayXd& strengths() const { return strengths_; }
  /// That path's row in each of its columns.
  [[nodiscard]] std::vector<int> from(int row) const;

 private:
  Eigen::ArrayXd strengths_;
  Eigen::ArrayXXi next_rows_;
};

}  // namespace sinew
