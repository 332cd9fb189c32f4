#pragma once

#include <span>
#include <vector>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// What some triangles enclose, as voxels with their distance to the outside. A voxel is enclosed
/// if triangles hide it from nearly all directions, so holes, winding and overlaps do not matter.
class Solid {
 public:
  static constexpr int kMostVoxelsAcross = 250;

  /// Only what is within `box` counts. The voxels grow past `voxel` if there would be too many
  /// across it. A voxel that is seen from over `most_views` of 26 directions is outside.
  Solid(const TriangleMesh& mesh, std::span<const int> triangles, const Eigen::AlignedBox3d& box,
        double voxel, int most_views);

  [[nodiscard]] double voxel() const { return voxel_; }
  /// The voxels inside, in order. None is at the grid's wall.
  [[nodiscard]] const std::vector<int>& cells() const { return cells_; }
  [[nodiscard]] int cell_count() const { return sizes_.prod(); }
  /// From a cell to its neighbour along x, y and z.
  [[nodiscard]] Eigen::Vector3i strides() const { return {1, sizes_.x(), sizes_.x() * sizes_.y()}; }
  [[nodiscard]] const Eigen::Vector3i& sizes() const { return sizes_; }
  [[nodiscard]] Eigen::Vector3i coordinates(int cell) const {
    return {cell % sizes_.x(), cell / sizes_.x() % sizes_.y(), cell / (sizes_.x() * sizes_.y())};
  }
  [[nodiscard]] Vec3 centre(int cell) const {
    return corner_ + voxel_ * (coordinates(cell).cast<double>() + Vec3::Constant(0.5));
  }
  /// -1 outside the grid.
  [[nodiscard]] int cell_at(const Vec3& position) const;

  /// The radius of the inscribed ball there. Zero outside.
  [[nodiscard]] double depth(int cell) const { return cell < 0 ? 0 : voxel_ * depths_[cell]; }
  [[nodiscard]] double depth_at(const Vec3& position) const { return depth(cell_at(position)); }

 private:
  void transform_distances();

  double voxel_;
  Vec3 corner_;
  Eigen::Vector3i sizes_;
  std::vector<int> cells_;
  std::vector<float> depths_;  // In voxels.
};

}  // namespace sinew
