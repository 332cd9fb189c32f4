#include "core/implicit/probe.h"

#include <Eigen/Geometry>

#include <algorithm>

#include "core/geometry/errors.h"
#include "core/geometry/parallel.h"
#include "core/implicit/prune.h"

namespace sinew::implicit {
namespace {

/// Puts two zero bits after each of the low 21.
std::uint64_t spread(std::uint64_t bits) {
  bits &= 0x1fffff;
  bits = (bits | bits << 32) & 0x1f00000000ffff;
  bits = (bits | bits << 16) & 0x1f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

/// Along a space-filling curve. A mesh's points already come in short runs of neighbours, so it is
/// enough to sort the runs.
std::vector<int> spatial_order(const Points& points, float cell) {
  constexpr int kRun = 16;
  const int count = static_cast<int>(points.cols());
  const Eigen::Vector3f corner = points.rowwise().minCoeff();
  std::vector<std::pair<std::uint64_t, int>> runs;
  runs.reserve(count / kRun + 1);
  for (int first = 0; first < count; first += kRun) {
    const Eigen::Vector3i at = ((points.col(first) - corner) / cell).cwiseMin(2e6F).cast<int>();
    runs.emplace_back(spread(at.x()) | spread(at.y()) << 1 | spread(at.z()) << 2, first);
  }
  std::ranges::sort(runs);
  std::vector<int> order;
  order.reserve(count);
  for (const auto& [key, first] : runs) {
    for (int point = first; point < std::min(first + kRun, count); ++point) order.push_back(point);
  }
  return order;
}

struct Descent {
  const Points& points;
  const std::vector<int>& order;
  const std::vector<Eigen::AlignedBox3f>& boxes;  // Of each batch.
  const std::function<void(Batch&, std::span<const int>)>& visit;
  const std::stop_token& stop;

  [[nodiscard]] std::span<const int> members(int batch) const {
    const std::span rest = std::span(order).subspan(1L * batch * Batch::kLanes);
    return rest.first(std::min<std::size_t>(rest.size(), Batch::kLanes));
  }

  void descend(const Tape& whole, int begin, int end, Pruner& pruner) const {
    throw_if_stopped(stop);
    Eigen::AlignedBox3f box;
    for (int batch = begin; batch < end; ++batch) box.extend(boxes[batch]);
    const auto side = [&](int axis) { return Interval{box.min()[axis], box.max()[axis]}; };
    pruner.bound(whole, {side(0), side(1), side(2)});
    const Tape tape = pruner.pruned();
    if (end - begin > 1) {
      const int step = (end - begin + 5) / 6;
      for (int first = begin; first < end; first += step)
        descend(tape, first, std::min(first + step, end), pruner);
      return;
    }
    Batch batch(tape);
    const std::span<const int> own = members(begin);
    for (std::size_t lane = 0; lane < Batch::kLanes; ++lane) {
      const int point = own[std::min(lane, own.size() - 1)];
      for (int axis = 0; axis < 3; ++axis) batch.position[axis][lane] = points(axis, point);
    }
    visit(batch, own);
  }
};

}  // namespace

void probe(const Tape& tape, const Points& points, double voxel_size,
           const std::function<void(Batch&, std::span<const int>)>& visit,
           const std::stop_token& stop) {
  if (points.cols() == 0) return;
  const auto margin = static_cast<float>(voxel_size);
  const std::vector<int> order = spatial_order(points, 8 * margin);
  const int batch_count = static_cast<int>((order.size() + Batch::kLanes - 1) / Batch::kLanes);
  std::vector<Eigen::AlignedBox3f> boxes(batch_count);
  const Descent descent{points, order, boxes, visit, stop};
  parallel_blocks(batch_count, 36, [&](int begin, int end) {
    for (int batch = begin; batch < end; ++batch) {
      Eigen::AlignedBox3f& box = boxes[batch];
      for (const int point : descent.members(batch)) box.extend(points.col(point));
      box = {box.min().array() - margin, box.max().array() + margin};
    }
    Pruner pruner;
    descent.descend(tape, begin, end, pruner);
  });
}

}  // namespace sinew::implicit
