#include <gtest/gtest.h>

#include "core/spatial/closest_point.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(CreatureExample, ItsHairTailAndCircuitsFollowItsSkin) {
  const Scratch scratch;
  ASSERT_EQ(run_sinew({"example", "creature", scratch / "job"}).exit_code, 0);
  const Outcome outcome =
      run_sinew({"run", scratch / "job/job.json", "--frames", "1,25", "--output", "skin",
                 "--output", "hair", "--output", "feathers", "--output", "circuits", "--report",
                 scratch / "report.json", "-o", scratch / "{output}.##.ply"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  const auto read = [&](const std::string& name, Kind kind) {
    formats::Warnings ignored;
    return formats::read_geometry(scratch / (name + ".ply"), kind, ignored);
  };
  for (const std::string frame : {".01", ".25"}) {
    const ClosestPointQuery skin(clean(read("skin" + frame, Kind::kMesh)).mesh);
    const Geometry hair = read("hair" + frame, Kind::kCurves);
    for (int strand = 0; strand < hair.element_count(); ++strand)
      ASSERT_LT(std::abs(skin.closest(hair.position(hair.element(strand)[0])).distance), 0.003);
    const Geometry circuits = read("circuits" + frame, Kind::kCurves);
    ASSERT_GT(circuits.point_count(), 0);
    for (int point = 0; point < circuits.point_count(); ++point)
      ASSERT_LT(skin.closest(circuits.position(point)).distance, 0);
  }
  EXPECT_GT(largest_gap(read("hair.01", Kind::kCurves), read("hair.25", Kind::kCurves)), 0.04);
  // The tail lies flat at the hips, and then stands higher than the head.
  EXPECT_LT(bounds(read("feathers.01", Kind::kMesh).positions()).max().y(), 0.6);
  EXPECT_GT(bounds(read("feathers.25", Kind::kMesh).positions()).max().y(), 1.05);
}

}  // namespace
}  // namespace sinew::test
