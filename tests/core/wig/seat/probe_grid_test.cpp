#include "core/wig/seat/probe_grid.h"

#include <gtest/gtest.h>

#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(ProbeGrid, BoundsHeightsFromBelowAndClearsMostOfDenseHair) {
  const ClosestPointQuery skin(clean(sphere(30)).mesh);
  Geometry hair;
  hair.set_positions(2 * random_points(20'000, 1));
  const ProbeGrid probes(skin, hair);
  int cleared = 0;
  for (int point = 0; point < hair.point_count(); point += 10) {
    const Vec3 position = hair.position(point);
    const double least = probes.near(position).least_height(position);
    EXPECT_LE(least, skin.closest(position).distance + 1e-6);
    cleared += least > 0 ? 1 : 0;
  }
  EXPECT_GT(cleared, 1500);  // The ball and its surroundings take a tenth of the box.
}

}  // namespace
}  // namespace sinew::test
