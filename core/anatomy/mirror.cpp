#include "core/anatomy/mirror.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

constexpr int kYaws = 18;
constexpr std::size_t kMostMirrors = 3;
constexpr int kMostMoves = 12;
constexpr int kHalvings = 4;
constexpr double kMostRoll = 50 * kDegree;
/// The first step across the plane, in radii of the ball that it passes near.
constexpr double kFirstShift = 0.15;
/// Planes whose mismatches differ by less are as good as each other.
constexpr double kBodyMirrorTie = 0.02;
/// A bare head may be this much deeper than it is wide, and still face as its file says.
constexpr double kUsualPlaneWorth = 1.4;
/// About how many voxels a body is compared with its reflection at.
constexpr std::size_t kBodySamples = 800;

/// Pattern search over the first `freedoms` of offset, yaw and roll.
Mirror refined_mirror(Mirror best, double radius, int freedoms,
                      const std::function<double(const Mirror&)>& mismatch) {
  double step = 1;
  for (int halving = 0; halving < kHalvings; ++halving, step /= 2) {
    for (int move = 0; move < kMostMoves; ++move) {
      const double before = best.mismatch;
      for (int trial = 0; trial < 2 * freedoms; ++trial) {
        const double change = trial % 2 == 0 ? step : -step;
        Mirror other = best;
        if (trial / 2 == 0) other.point += change * kFirstShift * radius * best.normal();
        if (trial / 2 == 1) other.yaw += change * std::numbers::pi / kYaws;
        if (trial / 2 == 2) other.roll += change * std::numbers::pi / kYaws;
        if (std::abs(other.roll) > kMostRoll) continue;
        other.mismatch = mismatch(other);
        if (other.mismatch < best.mismatch) best = other;
      }
      if (best.mismatch == before) break;
    }
  }
  return best;
}

}  // namespace

std::vector<Mirror> find_mirrors(const Ball& ball,
                                 const std::function<double(const Mirror&)>& mismatch,
                                 std::vector<Mirror> guesses) {
  std::array<Mirror, kYaws> upright;
  parallel_for(kYaws, 1, [&](int k) {
    upright[k] = {ball.centre, std::numbers::pi * k / kYaws};
    upright[k].mismatch = mismatch(upright[k]);
  });
  std::vector<Mirror> mirrors;
  for (int k = 0; k < kYaws; ++k) {
    if (upright[k].mismatch <=
        std::min(upright[(k + 1) % kYaws].mismatch, upright[(k + kYaws - 1) % kYaws].mismatch))
      mirrors.push_back(upright[k]);
  }
  std::ranges::stable_sort(mirrors, {}, &Mirror::mismatch);
  mirrors.resize(std::min(mirrors.size(), kMostMirrors));
  // Most characters face along Z, and a prop may hide that from the coarse search.
  if (std::ranges::count(mirrors, 0.0, &Mirror::yaw) == 0) mirrors.push_back(upright[0]);
  for (Mirror& guess : guesses) guess.mismatch = mismatch(guess);
  if (!guesses.empty()) mirrors.push_back(std::ranges::min(guesses, {}, &Mirror::mismatch));
  parallel_for(static_cast<int>(mirrors.size()), 1, [&](int k) {
    // A roll could stand in for an offset, and then never be undone.
    for (const int freedoms : {1, 3})
      mirrors[k] = refined_mirror(mirrors[k], ball.radius, freedoms, mismatch);
  });
  std::ranges::stable_sort(mirrors, {}, &Mirror::mismatch);
  return mirrors;
}

Mirror body_mirror(const Solid& solid, const MedialTree& tree) {
  const std::vector<int>& cells = solid.cells();
  const std::size_t count = std::min(cells.size(), kBodySamples);
  Positions samples(3, count);
  std::vector<double> depths(count);
  for (int k = 0; k < samples.cols(); ++k) {
    // The golden ratio keeps the samples out of step with the rows of the grid.
    const auto cell = static_cast<std::size_t>(std::fmod(k * std::numbers::phi, 1.0) *
                                               static_cast<double>(cells.size()));
    samples.col(k) = solid.centre(cells[cell]);
    depths[k] = solid.depth(cells[cell]);
  }
  const auto mismatch = [&](const Mirror& mirror) {
    const Positions reflected = mirror.reflect(samples);
    double sum = 0;
    for (int k = 0; k < samples.cols(); ++k) {
      const double other = solid.depth_at(reflected.col(k));
      sum += std::abs(other - depths[k]) / (std::max(other, depths[k]) + solid.voxel());
    }
    return sum / static_cast<double>(count);
  };
  const std::vector<Mirror> mirrors = find_mirrors({tree.centroid(), tree[0].radius}, mismatch);
  // A body of boxes is as alike from front to back, but it is wider than it is deep.
  return std::ranges::max(mirrors, {}, [&](const Mirror& mirror) {
    if (mirror.mismatch > mirrors[0].mismatch + kBodyMirrorTie) return 0.0;
    const bool is_best = std::abs(mirror.normal().dot(mirrors[0].normal())) > 0.9;
    const Vec3 normal = (is_best ? mirrors[0] : mirror).normal();
    const double width = (normal.transpose() * (samples.colwise() - tree.centroid())).norm();
    return std::lerp(1.0, kUsualPlaneWorth, square(normal.x())) * width;
  });
}

}  // namespace sinew
