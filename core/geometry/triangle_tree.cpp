#include "core/geometry/triangle_tree.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <span>

#include "core/geometry/parallel.h"
#include "core/geometry/triangle_mesh.h"

namespace sinew {
namespace {

constexpr int kWidth = TriangleTree::kWidth;

/// Splits at powers of two, so that every aligned run of 16, 256, ... triangles is compact.
void sort_into_clusters(std::span<int> order, const Points& centres) {
  if (order.size() <= kWidth) return;
  Eigen::AlignedBox3f box;
  for (const int t : order) box.extend(Eigen::Vector3f(centres.col(t)));
  int axis = 0;
  box.sizes().maxCoeff(&axis);
  const std::size_t half = std::bit_floor(order.size() - 1);
  std::ranges::nth_element(order, order.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](int t) { return centres(axis, t); });
  parallel_for(2, order.size() > 4096 ? 1 : 2, [&](int side) {
    sort_into_clusters(side == 0 ? order.first(half) : order.subspan(half), centres);
  });
}

void set_lane(TriangleTree::Vectors& vectors, int lane, const Eigen::Vector3f& value) {
  for (int axis = 0; axis < 3; ++axis) vectors[axis][lane] = value[axis];
}

}  // namespace

TriangleTree::TriangleTree(const TriangleMesh& mesh) {
  const Eigen::AlignedBox3d box = bounds(mesh.vertices);
  Vec3::Map(centre.data()) = box.center();
  inverse_size = 1 / box.diagonal().norm();
  const auto local = [&](const Vec3& p) -> Eigen::Vector3f {
    return ((p - box.center()) * inverse_size).cast<float>();
  };

  Points centres(3, mesh.triangle_count());
  for (int t = 0; t < mesh.triangle_count(); ++t) centres.col(t) = local(mesh.centre(t));
  triangle_of_lane.resize(mesh.triangle_count());
  std::iota(triangle_of_lane.begin(), triangle_of_lane.end(), 0);
  sort_into_clusters(triangle_of_lane, centres);
  leaves.resize((triangle_of_lane.size() + kWidth - 1) / kWidth);
  triangle_of_lane.resize(leaves.size() * kWidth, triangle_of_lane.back());

  std::vector<Eigen::AlignedBox3f> boxes(leaves.size());
  parallel_for(static_cast<int>(leaves.size()), 256, [&](int leaf) {
    for (int lane = 0; lane < kWidth; ++lane) {
      const int t = triangle_of_lane[leaf * kWidth + lane];
      set_lane(leaves[leaf].normal, lane, mesh.vector_area(t).normalized().cast<float>());
      for (int k = 0; k < 3; ++k) {
        const Eigen::Vector3f corner = local(mesh.corner(t, k));
        const float edge = (local(mesh.corner(t, (k + 1) % 3)) - corner).squaredNorm();
        set_lane(leaves[leaf].corners[k], lane, corner);
        leaves[leaf].inverse_squared_edges[k][lane] = 1 / std::max(edge, 1e-20F);
        boxes[leaf].extend(corner);
      }
    }
  });

  do {
    std::vector<Eigen::AlignedBox3f> parents((boxes.size() + kWidth - 1) / kWidth);
    boxes.resize(parents.size() * kWidth);  // An empty box is infinitely far from any point.
    std::vector<Boxes>& level = levels.emplace_back(parents.size());
    for (int child = 0; child < std::ssize(boxes); ++child) {
      set_lane(level[child / kWidth].low, child % kWidth, boxes[child].min());
      set_lane(level[child / kWidth].high, child % kWidth, boxes[child].max());
      parents[child / kWidth].extend(boxes[child]);
    }
    boxes = std::move(parents);
  } while (boxes.size() > 1);
}

}  // namespace sinew
