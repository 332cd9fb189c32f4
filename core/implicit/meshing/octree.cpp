#include "core/implicit/meshing/octree.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/hashed.h"
#include "core/base/parallel.h"
#include "core/base/supervisor.h"
#include "core/geometry/errors.h"
#include "core/implicit/expression/prune.h"
#include "core/implicit/meshing/batched_evaluation.h"

namespace sinew::implicit {
namespace {

constexpr double kLeafVoxels = 512;
constexpr double kMostSteps = 1e12;
constexpr double kMostCrossings = 3e7;

/// A cube of samples, whose side is eight times a power of two.
struct Block {
  Eigen::Vector3i corner;
  int side;
};

struct Branch {
  Block block;
  Tape tape;
};

struct Cost {
  double voxels = 0;
  double steps = 0;
  double crossings = 0;
};

/// Of the whole mesher, once `held` bytes of it are allocated. `error` is the cost's, as a share.
void expect_mesh_memory(const Cost& cost, double error, double held) {
  constexpr double kLeastBytesPerFace = 130;  // Measured on balls, with and without velocities.
  constexpr double kLikelyBytesPerFace = 210;
  const double faces = cost.crossings * kBlockSide / (kBlockSide - 1);
  const double samples = cost.voxels / kLeafVoxels * sizeof(SampledBlock);
  expect_memory({(1 - error) * std::max(kLeastBytesPerFace * faces, samples) - held,
                 std::max(kLikelyBytesPerFace * faces, samples) - held,
                 fmt::format("a mesh of {:.1f} million faces", faces / 1e6)});
}

/// One task's scratch space.
struct Sampler {
  Batch batch;
  Pruner pruner;
  std::array<Tape, 32> tapes;  ///< By the logarithm of a block's side.
};

/// Eight rows of a block's `inside`, which make one plane across X.
std::uint64_t plane_of(const SampledBlock& block, int x) {
  std::uint64_t plane = 0;
  std::memcpy(&plane, &block.inside[8L * x], sizeof plane);
  return plane;
}

class Octree {
 public:
  Octree(const Lattice& lattice, const std::string& source, const std::stop_token& stop)
      : lattice_(lattice), source_(source), stop_(stop) {}

  [[nodiscard]] std::vector<Branch> split(const Branch& parent, Pruner& pruner) const {
    std::vector<Branch> branches;
    for_each_eighth(parent.block, parent.tape, pruner, [&](const Block& block) {
      branches.push_back({block, pruner.pruned()});
    });
    return branches;
  }

  void descend(const Block& block, const Tape& tape, Sampler& sampler, SampledBlocks& found) {
    if (block.side > kBlockSide) {
      Tape& pruned = sampler.tapes[std::countr_zero<unsigned>(block.side)];
      return for_each_eighth(block, tape, sampler.pruner, [&](const Block& eighth) {
        sampler.pruner.prune_into(pruned);
        descend(eighth, pruned, sampler, found);
      });
    }
    found.push_back(sample(block, tape, sampler.batch));
    const Cost cost = cost_of(tape, *found.back());
    require_affordable({voxels_ += cost.voxels, steps_ += cost.steps, crossings_ += cost.crossings},
                       1);
  }

  /// Refuses hopeless work before it starts, from random paths down the tree: Knuth, "Estimating
  /// the Efficiency of Backtrack Programs", 1975.
  void require_likely_affordable(const Branch& root) const {
    constexpr int kLeastPaths = 48;
    constexpr int kMostPaths = 4096;
    constexpr double kWantedError = 0.04;  // The standard error of the faces, as a share of them.
    constexpr double kLeavesPerPath = 50;  // So that guessing costs little beside the work.
    const double most_voxels = lattice_.counts.cast<double>().prod();
    if (most_voxels < kMostCrossings &&
        most_voxels * static_cast<double>(root.tape.code.size()) < kMostSteps)
      return;
    Pruner pruner;
    Batch batch;
    const std::vector<Branch> top = split(root, pruner);
    Cost sum;
    double squares = 0;
    double error = 1;
    int paths = 0;
    while (paths < kLeastPaths || (paths < kMostPaths && error > kWantedError &&
                                   kLeavesPerPath * paths < sum.voxels / paths / kLeafVoxels)) {
      const Cost own = cost_by_path(top, paths++, pruner, batch);
      sum = {sum.voxels + own.voxels, sum.steps + own.steps, sum.crossings + own.crossings};
      squares += own.crossings * own.crossings;
      if (sum.crossings > 0)
        error = std::sqrt(std::max(squares / (sum.crossings * sum.crossings) - 1.0 / paths, 0.0));
    }
    const Cost mean{sum.voxels / paths, sum.steps / paths, sum.crossings / paths};
    require_affordable(mean, 3);
    expect_mesh_memory(mean, std::clamp(4 * error, 0.2, 0.9), 0);
  }

