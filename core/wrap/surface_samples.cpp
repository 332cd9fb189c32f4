#include "core/wrap/surface_samples.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/mesh/resample.h"

namespace sinew {
namespace {

// A needle's scraps multiply with its length, however little of it lies in the region.
constexpr std::int64_t kSpareSplits = 50'000'000;
constexpr std::int64_t kSplitsPerTriangle = 64;

struct Patch {
  double area = 0;
  Vec3 moment = Vec3::Zero();
  Vec3 normal = Vec3::Zero();
};

/// Sums scraps of surface by grid cell and by the side that they face.
class PatchGrid {
 public:
  PatchGrid(const Eigen::AlignedBox3d& region, double spacing)
      : region_(region), spacing_(spacing), inverse_spacing_(1 / spacing) {}

  void add(const Vec3& a, const Vec3& b, const Vec3& c) {
    splits_left_ += kSplitsPerTriangle;
    if (!is_near(a, b, c)) return;
    const Vec3 area = 0.5 * (b - a).cross(c - a);
    int axis = 0;
    area.cwiseAbs().maxCoeff(&axis);
    add_scrap(a, b, c, {area.normalized(), 2 * axis + (area[axis] < 0 ? 1 : 0)}, area.norm());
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
  /// What all the scraps of one triangle share.
  struct Facing {
    Vec3 normal;
    int side;
  };

  [[nodiscard]] bool is_near(const Vec3& a, const Vec3& b, const Vec3& c) const {
    return Eigen::AlignedBox3d(a).extend(b).extend(c).intersects(region_);
  }

  void add_scrap(const Vec3& a, const Vec3& b, const Vec3& c, const Facing& facing, double area) {
    const double ab = (b - a).squaredNorm();
    const double bc = (c - b).squaredNorm();
    const double ca = (a - c).squaredNorm();
    const double longest = std::max({ab, bc, ca});
    if (longest > square(0.5 * spacing_) && area > 1e-3 * square(spacing_)) {
      if (longest > square(spacing_) && !is_near(a, b, c)) return;
      if (--splits_left_ < 0) {
        throw InputError(
            "A mesh has faces that are far too long for its size. Look for a point that lies far "
            "from the rest.");
      }
      const Vec3& from = longest == ab ? a : longest == bc ? b : c;
      const Vec3& to = longest == ab ? b : longest == bc ? c : a;
      const Vec3& apex = longest == ab ? c : longest == bc ? a : b;
      const Vec3 middle = (from + to) / 2;
      add_scrap(from, middle, apex, facing, area / 2);
      add_scrap(middle, to, apex, facing, area / 2);
      return;
    }
    const Vec3 centre = (a + b + c) * (1.0 / 3);
    if (!region_.contains(centre)) return;
    // The offset keeps planes of symmetry, where vertices gather, off the cells' walls.
    const std::int64_t key =
        8 * cell_key(centre * inverse_spacing_ + Vec3(0.4871, 0.2939, 0.3719), 1) + facing.side;
    if (key != std::exchange(latest_key_, key)) latest_ = &patches_[key];
    latest_->area += area;
    latest_->moment += area * centre;
    latest_->normal += area * facing.normal;
  }

  Eigen::AlignedBox3d region_;
  double spacing_;
  double inverse_spacing_;
  std::int64_t splits_left_ = kSpareSplits;
  std::unordered_map<std::int64_t, Patch> patches_;
  std::int64_t latest_key_ = -1;
  Patch* latest_ = nullptr;
};

}  // namespace

SurfaceSamples SurfaceSamples::where(const std::function<bool(int)>& keep) const {
  std::vector<int> kept;
  for (int i = 0; i < size(); ++i) {
    if (keep(i)) kept.push_back(i);
  }
  return {points(Eigen::all, kept), normals(Eigen::all, kept), weights(kept)};
}

SurfaceSamples sample_surface(const ClosestPointQuery& surface, const Similarity& frame,
                              const Eigen::AlignedBox3d& region, double spacing) {
  const Similarity to_local = frame.inverse();
  const Positions vertices = to_local.apply(surface.mesh().vertices);
  PatchGrid grid(region, spacing);
  for (const auto& triangle : surface.mesh().triangles.colwise()) {
    grid.add(vertices.col(triangle[0]), vertices.col(triangle[1]), vertices.col(triangle[2]));
  }
  const std::vector<Patch> patches = grid.patches();
  SurfaceSamples samples{Positions(3, patches.size()), Positions(3, patches.size()),
                         Eigen::VectorXd(patches.size())};
  parallel_for(samples.size(), 256, [&](int i) {
    const Patch& patch = patches[i];
    samples.points.col(i) = to_local(surface.closest(frame(patch.moment / patch.area)).position);
    samples.normals.col(i) = patch.normal.normalized();
    samples.weights[i] = patch.area;
  });
  return samples;
}

}  // namespace sinew
