#include "core/mesh/resample.h"

#include <gtest/gtest.h>

#include "tests/support/shapes.h"
#include "tests/support/solids.h"

namespace sinew::test {
namespace {

TEST(Resample, SplitsEdgesWithoutOpeningOrMovingTheSurface) {
  const TriangleMesh coarse = clean(sphere(5, 0.2)).mesh;
  const TriangleMesh fine = split_long_edges(coarse, 0.2).value_or(coarse);
  EXPECT_TRUE(is_closed(fine));
  EXPECT_LT(mean_edge_length(fine), 0.2);
  EXPECT_NEAR(volume_of(fine), volume_of(coarse), 1e-12);
}

}  // namespace
}  // namespace sinew::test
