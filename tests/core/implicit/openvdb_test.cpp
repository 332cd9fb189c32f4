#include <gtest/gtest.h>
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/VolumeToMesh.h>

#include <random>
#include <set>
#include <sstream>

#include "core/implicit/volume/regions.h"
#include "core/implicit/volume/solid_mesh.h"
#include "core/spatial/nearest_points.h"
#include "tests/support/shapes.h"
#include "tests/support/solids.h"

// Tests with OpenVDB as the reference. They share a file because its headers are slow to compile.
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

/// Sinew's contour and OpenVDB's, of the same 32 cubed samples, in their indices.
struct BothContours {
  explicit BothContours(const std::function<float(const Eigen::Array3f&)>& field) {
    implicit::Lattice lattice({}, Vec3::Zero(), 1, "the samples");
    implicit::SampledBlocks blocks;
    openvdb::FloatGrid grid(1);
    for (int b = 0; b < 64; ++b) {
      auto& block = *blocks.emplace_back(std::make_unique<implicit::SampledBlock>());
      block.corner = 8 * Eigen::Vector3i(b >> 4, b >> 2 & 3, b & 3);
      for (int k = 0; k < 512; ++k) {
        const Eigen::Array3i at = block.corner.array() + Eigen::Array3i(k >> 6, k >> 3 & 7, k & 7);
        block.values[k] = (at == 0 || at == 31).any() ? 1 : field(at.cast<float>());
        grid.tree().setValue({at.x(), at.y(), at.z()}, block.values[k]);
      }
      block.mark_inside();
    }
    own = implicit::to_geometry(contour(blocks, lattice), Vec3::Zero(), 1, "the contour");
    openvdb::tools::volumeToMesh(grid, points, quads);
  }

  Geometry own;
  std::vector<openvdb::Vec3s> points;
  std::vector<openvdb::Vec4I> quads;
};

TEST(Contour, HasTheVerticesAndFacesOfOpenVdb) {
  const BothContours both([](const Eigen::Array3f& p) {
    return ((0.5F * p).sin() * (0.5F * Eigen::Array3f(p.y(), p.z(), p.x())).cos()).sum() + 0.3F;
  });
  ASSERT_EQ(both.own.point_count(), both.points.size());
  ASSERT_EQ(both.own.element_count(), both.quads.size());
  const NearestPoints<3> tree(both.own.points);
  const auto from_least = [](std::vector<int> loop) {
    std::ranges::rotate(loop, std::ranges::min_element(loop));
    return loop;
  };
  std::set<std::vector<int>> faces;
  for (int q = 0; q < both.own.element_count(); ++q)
    faces.insert(from_least({both.own.element(q).begin(), both.own.element(q).end()}));
  for (const openvdb::Vec4I& quad : both.quads) {
    std::vector<int> loop(4);
    for (int k = 0; k < 4; ++k) {
      const auto found = tree.nearest(Eigen::Vector3f(both.points[quad[k]].asPointer()));
      ASSERT_LT(found.distance, 1e-4);
      loop[k] = found.index;
    }
    ASSERT_TRUE(faces.contains(from_least(loop)));
  }
}

// Noise has every pattern of a cell's corners, many times over.
TEST(Contour, IsClosedAndManifoldForNoise) {
  std::mt19937 random(1);
  const BothContours both(
      [&](const Eigen::Array3f&) { return std::uniform_real_distribution<float>(-1, 1)(random); });
  EXPECT_EQ(both.own.element_count(), both.quads.size());
  EXPECT_TRUE(is_closed(both.own));
  EXPECT_GT(volume_of(both.own), 0);
  // The faces at each vertex make one fan.
  std::vector<std::map<int, int>> fans(both.own.point_count());
  for (int q = 0; q < both.own.element_count(); ++q) {
    const auto quad = both.own.element(q);
    for (int k = 0; k < 4; ++k) fans[quad[k]][quad[(k + 1) % 4]] = quad[(k + 3) % 4];
  }
  for (const std::map<int, int>& fan : fans) {
    ASSERT_GE(fan.size(), 3);
    std::size_t steps = 1;
    for (int at = fan.begin()->second; at != fan.begin()->first; at = fan.at(at)) ++steps;
    ASSERT_EQ(steps, fan.size());
  }
}

}  // namespace
}  // namespace sinew::test
