#include "core/picture/rasteriser.h"

#include <gtest/gtest.h>

#include "tests/support/shapes.h"

namespace sinew {
namespace {

TEST(Rasteriser, SeesWhatRaysDo) {
  const TriangleMesh ball = clean(test::sphere(12)).mesh;
  const Geometry curves =
      test::polylines({{{-3, -1, 0}, {0, 1.2, 0.5}, {0.4, -0.3, 1.5}}, {{1, -1, 0}, {1, 1, 0}}});
  const std::vector<Drawable> objects = {{.mesh = &ball}, {.curves = &curves, .radius = 0.03}};
  RayCaster ray_caster(bounds(ball.vertices));
  ray_caster.add_triangles(ball);
  ray_caster.add_tubes(curves, 0.03);
  ray_caster.commit();
  for (const double angle : {0.0, 0.7, 2.5}) {
    const Mat3 axes = Eigen::AngleAxisd(angle, Vec3(1, 2, 3).normalized()).toRotationMatrix();
    const Camera camera{Vec3(0.21, 0.13, 0), axes, 2.2, 5, 48};
    const Rasteriser raster(objects, camera, 3, {});
    std::array<int, 2> agreed{};
    int disputed = 0;
    for (int sample = 0; sample < 3 * 48 * 48; ++sample) {
      const Eigen::Vector2d place = raster.place(sample / 48, sample % 48);
      const auto seen = raster.hit(sample / 48, sample % 48);
      const auto traced =
          ray_caster.trace(camera.ray_start(place.x(), place.y()), -axes.col(2), 10);
      if (!seen && !traced) continue;
      if (!seen || !traced || seen->object != traced->object ||
          seen->primitive != traced->primitive) {
        ++disputed;
        continue;
      }
      ++agreed[seen->object];
      EXPECT_NEAR(seen->distance, traced->distance, 1e-3);
      EXPECT_NEAR(seen->uv.x(), traced->uv.x(), 5e-3);  // Embree works in floats.
    }
    EXPECT_GT(agreed[0], 3000);
    EXPECT_GT(agreed[1], 50);
    EXPECT_LT(disputed, 20) << "angle " << angle;  // On an edge, or at a strand's joint.
    EXPECT_TRUE(raster.hides(Vec3::Zero()));
    EXPECT_FALSE(raster.hides(2 * axes.col(2)));
  }
}

}  // namespace
}  // namespace sinew
