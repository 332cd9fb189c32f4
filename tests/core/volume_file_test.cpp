#include <gtest/gtest.h>
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <sstream>

#include "core/implicit/regions.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(VolumeFile, IsALevelSetThatOpenVdbReadsInSceneUnits) {
  const Geometry ball = mapped(sphere(48), [](const Vec3& x) { return Vec3(x + Vec3(7, 0, -3)); });
  std::istringstream bytes(implicit::volume_file(ball, 0.05).content);
  const auto grid =
      openvdb::gridPtrCast<openvdb::FloatGrid>(openvdb::io::Stream(bytes, false).getGrids()->at(0));
  EXPECT_EQ(grid->getGridClass(), openvdb::GRID_LEVEL_SET);
  EXPECT_GT(grid->activeVoxelCount(), 20'000);
  for (auto voxel = grid->cbeginValueOn(); voxel; ++voxel) {
    const openvdb::Vec3d offset = grid->indexToWorld(voxel.getCoord()) - openvdb::Vec3d(7, 0, -3);
    const double truth = offset.length() - 1;
    // The facets lie 0.0011 deep. Past the first voxel, OpenVDB only estimates the nearest one.
    ASSERT_NEAR(*voxel, truth, std::abs(truth) < 0.025 ? 0.002 : 0.1 * std::abs(truth));
  }
}

}  // namespace
}  // namespace sinew::test
