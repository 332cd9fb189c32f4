#include "core/implicit/meshing/part_masks.h"

#include <gtest/gtest.h>

#include <numbers>

#include "core/geometry/point_values.h"
#include "core/implicit/meshing/mesher.h"
#include "core/implicit/shapes/shapes.h"
#include "core/implicit/volume/regions.h"
#include "core/spatial/closest_point.h"
#include "tests/core/implicit/fields.h"
#include "tests/support/solids.h"

namespace sinew::implicit::field_tests {
namespace {

using std::numbers::pi;
using test::is_closed;
using test::volume_of;

TEST(Parts, AreMaskedByFieldAndByVolumeAlike) {
  Shapes shapes = {{"head", Sphere{1}}, {"eye", Sphere{0.3}, {0, 0, 0.9}}};
  shapes[1].parts = {"eyes"};
  shapes[1].blend = 0;
  const Field field = field_of(shapes);
  const Geometry whole = mesh_of(field, 0.04);
  const Geometry eye = mesh_of(field, 0.04, Motion::kNone, "eyes");
  Geometry region = isolate_region({{&eye, Operation::kUnion, 1}});
  EXPECT_NEAR(volume_of(region) / (4 * pi / 3 * std::pow(0.34, 3)), 1, 0.03);
  region.set_attribute(constant_attribute("eyes", 1));
  for (const Geometry& painted :
       {paint_masks(whole, field, {}), transfer_attributes(region, whole, {"eyes"})}) {
    const auto mask = point_values(painted, "eyes", 1);
    for (int v = 0; v < whole.point_count(); ++v) {
      const double gap = (whole.position(v) - shapes[1].translate).norm() - 0.3;
      if (gap < 0.02 || gap > 0.13) {
        ASSERT_NEAR(mask(0, v), gap < 0.02 ? 1 : 0, 1e-3) << gap;
      }
    }
  }
  const Geometry socket = isolate_region({{&whole}, {&eye, Operation::kSubtract, 1}});
  EXPECT_TRUE(is_closed(socket));
  EXPECT_GT(ClosestPointQuery(test::fan_triangles(socket)).closest(shapes[1].translate).distance,
            0.3);
}

}  // namespace
}  // namespace sinew::implicit::field_tests
