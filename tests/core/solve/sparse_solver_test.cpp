#include <Eigen/SparseCholesky>
#include <gtest/gtest.h>

#include <random>

#include "core/geometry/errors.h"
#include "core/solve/laplacian.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(SparseSolver, MeetsItsEquationsAndKeepsHeldValues) {
  // Large enough to be split into branches.
  const TriangleMesh mesh = clean(sphere(50, 0.2)).mesh;
  std::vector<Entry<double>> entries;
  for (const auto& triangle : mesh.triangles.colwise())
    add_spring(triangle[0], triangle[1], 1, entries);
  std::vector<bool> held(mesh.vertex_count());
  for (int v = 0; v < mesh.vertex_count(); ++v) {
    held[v] = v % 97 == 0;
    entries.push_back({v, v, 0.01});
  }
  const MatrixField given =
      random_points(4 * mesh.vertex_count(), 1).reshaped(12, mesh.vertex_count());

  for_each_simd_target([&] {
    const SparseSolver solver(entries, held);
    MatrixField wide = given;
    VectorField narrow = given.topRows<4>();
    solver.solve(wide);
    solver.solve(narrow);
    MatrixField product = MatrixField::Zero(12, mesh.vertex_count());
    for (const auto& [row, column, weight] : entries) product.col(row) += weight * wide.col(column);
    for (int v = 0; v < mesh.vertex_count(); ++v) {
      ASSERT_LT(((held[v] ? wide : product).col(v) - given.col(v)).norm(), 1e-10) << v;
    }
    EXPECT_TRUE(narrow.isApprox(wide.topRows<4>(), 1e-12));
  });
}

/// Springs in the shapes that strain an elimination tree: a chain, a star, a clique, loose pairs.
std::vector<Entry<double>> odd_springs(int count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Entry<double>> entries;
  for (int k = 0; k < count; ++k) {
    entries.push_back({k, k, 0.1});
    const std::array<int, 5> partners = {k - 1, 0, k % 2 == 1 ? k - 1 : k,
                                         static_cast<int>(random() % count), k / 3};
    for (int link = 0; link <= static_cast<int>(seed % 3); ++link) {
      const int partner = partners[(seed + link) % partners.size()];
      if (partner >= 0 && partner != k)
        add_spring(k, partner, 1 + static_cast<double>(random() % 9), entries);
    }
    for (int other = 0; other < k && seed % 7 == 6; ++other) add_spring(k, other, 1, entries);
  }
  return entries;
}

TEST(SparseSolver, AgreesWithEigensOnAnyPattern) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const int count = seed % 7 == 6 ? 300 : 1 + static_cast<int>(seed * seed * 2);
    const std::vector<Entry<double>> entries = odd_springs(count, seed);
    std::vector<Eigen::Triplet<double>> triplets;
    triplets.reserve(entries.size());
    for (const auto& [row, column, weight] : entries) triplets.emplace_back(row, column, weight);
    Eigen::SparseMatrix<double> matrix(count, count);
    matrix.setFromTriplets(triplets.begin(), triplets.end());
    const Eigen::SimplicialLLT<Eigen::SparseMatrix<double>> library(matrix);
    VectorField field = padded(random_points(count, seed));
    const Eigen::VectorXd expected = library.solve(Eigen::VectorXd(field.row(1)));
    SparseSolver(entries, std::vector<bool>(count)).solve(field);
    EXPECT_TRUE(field.row(1).transpose().isApprox(expected, 1e-9)) << "seed " << seed;
  }
}

TEST(SparseSolver, RefusesAMatrixThatIsNotPositiveDefinite) {
  for (const double diagonal : {0.5, 0.0, std::nan("")}) {
    const std::vector<Entry<double>> entries = {{0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, diagonal}};
    EXPECT_THROW(SparseSolver(entries, {false, false}), SolveError) << diagonal;
  }
  EXPECT_THROW(SparseSolver({{0, 0, 1}}, {false, false}), SolveError);
}

}  // namespace
}  // namespace sinew::test
