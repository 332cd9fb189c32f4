#include "core/implicit/meshing/batched_evaluation.h"

#include <Eigen/Geometry>

#include <algorithm>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/implicit/expression/prune.h"

namespace sinew::implicit {
namespace {

/// Pruning a step costs more than running it, so it stops at this many points.
constexpr int kRunPoints = 4 * Batch::kLanes;
constexpr int kFanOut = 4;
constexpr int kProbeLevels = 3;
constexpr int kRunsInTask = kFanOut * kFanOut;

/// Prunes for ever shorter stretches of one task's points.
class Descent {
 public:
  Descent(const Points& points, int begin, int end, float margin)
      : points_(points), begin_(begin), end_(end) {
    for (int run = 0; first_of(run) < end; ++run) {
      // Four points at a time fill three SIMD vectors.
      using Four = Eigen::Array<float, 3, 4>;
      const int last = first_of(run + 1) - 1;
      Four low = points.col(last).replicate<1, 4>();
      Four high = low;
      int point = first_of(run);
      for (; point + 3 <= last; point += 4) {
        low = low.min(Four::Map(&points(0, point)));
        high = high.max(Four::Map(&points(0, point)));
      }
      Eigen::AlignedBox3f box(low.rowwise().minCoeff(), high.rowwise().maxCoeff());
      for (; point < last; ++point) box.extend(points.col(point));
      boxes_[run] = {box.min().array() - margin, box.max().array() + margin};
    }
  }

  void descend(const Tape& whole, const BatchVisitor& visit, const std::stop_token& stop,
               int run = 0, int run_count = kRunsInTask, int level = 0) {
    if (first_of(run) == end_) return;
    Eigen::AlignedBox3f box;
    for (int k = run; k < run + run_count; ++k) box.extend(boxes_[k]);
    const auto side = [&](int axis) { return Interval{box.min()[axis], box.max()[axis]}; };
    Tape& tape = tapes_[level];
    pruner_.bound(whole, {side(0), side(1), side(2)});
    pruner_.prune_into(tape);
    if (const int step = run_count / kFanOut; step > 0) {
      for (int k = 0; k < kFanOut; ++k) descend(tape, visit, stop, run + k * step, step, level + 1);
      return;
    }
    batch_.load(tape);
    for (int first = first_of(run); first < first_of(run + 1); first += Batch::kLanes) {
      throw_if_stopped(stop);
      const int count = std::min(Batch::kLanes, end_ - first);
      const float* const places = &points_(0, first);
      for (int lane = 0; lane < Batch::kLanes; ++lane) {
        const float* place = places + 3L * std::min(lane, count - 1);
        batch_.position[0][lane] = place[0];
        batch_.position[1][lane] = place[1];
        batch_.position[2][lane] = place[2];
      }
      visit(batch_, first, count);
    }
  }

 private:
  [[nodiscard]] int first_of(int run) const { return std::min(begin_ + run * kRunPoints, end_); }

  Batch batch_;
  const Points& points_;
  int begin_;
  int end_;
  std::array<Eigen::AlignedBox3f, kRunsInTask> boxes_;
  std::array<Tape, kProbeLevels> tapes_;
  Pruner pruner_;
};

}  // namespace

void evaluate_in_batches(const Tape& tape, const Points& points, double voxel_size,
                         const BatchVisitor& visit, const std::stop_token& stop) {
  const auto task = [&](int begin, int end) {
    Descent(points, begin, end, static_cast<float>(voxel_size)).descend(tape, visit, stop);
  };
  parallel_blocks(static_cast<int>(points.cols()), kRunsInTask * kRunPoints, task);
}

}  // namespace sinew::implicit
