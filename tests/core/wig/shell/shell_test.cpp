#include "client/examples/bust.h"
#include "core/wig/shell/shell_binding.h"
#include "core/wig/shell/shell_builder.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

constexpr double kScalpSize = 0.16;

void expect_closed_around(const Geometry& hair, const Geometry& shell) {
  const TriangleMesh mesh{shell.positions(),
                          Eigen::Matrix3Xi::Map(shell.corners.data(), 3, shell.element_count())};
  EXPECT_GE(std::ranges::min(twin_edges(mesh)), 0);
  for (int point = 0; point < hair.point_count(); ++point) {
    ASSERT_NEAR(winding_number(mesh, hair.position(point)), 1, 1e-9) << point;
  }
}

TEST(Shell, IsClosedOutwardAndHoldsEveryPoint) {
  for (const int strands : {1, 5, 120}) {
    SCOPED_TRACE(strands);
    const Geometry hair = examples::bob(strands);
    expect_closed_around(hair, build_shell(hair, kScalpSize));
  }
  const Geometry speck = polylines({{{1, 2, 3}}});
  expect_closed_around(speck, build_shell(speck, kScalpSize));
}

TEST(Shell, MeetsItsVertexBudget) {
  for (const int budget : {600, 2500}) {
    EXPECT_NEAR(build_shell(examples::bob(600), kScalpSize, {budget}).point_count(), budget,
                0.25 * budget);
  }
}

TEST(ShellBinding, ReproducesAnyAffineMapOfTheShell) {
  const Geometry hair = examples::bob(61, 13);
  const Geometry shell = build_shell(hair, kScalpSize, {500});
  for_each_simd_target([&] {
    const ShellBinding binding(hair, shell);
    for (unsigned seed = 0; seed < 5; ++seed) {
      const Positions m = random_points(4, seed);
      const auto affine = [&](const Vec3& p) -> Vec3 { return m.leftCols<3>() * p + m.col(3); };
      EXPECT_LT(largest_gap(binding.evaluate(mapped(shell, affine)), mapped(hair, affine)),
                1e-5 * kScalpSize)
          << "seed " << seed;
    }
  });
}

TEST(ShellBinding, FollowsAHarmonicWarpOfABall) {
  // Inside a ball, mean value coordinates come close to the harmonic function with the same
  // values on the wall; they must explain three quarters of it.
  const auto warp = [](const Vec3& p) {
    return Vec3(p + 0.1 * Vec3(p.y() * p.z(), p.x() * p.z(), p.x() * p.y()));
  };
  const Positions ends = 0.55 * random_points(40, 1);
  const Geometry hair = polylines({{ends.colwise().begin(), ends.colwise().end()}});
  const Geometry posed = ShellBinding(hair, sphere(20)).evaluate(mapped(sphere(20), warp));
  EXPECT_LT(largest_gap(posed, mapped(hair, warp)), 0.25 * largest_gap(hair, mapped(hair, warp)));
}

TEST(ShellBinding, KeepsItsPrecisionFromMillimetresToFarMetres) {
  const auto in_millimetres = [](const Vec3& p) { return Vec3(1000 * p + Vec3(0, 1600, 0)); };
  const auto far_away = [](const Vec3& p) { return Vec3(p / 1000 + Vec3(1e5, 0, 0)); };
  const Geometry hair = mapped(examples::bob(40), in_millimetres);
  const Geometry shell = build_shell(hair, 1000 * kScalpSize, {400});
  EXPECT_LT(largest_gap(ShellBinding(hair, shell).evaluate(mapped(shell, far_away)),
                        mapped(hair, far_away)),
            1e-6);
}

TEST(ShellBinding, RefusesAnOpenShellAndOneThatMissesTheHair) {
  const Geometry hair = polylines({{{0, 0, 0}, {3, 0, 0}}});
  EXPECT_THAT([&] { return ShellBinding(hair, sheet(3)); }, is_refused("is open at face"));
  EXPECT_THAT([&] { return ShellBinding(hair, sphere(8)); },
              is_refused("misses the hair", "point 1"));
}

}  // namespace
}  // namespace sinew::test
