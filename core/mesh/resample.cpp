#include "core/mesh/resample.h"

#include <map>
#include <unordered_map>

namespace sinew {

Points resampled(const Eigen::Ref<const Points>& line, int count) {
  const Eigen::Index segments = line.cols() - 1;
  if (segments == 0) return line.replicate(1, count);
  const Eigen::RowVectorXf lengths =
      (line.rightCols(segments) - line.leftCols(segments)).colwise().norm();
  const double step = lengths.sum() / static_cast<float>(count - 1);
  Points result(3, count);
  Eigen::Index segment = 0;
  double walked = 0;
  for (int k = 0; k < count; ++k) {
    for (; segment + 1 < segments && walked + lengths[segment] < k * step; ++segment)
      walked += lengths[segment];
    result.col(k) =
        line.col(segment) + static_cast<float>(k * step - walked) *
                                (line.col(segment + 1) - line.col(segment)).normalized();
  }
  return result;
}

std::optional<TriangleMesh> split_long_edges(TriangleMesh mesh, double longest) {
  constexpr std::size_t kMostSplits = 500'000;
  std::vector<Vec3> vertices(mesh.vertices.colwise().begin(), mesh.vertices.colwise().end());
  std::vector<Eigen::Vector3i> pending(mesh.triangles.colwise().begin(),
                                       mesh.triangles.colwise().end());
  // Every long edge is halved at a shared vertex, so neighbours agree with no further bookkeeping.
  std::map<std::pair<int, int>, int> middles;
  std::vector<int> done;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    if (middles.size() > kMostSplits) return std::nullopt;
    const Eigen::Vector3i triangle = pending[next];
    Vec3 lengths;
    for (int k = 0; k < 3; ++k) {
      lengths[k] = (vertices[triangle[k]] - vertices[triangle[(k + 1) % 3]]).norm();
    }
    int k = 0;
    if (lengths.maxCoeff(&k) <= longest) {
      done.insert(done.end(), triangle.begin(), triangle.end());
      continue;
    }
    const int a = triangle[k];
    const int b = triangle[(k + 1) % 3];
    const int c = triangle[(k + 2) % 3];
    const auto [middle, added] = middles.try_emplace(std::minmax(a, b), vertices.size());
    if (added) vertices.emplace_back(Vec3((vertices[a] + vertices[b]) / 2));
    pending.emplace_back(a, middle->second, c);
    pending.emplace_back(middle->second, b, c);
  }
  mesh.vertices = Positions::Map(vertices.front().data(), 3, std::ssize(vertices));
  mesh.triangles = Eigen::Matrix3Xi::Map(done.data(), 3, std::ssize(done) / 3);
  return mesh;
}

TriangleMesh cluster_vertices(const TriangleMesh& mesh, double cell) {
  const Vec3 corner = bounds(mesh.vertices).min();
  std::unordered_map<std::int64_t, Eigen::Vector4d> sums;
  for (const auto& vertex : mesh.vertices.colwise()) {
    sums.try_emplace(cell_key(vertex - corner, cell), Eigen::Vector4d::Zero()).first->second +=
        Vec3(vertex - corner).homogeneous();
  }
  TriangleMesh snapped = mesh;
  for (auto vertex : snapped.vertices.colwise()) {
    vertex = corner + sums.at(cell_key(vertex - corner, cell)).hnormalized();
  }
  return clean(to_geometry(snapped, "a simplified mesh", {})).mesh;
}

}  // namespace sinew
