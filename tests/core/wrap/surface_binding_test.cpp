#include "core/wrap/surface_binding.h"

#include <gmock/gmock.h>

#include <cmath>

#include "client/examples/arm.h"
#include "core/base/scalar.h"
#include "core/creature/skinning.h"
#include "tests/support/shapes.h"

namespace sinew::test::wrap_tests {
namespace {

TEST(SurfaceBinding, TurnsOffsetsWithEachHalfOfAFoldedStrip) {
  const auto strip_at = [](double height) {
    return grid(40, 4, [=](double u, double v) { return Vec3(4 * u - 2, v, height); });
  };
  const Geometry coat = strip_at(0.1);
  const SurfaceBinding binding(coat, strip_at(0));
  for (const double degrees : {90.0, 170.0}) {
    const Similarity place = random_similarity(3);
    const auto fold = [&](const Vec3& p) {
      return place(p.x() > 0 ? Vec3(Eigen::AngleAxisd(degrees * kDegree, Vec3::UnitY()) * p) : p);
    };
    const Geometry posed = binding.evaluate(mapped(strip_at(0), fold));
    for (int point = 0; point < coat.point_count(); ++point) {
      if (std::abs(coat.position(point).x()) < 0.6) continue;
      ASSERT_LT((posed.position(point) - fold(coat.position(point))).norm(), 1e-4) << degrees;
    }
  }
}

TEST(SurfaceBinding, TurnsARibbonsNormalsWithIt) {
  const Geometry sheet = grid(4, 4, [](double u, double v) { return Vec3(u, v, 0); });
  Geometry ribbon = polylines({{Vec3(0.5, 0.5, 0), Vec3(0.5, 0.5, 0.2)}});
  ribbon.set_attribute({"normal", Domain::kPoint, 3, std::vector<float>{1, 0, 0, 1, 0, 0}});
  const Geometry turned = mapped(sheet, [](const Vec3& p) { return Vec3(-p.y(), p.x(), p.z()); });
  const Geometry posed = SurfaceBinding(ribbon, sheet).evaluate(turned);
  EXPECT_THAT(std::get<std::vector<float>>(posed.find_attribute("normal")->values),
              testing::Pointwise(testing::FloatNear(1e-5F), std::vector<float>{0, 1, 0, 0, 1, 0}));
}

TEST(SurfaceBinding, KeepsASleeveAtItsHeightOverABentArm) {
  const Character arm = examples::arm();
  const TriangleMesh rest = clean(arm.mesh).mesh;
  const Geometry sleeve =
      to_geometry({rest.vertices + 0.004 * vertex_normals(rest), rest.triangles}, "sleeve", {});
  const Geometry bent = skinned_mesh(arm, 1);
  const Geometry posed = SurfaceBinding(sleeve, arm.mesh).evaluate(bent);
  const ClosestPointQuery before(rest);
  const ClosestPointQuery skin(clean(bent).mesh);
  int on_forearm = 0;
  for (int point = 0; point < sleeve.point_count(); ++point) {
    if (std::abs(sleeve.position(point).x() - 0.3) < 0.13) continue;  // The crook closes on itself.
    on_forearm += (posed.position(point) - sleeve.position(point)).norm() > 0.1 ? 1 : 0;
    ASSERT_NEAR(skin.closest(posed.position(point)).distance,
                before.closest(sleeve.position(point)).distance, 0.0002)
        << point;
  }
  EXPECT_GT(on_forearm, 500);
}

}  // namespace
}  // namespace sinew::test::wrap_tests
