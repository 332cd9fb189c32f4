#include "core/solve/arap_solver.h"

#include <gtest/gtest.h>

#include "core/solve/laplacian.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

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
