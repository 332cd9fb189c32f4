#include "core/spatial/triangle_bvh.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/mesh/triangle_mesh.h"
#include "core/spatial/median_split.h"

namespace sinew {
namespace {

constexpr int kWidth = TriangleBvh::kWidth;

void set_lane(TriangleBvh::Vectors& vectors, int lane, const Eigen::Vector3f& value) {
  for (int axis = 0; axis < 3; ++axis) vectors[axis][lane] = value[axis];
}

}  // namespace

TriangleBvh::TriangleBvh(const TriangleMesh& mesh) {
  const Eigen::AlignedBox3d box = bounds(mesh.vertices);
  Vec3::Map(centre.data()) = box.center();
  inverse_size = 1 / box.diagonal().norm();
  const auto local = [&](const Vec3& p) -> Eigen::Vector3f {
    return ((p - box.center()) * inverse_size).cast<float>();
  };

  Points vertices(3, mesh.vertex_count());
  for (int v = 0; v < mesh.vertex_count(); ++v) vertices.col(v) = local(mesh.vertices.col(v));
  std::vector<NumberedPoint<3>> centres(mesh.triangle_count());
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const auto corner = [&](int k) { return vertices.col(mesh.triangles(k, t)); };
    Eigen::Vector3f::Map(centres[t].at.data()) = (corner(0) + corner(1) + corner(2)) / 3;
    centres[t].number = t;
  }
  sort_by_median_splits<3>(centres);
  leaves.resize((centres.size() + kWidth - 1) / kWidth);
  triangle_of_lane.resize(leaves.size() * kWidth, centres.back().number);
  std::ranges::transform(centres, triangle_of_lane.begin(), &NumberedPoint<3>::number);

  std::vector<Eigen::AlignedBox3f> boxes(leaves.size());
  parallel_for(static_cast<int>(leaves.size()), 256, [&](int leaf) {
    for (int lane = 0; lane < kWidth; ++lane) {
      const int t = triangle_of_lane[leaf * kWidth + lane];
      set_lane(leaves[leaf].normal, lane, mesh.vector_area(t).normalized().cast<float>());
      for (int k = 0; k < 3; ++k) {
        const Eigen::Vector3f corner = vertices.col(mesh.triangles(k, t));
        const float edge = (vertices.col(mesh.triangles((k + 1) % 3, t)) - corner).squaredNorm();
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
