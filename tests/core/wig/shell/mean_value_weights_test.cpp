#include <gtest/gtest.h>

#include "core/wig/kernels.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(MeanValueWeights, MatchTheirFormulaForNearAndFarFaces) {
  const TriangleMesh mesh = clean(sphere(16)).mesh;
  const Vec3 point(0.31, -0.52, 0.63);
  kernels::Cage cage;
  for (const auto& v : mesh.vertices.colwise()) cage.vertices.push_back({v.x(), v.y(), v.z()});
  // Each face's mean direction, as a sum of the ways to its corners.
  Eigen::VectorXd expected = Eigen::VectorXd::Zero(mesh.vertex_count());
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Eigen::Vector3i corners = mesh.triangles.col(t);
    cage.triangles.push_back({corners[0], corners[1], corners[2]});
    cage.opposite_edges.push_back({3 * t, 3 * t + 1, 3 * t + 2});
    const Mat3 offsets = mesh.vertices(Eigen::all, corners).colwise() - point;
    Vec3 mean = Vec3::Zero();
    for (int k = 0; k < 3; ++k) {
      cage.edges.push_back({corners[(k + 1) % 3], corners[(k + 2) % 3]});
      const Vec3 a = offsets.col((k + 1) % 3).normalized();
      const Vec3 b = offsets.col((k + 2) % 3).normalized();
      mean += std::acos(a.dot(b)) * a.cross(b).normalized();
    }
    expected(corners) += Vec3(offsets.inverse() * mean);
  }
  expected /= expected.sum();
  for_each_simd_target([&] {
    Eigen::VectorXf weights(mesh.vertex_count());
    kernels::mean_value_weights(cage, point.data(), 1, weights.size(), weights.data());
    EXPECT_LT((weights.cast<double>().array() / expected.array() - 1).abs().maxCoeff(), 1e-6);
  });
}

}  // namespace
}  // namespace sinew::test
