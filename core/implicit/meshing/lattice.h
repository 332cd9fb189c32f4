#pragma once

#include <Eigen/Geometry>

#include "core/geometry/geometry.h"

namespace sinew::implicit {

/// The part of the scene's lattice that covers some bounds. Samples lie at the middles of the
/// cubes of side `voxel_size` that meet at the scene's origin, so they stay put from frame to
/// frame.
struct Lattice {
  /// Throws InputError, naming `source`, unless the size is positive and floats can tell the voxels
  /// apart. Positions count from `origin`.
  Lattice(const Eigen::AlignedBox3d& bounds, const Vec3& origin, double size,
          const std::string& source);

  /// One coordinate of a sample. A fractional `index` lies between samples.
  [[nodiscard]] float position(int axis, double index) const {
    return static_cast<float>(first[axis] + index * voxel_size);
  }

  double voxel_size;
  Vec3 first;              ///< The position of sample (0, 0, 0).
  Eigen::Vector3i counts;  ///< Samples per axis. The outermost are beyond the bounds.
};

constexpr double kMostVoxels = 2e8;

[[noreturn]] void refuse_voxel_size(const std::string& source, double voxel_size,
                                    std::string_view cause);

}  // namespace sinew::implicit
