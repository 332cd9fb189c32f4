#include "core/anatomy/solid.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

/// A row of voxels along x.
using Row = std::bitset<256>;

/// The surface passes through the outermost voxels, this far from the centres of those outside.
constexpr float kSurfaceOffset = 0.7F;
/// A triangle with a longer edge is split, so that what lies outside the grid costs nothing.
constexpr double kLongestRasterEdge = 32;

/// A bit for each voxel.
class BitGrid {
 public:
  explicit BitGrid(const Eigen::Vector3i& sizes)
      : sizes_(sizes), rows_(1L * sizes.y() * sizes.z()) {}

  [[nodiscard]] Row& row(int y, int z) { return rows_[1L * z * sizes_.y() + y]; }
  [[nodiscard]] const Row& row(int y, int z) const { return rows_[1L * z * sizes_.y() + y]; }
  [[nodiscard]] const Eigen::Vector3i& sizes() const { return sizes_; }

  /// In voxels. No path through the faces of voxels can cross it without meeting a set bit.
  void rasterise(const Vec3& a, const Vec3& b, const Vec3& c) {
    const Eigen::AlignedBox3d grid(Vec3::Zero(), sizes_.cast<double>());
    if (!Eigen::AlignedBox3d(a).extend(b).extend(c).intersects(grid)) return;
    const double ab = (b - a).norm();
    const double bc = (c - b).norm();
    const double ca = (a - c).norm();
    if (bc > std::min(ab, ca)) return rasterise(b, c, a);
    if (std::max(ab, ca) > kLongestRasterEdge) {
      // A needle is cut across, since halves of its longest edge would multiply without end.
      const Vec3 near_b = (a + b) / 2;
      const Vec3 near_c = (a + c) / 2;
      rasterise(a, near_b, near_c);
      rasterise(near_b, b, c);
      if (bc > 1) rasterise(near_b, c, near_c);
      return;
    }
    const int lines = static_cast<int>(2 * std::max(ab, ca)) + 1;
    for (int line = 0; line <= lines; ++line) {
      const double share = 1.0 * line / lines;
      const int steps = static_cast<int>(2 * share * bc) + 1;
      const Vec3 start = a + share * (b - a);
      const Vec3 step = share / steps * (c - b);
      for (int k = 0; k <= steps; ++k) set(start + k * step);
    }
  }

 private:
  void set(const Vec3& place) {
    if ((place.array() >= 1).all() && (place.array() < sizes_.cast<double>().array() - 1).all())
      row(static_cast<int>(place.y()), static_cast<int>(place.z()))
          .set(static_cast<int>(place.x()));
  }

  Eigen::Vector3i sizes_;
  std::vector<Row> rows_;
};

Row shifted(const Row& row, int by) { return by >= 0 ? row << by : row >> -by; }

/// The voxels that light along `step` does not reach. It goes round the edges of voxels, one axis
/// at a time, so it cannot slip through a surface between two that touch at a corner.
void cast_shadow(const BitGrid& walls, const Eigen::Vector3i& step, BitGrid& shadow) {
  const Eigen::Vector3i& sizes = walls.sizes();
  for (int k = 1; k < sizes.z() - 1; ++k) {
    const int z = step.z() >= 0 ? k : sizes.z() - 1 - k;
    for (int j = 1; j < sizes.y() - 1; ++j) {
      const int y = step.y() >= 0 ? j : sizes.y() - 1 - j;
      Row& row = shadow.row(y, z) = walls.row(y, z);
      if (step.y() == 0 && step.z() == 0) {
        for (int reach = 1; reach < sizes.x(); reach *= 2) row |= shifted(row, reach * step.x());
      } else {
        const int behind = z - step.z();
        row |= walls.row(y, behind) | walls.row(y - step.y(), behind) |
               shifted(shadow.row(y - step.y(), behind), step.x());
      }
    }
  }
}

/// Of each row, the voxels that are seen from over `most_views` directions.
BitGrid exposed_voxels(const BitGrid& walls, int most_views) {
  const Eigen::Vector3i& sizes = walls.sizes();
  // Level k has the voxels that have been seen more than k times.
  std::vector<BitGrid> levels(most_views + 1, BitGrid(sizes));
  BitGrid shadow(sizes);
  for (int direction = 0; direction < 27; ++direction) {
    const Eigen::Vector3i step(direction % 3 - 1, direction / 3 % 3 - 1, direction / 9 - 1);
    if (step.isZero()) continue;
    cast_shadow(walls, step, shadow);
    for (int z = 0; z < sizes.z(); ++z) {
      for (int y = 0; y < sizes.y(); ++y) {
        const Row lit = ~shadow.row(y, z);
        for (int k = most_views; k > 0; --k) levels[k].row(y, z) |= levels[k - 1].row(y, z) & lit;
        levels[0].row(y, z) |= lit;
      }
    }
  }
  return std::move(levels.back());
}

}  // namespace

Solid::Solid(const TriangleMesh& mesh, std::span<const int> triangles,
             const Eigen::AlignedBox3d& box, double voxel, int most_views)
    : voxel_(std::max(voxel, box.sizes().maxCoeff() / kMostVoxelsAcross)),
      sizes_((box.sizes() / voxel_).cast<int>().array() + 4) {
  corner_ = box.center() - voxel_ / 2 * sizes_.cast<double>();
  BitGrid walls(sizes_);
  const auto at = [&](int t, int k) -> Vec3 { return (mesh.corner(t, k) - corner_) / voxel_; };
  for (const int t : triangles) walls.rasterise(at(t, 0), at(t, 1), at(t, 2));
  const BitGrid exposed = exposed_voxels(walls, most_views);
  for (int z = 1; z < sizes_.z() - 1; ++z) {
    for (int y = 1; y < sizes_.y() - 1; ++y) {
      const Row inside = ~exposed.row(y, z);
      for (int x = 1; x < sizes_.x() - 1; ++x) {
        if (inside[x]) cells_.push_back(strides().dot(Eigen::Vector3i(x, y, z)));
      }
    }
  }
  transform_distances();
}

// The Euclidean distance transform, one axis at a time.
void Solid::transform_distances() {
  const int count = static_cast<int>(cells_.size());
  depths_.assign(cell_count(), 0);
  for (const int cell : cells_) depths_[cell] = HUGE_VALF;
  std::vector<float> squares(count);
  for (const int stride : strides()) {
    parallel_for(count, 4096, [&](int k) {
      const float* own = &depths_[cells_[k]];
      float least = *own;
      // The search ends at the first voxel outside, so it stays within the grid.
      for (std::ptrdiff_t step = 1; static_cast<float>(step * step) < least; ++step) {
        least = std::min(least, static_cast<float>(step * step) +
                                    std::min(own[step * stride], own[-step * stride]));
      }
      squares[k] = least;
    });
    for (int k = 0; k < count; ++k) depths_[cells_[k]] = squares[k];
  }
  for (const int cell : cells_) depths_[cell] = std::sqrt(depths_[cell]) - kSurfaceOffset;
}

int Solid::cell_at(const Vec3& position) const {
  const Vec3 place = (position - corner_) / voxel_;
  const bool is_within =
      (place.array() >= 0).all() && (place.array() < sizes_.cast<double>().array()).all();
  return is_within ? strides().dot(place.cast<int>()) : -1;
}

}  // namespace sinew
