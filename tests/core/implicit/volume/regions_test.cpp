#include "core/implicit/volume/regions.h"

#include <gtest/gtest.h>

#include <numbers>

#include "core/implicit/shapes/shapes.h"
#include "tests/core/implicit/fields.h"
#include "tests/support/solids.h"

namespace sinew::implicit::field_tests {
namespace {

using std::numbers::pi;
using test::is_closed;
using test::piece_count;
using test::volume_of;

TEST(Regions, KeepAHollow) {
  const Geometry shell = mesh_of(field_of(sdf("abs(length(p) - .75) - .25")), 0.05);
  for (const double offset : {0.0, 2.0, -2.0}) {
    const Geometry region = isolate_region({{&shell, Operation::kUnion, offset}});
    const double wall = std::pow(1 + 0.05 * offset, 3) - std::pow(0.5 - 0.05 * offset, 3);
    EXPECT_EQ(piece_count(region), 2) << offset;
    EXPECT_TRUE(is_closed(region)) << offset;
    EXPECT_NEAR(volume_of(region) / (4 * pi / 3 * wall), 1, 0.01) << offset;
  }
}

// A mesh that does not say that it is Sinew's own goes through OpenVDB.
TEST(Regions, GrowAndCombineOwnMeshesAsOpenVdbDoesOthers) {
  const Geometry ball = mesh_of(field_of({{"ball", Sphere{0.6}}}), 0.05);
  const Geometry box = mesh_of(field_of({{"box", RoundedBox{{1, 1, 1}}, {0.5, 0, 0}}}), 0.05);
  const auto foreign = [](Geometry mesh) {
    mesh.attributes.clear();
    return mesh;
  };
  const Geometry other_ball = foreign(ball);
  const Geometry other_box = foreign(box);
  for (const auto& [operation, offset] : {std::pair{Operation::kIntersect, -4.3},
                                          {Operation::kSubtract, 0.0},
                                          {Operation::kUnion, 3.5}}) {
    for (const Geometry* mesh : {&ball, &other_ball}) {
      const Geometry grown = isolate_region({{mesh, Operation::kUnion, offset}}, 0.05);
      const Eigen::ArrayXd radii = grown.positions().colwise().norm();
      EXPECT_LT((radii - 0.6 - 0.05 * offset).abs().maxCoeff(), 0.005) << offset;
    }
    const Geometry own = isolate_region({{&ball}, {&box, operation, offset}});
    const Geometry other = isolate_region({{&other_ball}, {&other_box, operation, offset}}, 0.05);
    EXPECT_TRUE(is_closed(own)) << offset;
    EXPECT_NEAR(volume_of(own) / volume_of(other), 1, 0.005) << offset;
  }
}

}  // namespace
}  // namespace sinew::implicit::field_tests
