#include "core/implicit/volume/offset_solids.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <optional>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/spatial/closest_point.h"

// Places and distances are in a lattice's indices.
namespace sinew::implicit {
namespace {

constexpr float kFarFromSolid = 1e7;

/// Tells inside from outside by the faces that a line along Z passes through, so that a folded face
/// misleads it nowhere. It has a line at every half index.
class Piercings {
 public:
  explicit Piercings(const TriangleMesh& mesh) {
    for (int t = 0; t < mesh.triangle_count(); ++t) add(mesh, t);
    std::ranges::sort(all_);
    // Each line leaves as often as it enters, so one running sum serves them all.
    for (int winding = 0; Piercing & piercing : all_)
      piercing.winding = winding += piercing.winding;
  }

  [[nodiscard]] bool is_inside(const Vec3& place) const {
    const Piercing here{std::llround(2 * place.x()), std::llround(2 * place.y()), place.z(), 0};
    const auto next = std::ranges::lower_bound(all_, here);
    return next != all_.begin() && std::prev(next)->winding != 0;
  }

 private:
  struct Piercing {
    std::int64_t x;
    std::int64_t y;
    double z;
    int winding;

    auto operator<=>(const Piercing&) const = default;
  };

  /// In whole numbers, and as if each line were nudged, so that none slips between two faces.
  void add(const TriangleMesh& mesh, int t) {
    constexpr int kBits = 8;  // Between one line and the next.
    std::array<std::int64_t, 3> x{};
    std::array<std::int64_t, 3> y{};
    for (int k = 0; k < 3; ++k) {
      x[k] = static_cast<std::int64_t>(mesh.corner(t, k).x() * (2 << kBits));
      y[k] = static_cast<std::int64_t>(mesh.corner(t, k).y() * (2 << kBits));
    }
    const auto [left, right] = std::ranges::minmax(x);
    const auto [bottom, top] = std::ranges::minmax(y);
    for (std::int64_t i = -(-left >> kBits); i <= right >> kBits; ++i) {
      for (std::int64_t j = -(-bottom >> kBits); j <= top >> kBits; ++j) {
        int sides = 0;
        double area = 0;
        double height = 0;
        for (int k = 0; k < 3; ++k) {
          const std::int64_t dx = x[(k + 1) % 3] - x[k];
          const std::int64_t dy = y[(k + 1) % 3] - y[k];
          const std::int64_t part = dx * ((j << kBits) - y[k]) - dy * ((i << kBits) - x[k]);
          const std::int64_t side = part != 0 ? part : dy != 0 ? -dy : dx;
          sides += static_cast<int>(side > 0) - static_cast<int>(side < 0);
          area += static_cast<double>(part);
          height += static_cast<double>(part) * mesh.corner(t, (k + 2) % 3).z();
        }
        if (std::abs(sides) == 3) all_.push_back({i, j, height / area, sides});
      }
    }
  }

  std::vector<Piercing> all_;
};

class GrownSolid {
 public:
  GrownSolid(TriangleMesh mesh, double offset)
      : piercings_(mesh), surface_(std::move(mesh)), offset_(offset) {}

  [[nodiscard]] float distance(const Vec3& place) const {
    const double gap = std::abs(surface_.closest(place).distance);
    return static_cast<float>((piercings_.is_inside(place) ? -gap : gap) - offset_);
  }

 private:
  Piercings piercings_;
  ClosestPointQuery surface_;
  double offset_;
};

/// A cube of samples, with each term's sign if its surface is too far away to matter, or else zero.
struct SampleCube {
  Eigen::Vector3i corner;
  int side = 0;
  std::vector<float> settled;

