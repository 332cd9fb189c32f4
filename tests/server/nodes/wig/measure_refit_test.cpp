#include <gmock/gmock.h>

#include "client/examples/bust.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

TEST(Quality, MeasuresKnownFaults) {
  const Geometry hair = examples::bob(200);
  const Service service;
  const auto judged = [&](const std::function<Vec3(const Vec3&)>& map) {
    client::Rig rig = wig_rig(examples::bust(), hair, examples::bust());
    rig.upload("hair_result", mapped(hair, map));
    return service.client.solve(rig);
  };
  const client::Frame same = judged([](const Vec3& p) { return p; });
  for (const v1::Figure& measured : same.figures) {
    if (measured.node() != "hair_quality") continue;
    EXPECT_NEAR(measured.value(), measured.name() == "scale" ? 1 : 0, 1e-4) << measured.name();
  }

  const client::Frame turned =
      judged(Similarity{Eigen::AngleAxisd(0.5, Vec3::UnitY()).toRotationMatrix()});
  EXPECT_NEAR(figure(turned, "turn_degrees"), 28.648, 1e-2);
  EXPECT_NEAR(figure(turned, "segment_stretch"), 0, 1e-4);
  const client::Frame shrunk = judged(Similarity{Mat3::Identity(), 0.7});
  EXPECT_NEAR(figure(shrunk, "width_error"), -std::log(0.7), 1e-4);
  EXPECT_GT(figure(shrunk, "newly_inside_share"), 0.8);
  EXPECT_THAT(failed_figures(judged(Similarity{Mat3::Identity(), 1, {0, 0.04, 0}})),
              testing::IsSupersetOf({"root_distance_growth", "crown_gap_growth"}));
  const double middle = hair.positions().row(1).mean();
  EXPECT_THAT(failed_figures(judged([&](const Vec3& p) {
                const double drop = 4 * std::max(middle - p.y(), 0.0);
                return Vec3(p.x() + 0.004 * std::sin(900 * p.y()), p.y() - drop, p.z());
              })),
              testing::IsSupersetOf(
                  {"segment_stretch", "bend_change_degrees", "neighbour_distance_change"}));
  const Vec3 tip = hair.position(hair.element(0).back());
  const Vec3 last_segment = tip - hair.position(hair.element(0).back() - 1);
  const client::Frame torn =
      judged([&](const Vec3& p) { return p == tip ? Vec3(tip + 10 * last_segment) : p; });
  EXPECT_NEAR(figure(torn, "worst_stretch"), std::log(11), 1e-3);
  EXPECT_THAT(failed_figures(torn), testing::Contains("worst_stretch"));
}

}  // namespace
}  // namespace sinew::test
