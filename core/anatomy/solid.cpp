#include "core/anatomy/solid.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "core/base/parallel.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

/// A row of voxels along x.
struct Row {
  static constexpr int kWords = 4;
  static constexpr int kBits = 64;
  std::array<std::uint64_t, kWords> words{};

  void set(int x) { words[x / kBits] |= std::uint64_t{1} << x % kBits; }
  void operator|=(const Row& other) {
    for (int k = 0; k < kWords; ++k) words[k] |= other.words[k];
  }
  /// Moved by -1, 0 or 1 voxel.
  [[nodiscard]] Row shifted(int by) const {
    const auto [a, b, c, d] = words;
    if (by > 0) return {{a << 1, b << 1 | a >> 63, c << 1 | b >> 63, d << 1 | c >> 63}};
    if (by < 0) return {{a >> 1 | b << 63, b >> 1 | c << 63, c >> 1 | d << 63, d >> 1}};
    return *this;
  }
  /// Sets all that lies beyond a set voxel, going up or down x.
  void smear(int step) {
    bool is_behind = false;
    for (int k = 0; k < kWords; ++k) {
      std::uint64_t& word = words[step > 0 ? k : kWords - 1 - k];
      const std::uint64_t all = ~std::uint64_t{0};
      if (is_behind) word = all;
      if (word == 0) continue;
      word = step > 0 ? all << std::countr_zero(word) : all >> std::countl_zero(word);
      is_behind = true;
    }
  }
};

/// The surface passes through the outermost voxels, this far from the centres of those outside.
constexpr float kSurfaceOffset = 0.7F;
/// In voxels. It keeps a box of a whole number of them, and a plane of symmetry, off the places
/// where rounding would decide, so that a mesh's units do not matter.
constexpr double kRoundingMargin = 0.01;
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

  /// Adds the voxels of `some`, or of the whole grid, that are not in `shadow`.
  void add_lit(const BitGrid* some, const BitGrid& shadow) {
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      Row lit;
      for (int w = 0; w < Row::kWords; ++w) lit.words[w] = ~shadow.rows_[k].words[w];
      for (int w = 0; w < Row::kWords && some != nullptr; ++w)
        lit.words[w] &= some->rows_[k].words[w];
      rows_[k] |= lit;
    }
  }

  /// In voxels. No path through the faces of voxels can cross it without meeting a set bit.
  void rasterise(const Vec3& a, const Vec3& b, const Vec3& c) {
    // The triangles of a dense mesh are smaller than the steps that would be taken across them.
    if (std::max({(b - a).squaredNorm(), (c - b).squaredNorm(), (a - c).squaredNorm()}) < 0.25) {
      for (const Vec3& corner : {a, b, c}) set(corner);
      return;
    }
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
        row.smear(step.x());
      } else {
        const int behind = z - step.z();
        row |= walls.row(y, behind);
        row |= walls.row(y - step.y(), behind);
        row |= shadow.row(y - step.y(), behind).shifted(step.x());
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
    for (int k = most_views; k >= 0; --k)
      levels[k].add_lit(k > 0 ? &levels[k - 1] : nullptr, shadow);
  }
  return std::move(levels.back());
}

}  // namespace

Solid::Solid(const TriangleMesh& mesh, std::span<const int> triangles,
             const Eigen::AlignedBox3d& box, double voxel, int most_views)
    : voxel_(std::max(voxel, box.sizes().maxCoeff() / kMostVoxelsAcross)),
      sizes_(((box.sizes() / voxel_).array() + kRoundingMargin).cast<int>() + 4) {
  corner_ = box.center() - voxel_ * (sizes_.cast<double>().array() / 2 + kRoundingMargin).matrix();
  BitGrid walls(sizes_);
  const auto at = [&](int t, int k) -> Vec3 { return (mesh.corner(t, k) - corner_) / voxel_; };
  for (const int t : triangles) walls.rasterise(at(t, 0), at(t, 1), at(t, 2));
  const BitGrid exposed = exposed_voxels(walls, most_views);
  for (int z = 1; z < sizes_.z() - 1; ++z) {
    for (int y = 1; y < sizes_.y() - 1; ++y) {
      const int row = strides().dot(Eigen::Vector3i(0, y, z));
      for (int w = 0; w < Row::kWords; ++w) {
        for (auto inside = ~exposed.row(y, z).words[w]; inside != 0; inside &= inside - 1) {
          const int x = w * Row::kBits + std::countr_zero(inside);
          if (x > 0 && x < sizes_.x() - 1) cells_.push_back(row + x);
        }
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
