#include <gtest/gtest.h>

#include "core/tail/tail.h"
#include "tests/core/tail/posed_tails.h"

namespace sinew::tail::tail_tests {
namespace {

using std::numbers::pi;
using test::largest_gap;

TEST(TailSpokes, LagsOvershootsAndSettlesWithDynamicSpokes) {
  const Tail tail = light_tail({.count = 1});
  const auto angle = [&](double dynamics, double seconds) {
    Report report;
    return tip_angles(tail.pose(
        [&](double t) {
          return Controls{.swing = 200 * std::clamp(t, 0.0, 0.2), .dynamics = dynamics};
        },
        seconds, {}, report))[0];
  };
  EXPECT_LT(angle(1, 0.2), angle(0, 0.2) - 3);
  EXPECT_GT(angle(1, 0.37), angle(0, 0.37) + 0.5);
  EXPECT_NEAR(angle(1, 1), angle(0, 1), 1e-3);
}

TEST(TailSpokes, FollowsSpokesPosedByJointsOrByCurves) {
  const Tail tail = light_tail({.count = 9, .layers = usual_layers(1), .variation = 0});
  const SpokeControls jointed{.joints = std::vector(20, Vec3(2, 0, 0))};
  EXPECT_LT(largest_gap(posed(tail, {.spokes = {jointed, jointed, jointed}}).feathers,
                        posed(tail, {.curl = 40, .spokes = {{}, {}, {}}}).feathers),
            1e-5);
  const PosedTail upright = posed(tail, {.lift = 90});
  const double hub = upright.joints.position(0).norm();  // Feathers start where their curves do.
  std::vector<std::vector<Vec3>> lines;
  for (const double angle : {-pi / 3, 0.0, pi / 3}) {
    const Vec3 way(-std::sin(angle), std::cos(angle), 0);
    lines.push_back({hub * way, (hub + 0.3) * way, (hub + 0.8) * way});
  }
  EXPECT_LT(largest_gap(posed(tail, {.guides = test::polylines(lines)}).feathers, upright.feathers),
            0.02);
}

TEST(TailSpokes, TurnsWithItsCurvesWhicheverWayTheyPoint) {
  const Tail tail = light_tail({.count = 9, .layers = usual_layers(1), .variation = 0});
  std::vector<std::vector<Vec3>> lines;
  for (const double x : {0.5, 0.0, -0.5})
    lines.push_back({{0.3 * x, 0.3, 0}, {0.7 * x, 0.7, 0.05}, {1.2 * x, 1.1, 0.2}});
  const Geometry guides = test::polylines(lines);
  const Geometry upright = posed(tail, {.guides = guides}).feathers;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Similarity turn{test::random_similarity(seed).rotation};
    EXPECT_LT(largest_gap(posed(tail, {.guides = test::mapped(guides, turn)}).feathers,
                          test::mapped(upright, turn)),
              1e-3)
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace sinew::tail::tail_tests
