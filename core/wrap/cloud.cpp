#include "core/wrap/cloud.h"

#include <algorithm>
#include <unordered_map>

#include "core/geometry/parallel.h"
#include "core/geometry/resample.h"
#include "core/geometry/scalar.h"

namespace sinew {
namespace {

struct Patch {
  double area = 0;
  Vec3 moment = Vec3::Zero();
  Vec3 normal = Vec3::Zero();
};

/// Sums scraps of surface by grid cell and by the side that they face.
class PatchGrid {
 public:
  PatchGrid(const Eigen::AlignedBox3d& region, double spacing)
      : region_(region), spacing_(spacing) {}

  void add(const Vec3& a, const Vec3& b, const Vec3& c) {
    if (!Eigen::AlignedBox3d(a).extend(b).extend(c).intersects(region_)) return;
    const Vec3 lengths((b - a).squaredNorm(), (c - b).squaredNorm(), (a - c).squaredNorm());
    const Vec3 area = 0.5 * (b - a).cross(c - a);
    int longest = 0;
    const bool is_large = lengths.maxCoeff(&longest) > square(0.5 * spacing_);
    if (is_large && area.norm() > 1e-3 * square(spacing_)) {
      const std::array<Vec3, 3> v = {a, b, c};
      const Vec3 middle = (v[longest] + v[(longest + 1) % 3]) / 2;
      add(v[longest], middle, v[(longest + 2) % 3]);
      add(middle, v[(longest + 1) % 3], v[(longest + 2) % 3]);
      return;
    }
    const Vec3 centre = (a + b + c) / 3;
    if (!region_.contains(centre)) return;
    // The offset keeps planes of symmetry, where vertices gather, off the cells' walls.
    const std::int64_t cell = cell_key(centre + spacing_ * Vec3(0.4871, 0.2939, 0.3719), spacing_);
    int axis = 0;
    area.cwiseAbs().maxCoeff(&axis);
    Patch& patch = patches_[8 * cell + 2L * axis + (area[axis] < 0 ? 1 : 0)];
    patch.area += area.norm();
    patch.moment += area.norm() * centre;
    patch.normal += area;
  }

  /// In the order of the grid, without the slivers at the corners of cells.
  [[nodiscard]] std::vector<Patch> patches() const {
    std::vector<std::int64_t> keys;
    for (const auto& [key, patch] : patches_) {
      if (patch.area > 0.08 * square(spacing_)) keys.push_back(key);
    }
    std::ranges::sort(keys);
    std::vector<Patch> sorted;
    sorted.reserve(keys.size());
    for (const std::int64_t key : keys) sorted.push_back(patches_.at(key));
    return sorted;
  }

 private:
  Eigen::AlignedBox3d region_;
  double spacing_;
  std::unordered_map<std::int64_t, Patch> patches_;
};

}  // namespace

Cloud Cloud::where(const std::function<bool(int)>& keep) const {
  std::vector<int> kept;
  for (int i = 0; i < size(); ++i) {
    if (keep(i)) kept.push_back(i);
  }
  return {points(Eigen::all, kept), normals(Eigen::all, kept), weights(kept)};
}

Cloud sample_surface(const Surface& surface, const Similarity& frame,
                     const Eigen::AlignedBox3d& region, double spacing) {
  const Similarity to_local = frame.inverse();
  const Positions vertices = to_local.apply(surface.mesh().vertices);
  PatchGrid grid(region, spacing);
  for (const auto& triangle : surface.mesh().triangles.colwise()) {
    grid.add(vertices.col(triangle[0]), vertices.col(triangle[1]), vertices.col(triangle[2]));
  }
  const std::vector<Patch> patches = grid.patches();
  Cloud cloud{Positions(3, patches.size()), Positions(3, patches.size()),
              Eigen::VectorXd(patches.size())};
  parallel_for(cloud.size(), 256, [&](int i) {
    const Patch& patch = patches[i];
    cloud.points.col(i) = to_local(surface.closest(frame(patch.moment / patch.area)).position);
    cloud.normals.col(i) = patch.normal.normalized();
    cloud.weights[i] = patch.area;
  });
  return cloud;
}

}  // namespace sinew