  [[nodiscard]] SampleCube eighth(int k) const {
    return {corner + side / 2 * Eigen::Vector3i(k >> 2, k >> 1 & 1, k & 1), side / 2, settled};
  }
};

class SolidSampler {
 public:
  SolidSampler(const std::vector<VolumeTerm>& terms, const Lattice& lattice, const Vec3& origin)
      : terms_(terms), solids_(terms.size()) {
    parallel_for(static_cast<int>(terms.size()), 1, [&](int k) {
      const TriangleMesh& mesh = terms[k].mesh;
      if (mesh.triangle_count() == 0) return;
      const Vec3 first = origin + lattice.first;
      solids_[k].emplace(
          TriangleMesh{(mesh.vertices.colwise() - first) / lattice.voxel_size, mesh.triangles},
          terms[k].offset);
    });
  }

  /// The distance at the cube's middle, and whether any of its samples may be next to the surface.
  /// A distance changes no faster than its place, so one look settles much.
  std::pair<float, bool> look_at(SampleCube& cube) const {
    using std::numbers::sqrt3;
    // A block is needed for any corner of a crossed cell, but a value only for a crossed edge.
    const double reach = sqrt3 * (cube.side - 1) / 2 + (cube.side < kBlockSide ? 1 : sqrt3) + 0.05;
    const Vec3 middle = cube.corner.cast<double>().array() + (cube.side - 1) / 2.0;
    float all = kFarFromSolid;
    for (std::size_t k = 0; k < terms_.size(); ++k) {
      const std::optional<GrownSolid>& solid = solids_[k];
      float own = solid ? cube.settled[k] * kFarFromSolid : kFarFromSolid;
      if (solid && own == 0) own = solid->distance(middle);
      if (std::abs(own) > reach) cube.settled[k] = std::copysign(1.0F, own);
      const Operation operation = k == 0 ? Operation::kUnion : terms_[k].operation;
      all = operation == Operation::kUnion
                ? std::min(all, own)
                : std::max(all, operation == Operation::kSubtract ? -own : own);
    }
    return {all, std::abs(all) <= reach};
  }

  void fill_eighths(const SampleCube& cube, SampledBlock& block) const {
    for (int k = 0; k < 8; ++k) {
      SampleCube eighth = cube.eighth(k);
      const auto [distance, is_near] = look_at(eighth);
      if (is_near && eighth.side > 1) {
        fill_eighths(eighth, block);
        continue;
      }
      const Eigen::Vector3i at = eighth.corner - block.corner;
      for (int x = at.x(); x < at.x() + eighth.side; ++x) {
        for (int y = at.y(); y < at.y() + eighth.side; ++y)
          std::fill_n(&block.values[x << 6 | y << 3 | at.z()], eighth.side, distance);
      }
    }
  }

 private:
  const std::vector<VolumeTerm>& terms_;
  std::vector<std::optional<GrownSolid>> solids_;
};

}  // namespace

QuadMesh combine_offset_solids(const std::vector<VolumeTerm>& terms, const Lattice& lattice,
                               const Vec3& origin, const std::stop_token& stop) {
  const SolidSampler sampler(terms, lattice, origin);
  const auto side =
      static_cast<int>(std::bit_ceil<unsigned>(std::max(lattice.counts.maxCoeff(), kBlockSide)));
  std::vector<SampleCube> level = {
      {Eigen::Vector3i::Zero(), side, std::vector<float>(terms.size())}};
  while (!level.empty() && level.front().side > kBlockSide) {
    std::vector<SampleCube> next(8 * level.size());
    parallel_for(static_cast<int>(next.size()), 64, [&](int k) {
      throw_if_stopped(stop);
      next[k] = level[k / 8].eighth(k % 8);
      if (!sampler.look_at(next[k]).second) next[k].side = 0;
    });
    std::erase_if(next, [](const SampleCube& cube) { return cube.side == 0; });
    level = std::move(next);
  }
  SampledBlocks blocks(level.size());
  parallel_for(static_cast<int>(level.size()), 4, [&](int k) {
    throw_if_stopped(stop);
    blocks[k] = std::make_unique_for_overwrite<SampledBlock>();
    blocks[k]->corner = level[k].corner;
    sampler.fill_eighths(level[k], *blocks[k]);
    blocks[k]->mark_inside();
  });
  return contour(blocks, lattice);
}

}  // namespace sinew::implicit
