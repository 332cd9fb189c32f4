#include "core/wrap/surface_samples.h"

#include "tests/support/checks.h"

namespace sinew::test {
namespace {

TEST(SurfaceSamples, SamplingTheMiddleOfANeedleEnds) {
  const auto sample = [](double reach) {
    TriangleMesh needle = {Positions(3, 3), Eigen::Vector3i(0, 1, 2)};
    needle.vertices << -reach, 2 * reach, 2 * reach, 0, -1.5, 1.5, 0, 0, 0;
    return sample_surface(ClosestPointQuery(needle), {}, {Vec3::Constant(-2), Vec3::Constant(2)},
                          0.1);
  };
  EXPECT_NEAR(sample(100).weights.sum(), 4, 0.1);
  EXPECT_THAT([&] { return sample(1e14); }, is_refused("far from the rest"));
}

}  // namespace
}  // namespace sinew::test