  /// Once all is sampled, the number of faces is known.
  void expect_memory_for_faces() const {
    expect_mesh_memory({voxels_, steps_, crossings_}, 0,
                       voxels_ / kLeafVoxels * sizeof(SampledBlock));
  }

 private:
  /// What the whole tree would cost if all its paths were like this one.
  Cost cost_by_path(std::vector<Branch> level, int path, Pruner& pruner, Batch& batch) const {
    for (double weight = 1; !level.empty();) {
      const auto count = static_cast<double>(level.size());
      const Branch chosen = level[static_cast<int>(count * hashed(path, level[0].block.side, 0))];
      weight *= count;
      if (chosen.block.side <= kBlockSide) {
        const Cost cost = cost_of(chosen.tape, *sample(chosen.block, chosen.tape, batch));
        return {weight * cost.voxels, weight * cost.steps, weight * cost.crossings};
      }
      level = split(chosen, pruner);
    }
    return {};
  }

  /// Visits those that the surface may reach, each while `pruner` has just bounded it.
  template <class Visit>
  void for_each_eighth(const Block& parent, const Tape& tape, Pruner& pruner,
                       const Visit& visit) const {
    throw_if_stopped(stop_);
    const int side = parent.side / 2;
    for (int k = 0; k < 8; ++k) {
      const int gray = k ^ k >> 1;  // So that each touches the one before.
      const Block block{parent.corner + side * Eigen::Vector3i(gray >> 2, gray >> 1 & 1, gray & 1),
                        side};
      if ((block.corner.array() >= lattice_.counts.array()).any()) continue;
      // One sample more all round, so that all corners of any cell that changes sign are sampled.
      const auto along = [&](int axis) {
        return Interval{lattice_.position(axis, block.corner[axis] - 1),
                        lattice_.position(axis, block.corner[axis] + side)};
      };
      const Interval field = pruner.bound(tape, {along(0), along(1), along(2)});
      if (field.may_be_nan || (field.low < 0 && (field.high >= 0 || is_at_rim(block))))
        visit(block);
    }
  }

  /// Whether it has one of the outermost samples, or lies next to one.
  [[nodiscard]] bool is_at_rim(const Block& block) const {
    const auto corner = block.corner.array();
    return (corner == 0 || corner + block.side + 1 >= lattice_.counts.array()).any();
  }

  static Cost cost_of(const Tape& tape, const SampledBlock& leaf) {
    int crossings = 0;
    for (int x = 1; x < kBlockSide; ++x)
      crossings += std::popcount(plane_of(leaf, x - 1) ^ plane_of(leaf, x));
    // Only the edges along X are counted, which are about a third.
    return {kLeafVoxels, kLeafVoxels * static_cast<double>(tape.code.size()), 3.0 * crossings};
  }

  void require_affordable(const Cost& cost, double leeway) const {
    const auto require = [&](double amount, double limit, std::string_view what) {
      if (amount <= leeway * limit) return;
      refuse_voxel_size(source_, lattice_.voxel_size,
                        fmt::format("it would need over {:g} {}", limit, what));
    };
    require(cost.voxels, kMostVoxels, "voxels, which is the memory limit");
    require(cost.crossings, kMostCrossings, "faces, which is the memory limit");
    require(cost.steps, kMostSteps, "steps of arithmetic, which is the time limit");
  }

