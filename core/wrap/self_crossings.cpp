#include "core/wrap/self_crossings.h"

#include <bit>

#include "core/base/parallel.h"
#include "core/spatial/median_split.h"
#include "core/spatial/triangle_contact.h"

namespace sinew {
namespace {

constexpr int kTrianglesPerLeaf = 8;
constexpr std::size_t kMostCrossingsOfOne = 8;

/// A complete binary tree of boxes over triangles in k-d order. Node k has children 2k and 2k + 1.
class BoxTree {
 public:
  explicit BoxTree(const TriangleMesh& mesh)
      : mesh_(mesh),
        origin_(mesh.vertices.rowwise().mean()),
        points_((mesh.vertices.colwise() - origin_).cast<float>()),
        order_(mesh.triangle_count()),
        boxes_(mesh.triangle_count()),
        first_leaf_(static_cast<int>(std::bit_ceil(order_.size() / kTrianglesPerLeaf + 1))),
        nodes_(2L * first_leaf_) {
    for (int t = 0; t < mesh.triangle_count(); ++t) {
      const Eigen::Vector3f centre = (mesh.centre(t) - origin_).cast<float>();
      order_[t] = {{centre.x(), centre.y(), centre.z()}, t};
    }
    sort_by_median_splits<3>(order_);
    for (int k = 0; k < mesh.triangle_count(); ++k) {
      for (const Eigen::Vector3f& corner : corners(order_[k].number)) boxes_[k].extend(corner);
      nodes_[first_leaf_ + k / kTrianglesPerLeaf].extend(boxes_[k]);
    }
    for (std::size_t node = first_leaf_ - 1; node > 0; --node)
      nodes_[node] = nodes_[2 * node].merged(nodes_[2 * node + 1]);
  }

  /// Of the triangle at `rank` in the tree's order, with those after it.
  [[nodiscard]] std::vector<SelfCrossing> crossings_of(int rank) const {
    std::vector<SelfCrossing> found;
    const int leaf = first_leaf_ + rank / kTrianglesPerLeaf;
    search(leaf, rank, found);
    for (int node = leaf; node > 1; node /= 2) {
      if (node % 2 == 0) search(node + 1, rank, found);
    }
    return found;
  }

 private:
  [[nodiscard]] TriangleCorners corners(int t) const {
    const auto own = mesh_.triangles.col(t);
    return {points_.col(own[0]), points_.col(own[1]), points_.col(own[2])};
  }

  void search(int node, int rank, std::vector<SelfCrossing>& found) const {
    if (found.size() >= kMostCrossingsOfOne || !nodes_[node].intersects(boxes_[rank])) return;
    if (node < first_leaf_) {
      search(2 * node, rank, found);
      return search(2 * node + 1, rank, found);
    }
    const int begin = (node - first_leaf_) * kTrianglesPerLeaf;
    const int end = std::min(begin + kTrianglesPerLeaf, mesh_.triangle_count());
    const int own = order_[rank].number;
    for (int k = std::max(begin, rank + 1); k < end; ++k) {
      const int other = order_[k].number;
      const auto is_shared = [&](int vertex) {
        return (mesh_.triangles.col(other).array() == vertex).any();
      };
      if (!boxes_[k].intersects(boxes_[rank]) ||
          std::ranges::any_of(mesh_.triangles.col(own), is_shared))
        continue;
      const TriangleCorners a = corners(own);
      const TriangleCorners b = corners(other);
      if (!has_area(a) || !has_area(b)) continue;
      if (const std::optional<Vec3> place = triangle_contact(a, b))
        found.push_back({std::min(own, other), std::max(own, other), *place + origin_});
    }
  }

  const TriangleMesh& mesh_;
  Vec3 origin_;
  Eigen::Matrix3Xf points_;
  std::vector<NumberedPoint<3>> order_;
  std::vector<Eigen::AlignedBox3f> boxes_;
  int first_leaf_;
  std::vector<Eigen::AlignedBox3f> nodes_;
};

}  // namespace

std::vector<SelfCrossing> self_crossings(const TriangleMesh& mesh) {
  const BoxTree tree(mesh);
  std::vector<std::vector<SelfCrossing>> of_each(mesh.triangle_count());
  parallel_for(mesh.triangle_count(), 1024,
               [&](int rank) { of_each[rank] = tree.crossings_of(rank); });
  std::vector<SelfCrossing> all;
  for (const auto& own : of_each) all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace sinew
