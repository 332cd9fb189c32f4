#include <gmock/gmock.h>

#include "client/examples/jobs.h"
#include "core/geometry/point_values.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/nearest_points.h"
#include "tests/support/solids.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using testing::IsEmpty;
using Words = std::vector<std::string>;

TEST(BlobExample, SplitsAndMergesWithItsCircuitsInside) {
  const Service service;
  std::vector<int> pieces;
  service.client.bake(examples::blob_job().rig, {{1, 24, 48}, {"body", "circuits"}},
                      [&](const client::Frame& frame) {
                        const Geometry& body = frame.geometry("body");
                        const Geometry& circuits = frame.geometry("circuits");
                        EXPECT_TRUE(is_closed(body));
                        EXPECT_THAT(failed_figures(frame), IsEmpty());
                        EXPECT_THAT(frame.warnings, IsEmpty());
                        for (const char* name : {"eyes", "mouth", "specular"})
                          EXPECT_FLOAT_EQ(point_values(body, name, 1).maxCoeff(), 1) << name;
                        pieces.push_back(piece_count(body));
                        const ClosestPointQuery surface(fan_triangles(body));
                        EXPECT_GT(circuits.element_count(), 200);
                        for (int v = 0; v < circuits.point_count(); ++v)
                          ASSERT_LT(surface.closest(circuits.position(v)).distance, 0);
                      });
  EXPECT_THAT(pieces, testing::ElementsAre(1, 4, 1));
}

TEST(BlobExample, HasCircuitsThatDoNotJump) {
  client::Rig rig = examples::blob_job().rig;
  rig.node("dollop").mutable_shape_rig()->set_voxel_size(0.012);
  rig.node("circuits").mutable_circuits()->set_carve(1);
  Points before;
  Service().client.bake(rig, {{11, 11.1, 11.2, 11.3}, {"circuits"}},
                        [&](const client::Frame& frame) {
                          const Points now = frame.geometry("circuits").positions().cast<float>();
                          const NearestPoints<3> tree(now);
                          // The fastest drop moves 0.006 in a tenth of a frame, and points are
                          // 0.015 apart.
                          for (const auto& point : before.colwise())
                            ASSERT_LT(tree.nearest(point).distance, 0.02) << frame.time;
                          before = now;
                        });
}

TEST(BlobExample, GivesAFrameTheSameBytesAloneOrInSequenceOnAnyThreads) {
  client::Rig rig = examples::blob_job().rig;
  rig.node("dollop").mutable_shape_rig()->set_voxel_size(0.015);
  const auto bytes = [&](int threads, const std::vector<double>& frames) {
    wire::Blobs blobs;
    Service({.threads = threads})
        .client.bake(rig, {frames, {"body", "circuits", "limbs", "volume"}},
                     [&](const client::Frame& frame) {
                       blobs.clear();
                       for (const auto& [name, value] : frame.outputs)
                         std::ignore = wire::encode(value, blobs);
                     });
    Words hashes;
    for (const auto& [hash, blob] : blobs) hashes.push_back(hash);
    return hashes;
  };
  EXPECT_EQ(bytes(1, {20}), bytes(4, {30, 20}));
}

}  // namespace
}  // namespace sinew::test
