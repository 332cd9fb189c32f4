#include <gtest/gtest.h>

#include "tests/client/cli/wig_jobs.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(WigExample, RefitsWithinTheLimits) {
  const Scratch scratch;
  ASSERT_EQ(run_sinew({"example", "wig", scratch / "wig"}).exit_code, 0);
  const Outcome outcome = run_sinew({"wig", "refit", "--source", scratch / "wig/source.obj",
                                     "--hair", scratch / "wig/hair.obj", "--target",
                                     scratch / "wig/target.obj", "-o", scratch / "result.obj"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.output;
}

using CurvenetExamples = WigJobs;

TEST_F(CurvenetExamples, TheWigIsKeyedAndItsFramesStandAlone) {
  ASSERT_EQ(run_sinew({"example", "wig", scratch_ / "job"}).exit_code, 0);
  const Outcome outcome = run("a.####.##.obj", {"--frames", "24,12.5,1,48,-3"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  EXPECT_EQ(contents(scratch_ / "a.0001.00.obj"), contents(scratch_ / "a.0048.00.obj"));
  EXPECT_EQ(contents(scratch_ / "a.0001.00.obj"), contents(scratch_ / "a.-003.00.obj"));
  const double full = largest_gap(read("a.0024.00.obj"), read("a.0001.00.obj"));
  EXPECT_GT(full, 0.015);
  EXPECT_NEAR(largest_gap(read("a.0012.50.obj"), read("a.0001.00.obj")), full / 2, full / 8);
  ASSERT_EQ(run("alone.obj", {"--frames", "12.5"}).exit_code, 0);
  EXPECT_TRUE(contents(scratch_ / "alone.obj") == contents(scratch_ / "a.0012.50.obj"));

  EXPECT_EQ(run("b.####.obj", {"--frames", "1-3x0.5"}).exit_code, 2);
  ASSERT_EQ(run("full.hair",
                {"--frames", "1", "--output", "hair_render", "--set", "hair_grow.count=3000"})
                .exit_code,
            0);
  EXPECT_NEAR(read("full.hair").element_count(), 3000, 100);
  EXPECT_NE(read("full.hair").find_attribute("width"), nullptr);
}

TEST_F(CurvenetExamples, TheProfileMoverBendsItsForearmRigidly) {
  ASSERT_EQ(run_sinew({"example", "profile", scratch_ / "job"}).exit_code, 0);
  ASSERT_EQ(run("arm.%02d.obj").exit_code, 0);
  const Geometry rest = read("job/limb.obj", Kind::kMesh);
  EXPECT_LT(largest_gap(read("arm.01.obj", Kind::kMesh), rest), 1e-5);
  const Geometry bent = read("arm.25.obj", Kind::kMesh);
  const Eigen::AngleAxisd elbow(100 * 3.14159265 / 180, Vec3::UnitZ());
  for (int point = 0; point < rest.point_count(); ++point) {
    if (rest.position(point).x() < 0.16) continue;
    ASSERT_LT((bent.position(point) - elbow * rest.position(point)).norm(), 0.004)
        << point;  // A tenth of its radius.
  }
}

}  // namespace
}  // namespace sinew::test
