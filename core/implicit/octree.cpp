#include "core/implicit/octree.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "core/geometry/errors.h"
#include "core/geometry/hashed.h"
#include "core/geometry/parallel.h"
#include "core/implicit/probe.h"
#include "core/implicit/prune.h"

namespace sinew::implicit {
namespace {

constexpr int kLeafSide = 8;
constexpr double kLeafVoxels = 512;
constexpr double kMostSteps = 1e12;
constexpr double kMostCrossings = 3e7;

struct Branch {
  Block block;
  Tape tape;
};

struct Cost {
  double voxels = 0;
  double steps = 0;
  double crossings = 0;
};

class Octree {
 public:
  Octree(const Lattice& lattice, const std::string& source, const std::stop_token& stop)
      : lattice_(lattice), source_(source), stop_(stop) {}

  /// The eighths of a block that the surface may reach. Those inside go to `sink`, if there is one.
  std::vector<Branch> split(const Branch& parent, Pruner& pruner, BlockSink* sink) const {
    throw_if_stopped(stop_);
    std::vector<Branch> branches;
    const int side = parent.block.side / 2;
    for (int k = 0; k < 8; ++k) {
      const Block block{parent.block.corner + side * Eigen::Vector3i(k >> 2, k >> 1 & 1, k & 1),
                        side};
      if ((block.corner.array() >= lattice_.counts.array()).any()) continue;
      // One sample more all round, so that both ends of any edge that changes sign are sampled.
      const auto along = [&](int axis) {
        return Interval{lattice_.position(axis, block.corner[axis] - 1),
                        lattice_.position(axis, block.corner[axis] + side)};
      };
      const Interval field = pruner.bound(parent.tape, {along(0), along(1), along(2)});
      if (field.may_be_nan || (field.low < 0 && field.high >= 0)) {
        branches.push_back({block, pruner.pruned()});
      } else if (field.high < 0 && sink != nullptr) {
        sink->add_inside(block);
      }
    }
    return branches;
  }

  void descend(const Branch& branch, Pruner& pruner, BlockSink& sink) {
    if (branch.block.side > kLeafSide) {
      for (const Branch& child : split(branch, pruner, &sink)) descend(child, pruner, sink);
      return;
    }
    const BlockValues values = sample(branch);
    const Cost cost = cost_of(branch, values);
    require_affordable({voxels_ += cost.voxels, steps_ += cost.steps, crossings_ += cost.crossings},
                       1);
    sink.add_sampled(branch.block, values);
  }

  /// Refuses hopeless work before it starts, from random paths down the tree: Knuth, "Estimating
  /// the Efficiency of Backtrack Programs", 1975.
  void require_likely_affordable(const Branch& root) const {
    constexpr int kPaths = 24;
    const double most_voxels = lattice_.counts.cast<double>().prod();
    if (most_voxels < kMostCrossings &&
        most_voxels * static_cast<double>(root.tape.code.size()) < kMostSteps)
      return;
    Pruner pruner;
    const std::vector<Branch> top = split(root, pruner, nullptr);
    Cost mean;
    for (int path = 0; path < kPaths; ++path) {
      double weight = 1.0 / kPaths;
      for (std::vector<Branch> level = top; !level.empty();) {
        const auto count = static_cast<double>(level.size());
        const Branch chosen = level[static_cast<int>(count * hashed(path, level[0].block.side, 0))];
        weight *= count;
        if (chosen.block.side > kLeafSide) {
          level = split(chosen, pruner, nullptr);
          continue;
        }
        const Cost cost = cost_of(chosen, sample(chosen));
        mean = {mean.voxels + weight * cost.voxels, mean.steps + weight * cost.steps,
                mean.crossings + weight * cost.crossings};
        break;
      }
    }
    require_affordable(mean, 3);
  }

 private:
  static Cost cost_of(const Branch& leaf, const BlockValues& values) {
    int crossings = 0;
    for (int k = 0; k < 448; ++k)
      crossings += static_cast<int>((values[k] < 0) != (values[k + 64] < 0));
    // Only the edges along X are counted, which are about a third.
    return {kLeafVoxels, kLeafVoxels * static_cast<double>(leaf.tape.code.size()), 3.0 * crossings};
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

  [[nodiscard]] BlockValues sample(const Branch& leaf) const {
    std::array<std::array<float, kLeafSide>, 3> along{};
    for (int axis = 0; axis < 3; ++axis) {
      for (int k = 0; k < kLeafSide; ++k)
        along[axis][k] = lattice_.position(axis, leaf.block.corner[axis] + k);
    }
    Batch batch(leaf.tape);
    for (int lane = 0; lane < Batch::kLanes; lane += kLeafSide) {
      std::fill_n(&batch.position[1][lane], kLeafSide, along[1][lane >> 3 & 7]);
      std::ranges::copy(along[2], &batch.position[2][lane]);
    }
    BlockValues values;
    for (int first = 0; first < std::ssize(values); first += Batch::kLanes) {
      lanes(batch.position[0]).head<64>() = along[0][first >> 6];
      lanes(batch.position[0]).tail<64>() = along[0][(first >> 6) + 1];
      batch.run();
      auto own = Lanes::Map(&values[first]);
      own = lanes(batch.value(0));
      if (!std::isfinite(own.sum())) mend(batch, own);
    }
    return values;
  }

  /// Sound fields are often 0/0 at a point or along a line, so a NaN gets a second try beside it.
  void mend(Batch& batch, Eigen::Map<Lanes> values) const {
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

void sample_near_surface(const Tape& tape, const Lattice& lattice, const std::string& source,
                         const std::function<BlockSink&()>& new_sink, const std::stop_token& stop) {
  const unsigned side = std::bit_ceil<unsigned>(std::max(lattice.counts.maxCoeff(), 2 * kLeafSide));
  std::vector<Branch> level = {{{Eigen::Vector3i::Zero(), static_cast<int>(side)}, tape}};
  Octree octree(lattice, source, stop);
  octree.require_likely_affordable(level.front());

  Pruner top_pruner;
  BlockSink& top_sink = new_sink();
  while (!level.empty() && level.size() < 100 && level.front().block.side > kLeafSide) {
    std::vector<Branch> next;
    for (const Branch& branch : level)
      std::ranges::move(octree.split(branch, top_pruner, &top_sink), std::back_inserter(next));
    level = std::move(next);
  }
  std::vector<BlockSink*> sinks(level.size());
  for (BlockSink*& sink : sinks) sink = &new_sink();
  parallel_for(static_cast<int>(level.size()), 1, [&](int k) {
    Pruner pruner;
    octree.descend(level[k], pruner, *sinks[k]);
  });
}

}  // namespace sinew::implicit
