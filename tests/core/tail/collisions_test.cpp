#include <gmock/gmock.h>

#include "core/tail/feather.h"
#include "core/tail/measure.h"
#include "core/tail/obstacle.h"
#include "core/tail/tail.h"
#include "tests/core/tail/posed_tails.h"
#include "tests/support/tails.h"

namespace sinew::tail::tail_tests {
namespace {

void expect_sound(const Tail& tail, const Controls& controls, const Surroundings& surroundings,
                  const Geometry* robe = nullptr) {
  Report report;
  const PosedTail result =
      tail.pose([&](double) { return controls; }, controls.swing, surroundings, report);
  measure_tail(result.feathers, feather_crossings(result.feathers),
               robe != nullptr ? robe : &result.robe, surroundings.ground, report);
  for (const Figure& figure : report.figures)
    EXPECT_TRUE(figure.is_within_limit()) << figure.name << " is " << figure.value;
  EXPECT_THAT(report.warnings, testing::IsEmpty());
}

class RandomTailPoses : public testing::TestWithParam<int> {};

TEST_P(RandomTailPoses, NeverCrossOrGoUnderTheGround) {
  const Geometry feather = GetParam() < 5 ? test::odd_feather(GetParam()) : peacock_feather();
  for (const auto& [count, layers] : {std::pair{100, 4}, {163, 5}}) {
    const Tail tail(&feather, {count, usual_layers(layers)});
    for (int seed = 1000 * GetParam() + count; seed % 1000 < count + 3; ++seed) {
      SCOPED_TRACE(seed);
      expect_sound(tail, test::random_tail_pose(seed, Feather(feather).length), {&flat_ground()});
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Feathers, RandomTailPoses, testing::Range(0, 6));

TEST(TailCollisions, DragsOverAMeshAndUnderARobe) {
  const Tail tail = light_tail();
  const auto bumps = [](const Vec3& p) {
    return Vec3(2 * p.x(), 0.03 * std::sin(6 * p.y()) + 0.1 * p.x(), 2 * p.y());
  };
  const Obstacle hills(test::mapped(test::sheet(40), bumps), Vec3::UnitY());
  const Controls dragging{.position = {0, 0.35, 0}, .fan = 35, .lift = -45};
  expect_sound(tail, dragging, {&hills});
  EXPECT_LT(tip(posed(tail, dragging, {&flat_ground()}), 0).y(), 0.04);

  const Geometry robe = test::mapped(test::sheet(10), [](const Vec3& p) {
    return Vec3(0.6 * p.x(), 0.45 + 0.12 * p.y(), 0.3 * p.y() - 0.25);
  });
  const Obstacle cover(robe, -Vec3::UnitY());
  const Controls level{.position = {0, 0.33, 0}, .fan = 35, .lift = 5};
  expect_sound(tail, level, {&flat_ground(), &cover}, &robe);
  Report unaware;
  measure_tail(posed(tail, level).feathers, {}, &robe, nullptr, unaware);
  EXPECT_GT(unaware.figures.back().value, 0);
}

TEST(TailCollisions, CountsTheCrossingsOfAPoseBeyondItsRanges) {
  Report report;
  const PosedTail wound = light_tail().pose(
      [](double) { return Controls{.fan = 360, .cup = 60, .curl = 200}; }, 0, {}, report);
  const Crossings crossings = feather_crossings(wound.feathers);
  EXPECT_GT(crossings.places.cols(), 0);
  measure_tail(wound.feathers, crossings, nullptr, nullptr, report);
  EXPECT_FALSE(report.figures.back().is_within_limit());
}

}  // namespace
}  // namespace sinew::tail::tail_tests
