#include "core/implicit/meshing/lattice.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"

namespace sinew::implicit {

Lattice::Lattice(const Eigen::AlignedBox3d& bounds, const Vec3& origin, double size,
                 const std::string& source)
    : voxel_size(size), first(Vec3::Zero()), counts(Eigen::Vector3i::Zero()) {
  if (!(size > 1e-15 && size < 1e15)) {
    throw InputError(
        fmt::format("{}: the voxel size must be a positive length, not {}.", source, size));
  }
  if (bounds.isEmpty()) return;
  const double reach =
      (bounds.min() - origin).cwiseAbs().cwiseMax((bounds.max() - origin).cwiseAbs()).maxCoeff();
  if (!(reach / size < 1e6)) {
    refuse_voxel_size(source, size,
                      "the bounds reach over a million voxels from the origin, which is past the "
                      "limit of memory and precision");
  }
  // Whole blocks of eight, so that a sample keeps its place in its block as the bounds move.
  const Vec3 start = 8 * ((bounds.min().array() / size - 2) / 8).floor();
  first = (start.array() + 0.5) * size - origin.array();
  counts = ((bounds.max() / size - start).array().ceil() + 2).cast<int>();
}

void refuse_voxel_size(const std::string& source, double voxel_size, std::string_view cause) {
  throw InputError(
      fmt::format("{}: at a voxel size of {:g}, {}. Use larger voxels, or tighter bounds.", source,
                  voxel_size, cause));
}

}  // namespace sinew::implicit
