#include "core/spatial/ray_caster.h"

#include "core/base/run_together.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(RayCaster, HitsASphereThatIsFarFromTheOrigin) {
  const Vec3 centre(1e6, 0, 0);
  const TriangleMesh mesh =
      clean(mapped(sphere(60), [&](const Vec3& p) -> Vec3 { return p + centre; })).mesh;
  RayCaster ray_caster(bounds(mesh.vertices));
  ray_caster.add_triangles(mesh);
  ray_caster.commit();
  EXPECT_NEAR(
      ray_caster.trace(centre + Vec3(0, 0.6, 5), -Vec3::UnitZ(), 10).value_or(RayHit()).distance,
      4.2, 2e-3);
  EXPECT_FALSE(ray_caster.is_blocked(centre + Vec3(0, 0.6, 5), -Vec3::UnitZ(), 4.1));
}

RayHit no_hit() { return {-1, -1, 0, Eigen::Vector2d::Zero(), Vec3::Zero()}; }

TEST(RayCaster, FindsTheSamePlacesWithAQuickIndex) {
  const TriangleMesh mesh = clean(sphere(12, 0.1)).mesh;  // Quads, and triangles at the poles.
  RayCaster ray_caster(bounds(mesh.vertices), RayCaster::Index::kQuick);
  ray_caster.add_triangles(mesh);
  ray_caster.commit();
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Vec3 goal = 0.5 * mesh.corner(t, 0) + 0.2 * mesh.corner(t, 1) + 0.3 * mesh.corner(t, 2);
    const Vec3 out = mesh.vector_area(t).normalized();
    const RayHit hit = ray_caster.trace(goal + 0.01 * out, -out, 1).value_or(no_hit());
    ASSERT_EQ(hit.primitive, t);
    EXPECT_NEAR(hit.distance, 0.01, 1e-5);
    EXPECT_LT((hit.uv - Eigen::Vector2d(0.2, 0.3)).norm(), 1e-4);
    EXPECT_GT(hit.normal.normalized().dot(out), 0.999);
  }
}

TEST(RayCaster, GivesATubesTangentForItsNormal) {
  const Geometry line = polylines({{{-1, -1, 0}, {1, 1, 0}}});
  RayCaster ray_caster(bounds(line.positions()));
  ray_caster.add_tubes(line, 0.1);
  ray_caster.commit();
  const RayHit hit = ray_caster.trace({0, 0, 1}, -Vec3::UnitZ(), 2).value_or(no_hit());
  EXPECT_NEAR(hit.normal.normalized().dot(Vec3(1, 1, 0).normalized()), 1, 1e-5);
}

RayCaster ball_ray_caster() {
  const TriangleMesh ball = clean(sphere(8)).mesh;
  RayCaster ray_caster(bounds(ball.vertices));
  ray_caster.add_triangles(ball);
  ray_caster.commit();
  return ray_caster;
}

/// Fills that many bytes of the stack with rubbish, and works below them.
template <std::size_t kBytes>
[[gnu::noinline]] void below_rubbish(const std::function<void()>& work) {
  std::array<volatile char, kBytes> rubbish{};
  for (volatile char& byte : rubbish) byte = 0x5a;
  work();
  EXPECT_EQ(rubbish.back(), 0x5a);
}

TEST(RayCaster, ALoopMayFailAfterAnEarlierOneMadeARayCaster) {
  std::optional<RayCaster> kept;
  below_rubbish<1 << 16>([&] { run_together([&] { kept = ball_ray_caster(); }, [] {}); });
  const auto fail = [] {
    std::ignore = ball_ray_caster();
    throw InputError("It failed.");
  };
  below_rubbish<1 << 18>(
      [&] { EXPECT_THAT([&] { run_together(fail, [] {}); }, is_refused("It failed.")); });
  EXPECT_TRUE(kept && kept->is_blocked(Vec3::Zero(), Vec3::UnitX(), 2));
}

}  // namespace
}  // namespace sinew::test
