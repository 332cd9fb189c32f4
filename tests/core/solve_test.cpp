#include <Eigen/SparseCholesky>

#include <random>

#include "core/solve/arap_solver.h"
#include "core/solve/laplacian.h"
#include "tests/support/checks.h"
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

TEST(Rotations, MatchTheSingularValueDecomposition) {
  constexpr int kCount = 301;
  MatrixField matrices = MatrixField::Zero(12, kCount);
  for (int k = 0; k < kCount; ++k) {
    Mat3 matrix = random_points(3, k) * std::pow(10.0, k % 13 - 6);
    if (k % 3 == 0) matrix.col(1).setZero();  // As for a flat cell.
    matrix_at(matrices, k) = matrix;
  }
  for_each_simd_target([&] {
    MatrixField rotations = constant_field(Mat3::Identity(), kCount);
    fit_rotations(matrices, rotations);
    for (int k = 0; k < kCount; ++k) {
      EXPECT_LT((matrix_at(rotations, k) - nearest_rotation(matrix_at(matrices, k))).norm(), 1e-6)
          << "seed " << k;
    }
  });
}

TEST(Rotations, StayAsTheyWereWhereNoneIsNearest) {
  const Mat3 before = random_similarity(1).rotation;
  for (const Mat3& matrix : {Mat3(Mat3::Zero()), Mat3(Mat3::Ones()), Mat3(-Mat3::Identity())}) {
    MatrixField rotations = constant_field(before, 1);
    fit_rotations(constant_field(matrix, 1), rotations);
    EXPECT_EQ(Mat3(matrix_at(rotations, 0)), before) << matrix;
  }
}

TEST(PolygonLaplacian, HasThePublishedRowForASquareAndCotangentsForATriangle) {
  Positions square(3, 4);
  square << 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0;
  EXPECT_TRUE(
      polygon_laplacian(square).row(0).isApprox(Eigen::RowVector4d(1.5, -1, 0.5, -1), 1e-12));
  const Positions p = random_points(3, 4);
  const Eigen::MatrixXd laplacian = polygon_laplacian(p);
  EXPECT_TRUE(Vec3(-laplacian(0, 1), -laplacian(1, 2), -laplacian(2, 0))
                  .isApprox(cotangent_weights(p.col(0), p.col(1), p.col(2)), 1e-12));
}

TEST(PolygonLaplacian, IsSymmetricAndSemiDefiniteWithZeroRowSums) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Eigen::MatrixXd laplacian =
        polygon_laplacian(random_points(4 + static_cast<int>(seed % 5), seed));
    const double tolerance = 1e-12 * laplacian.norm();
    EXPECT_LT((laplacian - laplacian.transpose()).norm(), tolerance) << "seed " << seed;
    EXPECT_LT(laplacian.rowwise().sum().norm(), tolerance) << "seed " << seed;
    const Eigen::MatrixXd probes = random_points(static_cast<int>(laplacian.rows()), seed + 50);
    EXPECT_GT(probes.lazyProduct(laplacian).cwiseProduct(probes).rowwise().sum().minCoeff(), 0)
        << "seed " << seed;
  }
}

/// The spokes-and-rims energy, written out from its definition.
double distortion(const TriangleMesh& rest, const ArapSolver::State& state) {
  double sum = 0;
  for (int t = 0; t < rest.triangle_count(); ++t) {
    const Vec3 weights = cotangent_weights(rest.corner(t, 0), rest.corner(t, 1), rest.corner(t, 2));
    for (int k = 0; k < 9; ++k) {
      const int a = rest.triangles(k % 3, t);
      const int b = rest.triangles((k + 1) % 3, t);
      const Vec3 wanted = matrix_at(state.rotations, rest.triangles(k / 3, t)) *
                          (rest.vertices.col(a) - rest.vertices.col(b));
      sum += weights[k % 3] *
             ((state.positions.col(a) - state.positions.col(b)).head<3>() - wanted).squaredNorm();
    }
  }
  return sum;
}

TEST(ArapSolver, NeverRaisesTheDistortionOrMovesAHeldVertex) {
  const TriangleMesh rest = clean(sphere(16, 0.2)).mesh;
  std::vector<bool> held(rest.vertex_count());
  Positions guess = rest.vertices;
  for (int v = 0; v < rest.vertex_count(); ++v) {
    held[v] = std::abs(guess(1, v)) > 0.8;
    if (guess(1, v) > 0.8) guess(0, v) += 0.7;
  }
  const ArapSolver solver(rest, held);
  ArapSolver::State state = ArapSolver::start(guess);
  const double first = distortion(rest, state);
  double last = first;
  for (int round = 0; round < 30; ++round) {
    solver.improve(state);
    EXPECT_LE(distortion(rest, state), last * (1 + 1e-12));
    last = distortion(rest, state);
  }
  EXPECT_LT(last, first / 4);
  for (int v = 0; v < rest.vertex_count(); ++v) {
    if (!held[v]) continue;
    ASSERT_EQ(Vec3(state.positions.col(v).head<3>()), Vec3(guess.col(v)));
  }
}

TEST(ArapSolver, LeavesARigidMotionAlone) {
  const TriangleMesh rest = clean(sphere(10, 0.2)).mesh;
  std::vector<bool> held(rest.vertex_count());
  held[0] = true;
  const ArapSolver solver(rest, held, {{3, 90, 0.5}});
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Positions moved =
        Similarity{random_similarity(seed).rotation, 1, {1, 2, 3}}.apply(rest.vertices);
    ArapSolver::State state = ArapSolver::start(moved);
    solver.improve(state);
    EXPECT_LT(largest_gap(state.positions.topRows<3>(), moved), 1e-9) << "seed " << seed;
  }
}

}  // namespace
}  // namespace sinew::test