  [[nodiscard]] std::unique_ptr<SampledBlock> sample(const Block& block, const Tape& tape,
                                                     Batch& batch) const {
    std::array<std::array<float, kBlockSide>, 3> along{};
    for (int axis = 0; axis < 3; ++axis) {
      for (int k = 0; k < kBlockSide; ++k)
        along[axis][k] = lattice_.position(axis, block.corner[axis] + k);
    }
    batch.load(tape);
    for (int lane = 0; lane < Batch::kLanes; lane += kBlockSide) {
      std::fill_n(&batch.position[1][lane], kBlockSide, along[1][lane >> 3 & 7]);
      std::ranges::copy(along[2], &batch.position[2][lane]);
    }
    auto leaf = std::make_unique_for_overwrite<SampledBlock>();
    leaf->corner = block.corner;
    auto& values = leaf->values;
    for (int first = 0; first < std::ssize(values); first += Batch::kLanes) {
      lanes(batch.position[0]).head<64>() = along[0][first >> 6];
      lanes(batch.position[0]).tail<64>() = along[0][(first >> 6) + 1];
      batch.run();
      auto own = Lanes::Map(&values[first]);
      own = lanes(batch.value(0));
      if (!std::isfinite(own.sum())) replace_non_finite(batch, own);
    }
    if (is_at_rim(block)) close_at_rim(*leaf);
    leaf->mark_inside();
    return leaf;
  }

  void close_at_rim(SampledBlock& leaf) const {
    for (int k = 0; k < std::ssize(leaf.values); ++k) {
      if (leaf.values[k] >= 0) continue;
      const Eigen::Array3i at = leaf.corner.array() + Eigen::Array3i(k >> 6, k >> 3 & 7, k & 7);
      if ((at == 0 || at + 1 >= lattice_.counts.array()).any()) leaf.values[k] *= -1;
    }
  }

  /// Sound fields are often 0/0 at a point or along a line, so a NaN gets a second try beside it.
  void replace_non_finite(Batch& batch, Eigen::Map<Lanes> values) const {
    const auto exact = batch.position;
    const Eigen::Vector3f nudge = Eigen::Vector3f(0.011F, 0.017F, 0.029F) * lattice_.voxel_size;
    for (int axis = 0; axis < 3; ++axis) lanes(batch.position[axis]) += nudge[axis];
    batch.run();
    batch.position = exact;
    for (int lane = 0; lane < Batch::kLanes; ++lane) {
      const float value = std::isnan(values[lane]) ? batch.value(0)[lane] : values[lane];
      if (std::isnan(value)) {
        throw InputError(
            fmt::format("{}: the field is NaN (not a number) at ({:.4g}, {:.4g}, {:.4g}). Look for "
                        "a square root, "
                        "logarithm or power of a negative number, or for 0/0.",
                        source_, exact[0][lane], exact[1][lane], exact[2][lane]));
      }
      values[lane] = std::clamp(value, -1e30F, 1e30F);
    }
  }

  const Lattice& lattice_;
  const std::string& source_;
  const std::stop_token& stop_;
  std::atomic<double> voxels_ = 0;
  std::atomic<double> steps_ = 0;
  std::atomic<double> crossings_ = 0;
};

}  // namespace

void SampledBlock::mark_inside() {
  std::array<std::uint8_t, 512> flags;
  for (int k = 0; k < 512; ++k) flags[k] = static_cast<std::uint8_t>(values[k] < 0);
  static_assert(std::endian::native == std::endian::little);
  for (int row = 0; row < 64; ++row) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &flags[8L * row], sizeof eight);
    inside[row] = eight * 0x0102040810204080 >> 56;  // Gathers each byte's lowest bit.
  }
}

SampledBlocks sample_near_surface(const Tape& tape, const Lattice& lattice,
                                  const std::string& source, const std::stop_token& stop) {
  const unsigned side =
      std::bit_ceil<unsigned>(std::max(lattice.counts.maxCoeff(), 2 * kBlockSide));
  std::vector<Branch> level = {{{Eigen::Vector3i::Zero(), static_cast<int>(side)}, tape}};
  Octree octree(lattice, source, stop);
  octree.require_likely_affordable(level.front());

  Pruner top_pruner;
  while (!level.empty() && level.size() < 100 && level.front().block.side > kBlockSide) {
    std::vector<Branch> next;
    for (const Branch& branch : level)
      std::ranges::move(octree.split(branch, top_pruner), std::back_inserter(next));
    level = std::move(next);
  }
  std::vector<SampledBlocks> shares(level.size());
  parallel_for(static_cast<int>(level.size()), 1, [&](int k) {
    Sampler sampler;
    octree.descend(level[k].block, level[k].tape, sampler, shares[k]);
  });
  octree.expect_memory_for_faces();
  SampledBlocks all;
  for (SampledBlocks& share : shares) std::ranges::move(share, std::back_inserter(all));
  return all;
}

}  // namespace sinew::implicit
