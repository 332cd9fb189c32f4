#include <tbb/task_arena.h>

#include <cmath>

#include "core/base/scalar.h"
#include "core/creature/skin.h"
#include "core/geometry/point_values.h"
#include "tests/core/creature/skin/solved_skins.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::skin_tests {
namespace {

TEST(DynamicSkin, RingsAsMassAndDampingSay) {
  const Geometry rest = sheet(2);
  constexpr double kSeconds = 1e-4;  // So short that implicit Euler damps next to nothing.
  const DynamicSkin skin(Skin(rest, {}, {}, nullptr, {.mass = 4, .damping = 0.2}), kSeconds);
  const SkinAnimation released = [](double step) {
    return SkinPose{.pressure = step > 0 ? 0. : 9};
  };
  SkinState state = skin.start(released);
  Report report;
  const double first = skin.result(state, released, 0, report).position(4).z();
  const double damped = std::sqrt(1 - square(0.2));
  const double period = kSkinTurn / (std::sqrt(kSkinFatStiffness / 4) * damped);
  while (state.step < std::lround(period / kSeconds)) skin.advance(state, released);
  const Geometry last = skin.result(state, released, static_cast<double>(state.step), report);
  EXPECT_NEAR(last.position(4).z() / first, std::exp(-kSkinTurn * 0.2 / damped), 0.005);
}

TEST(DynamicSkin, DoesNotTrailAtAConstantSpeed) {
  const Geometry rest = sphere(6);
  const Vec3 velocity(9, 2, 0);
  const SkinAnimation glide = [&](double step) {
    return SkinPose{shifted_points(rest, velocity * step * kSkinStep)};
  };
  const DynamicSkin skin(Skin(rest, {}, {}, nullptr, {}), kSkinStep);
  SkinState state = skin.start(glide);
  while (state.step < 5) skin.advance(state, glide);
  Report report;
  const Geometry result = skin.result(state, glide, 5.5, report);
  EXPECT_LT(largest_gap(result.positions(), glide(5.5).driven), 1e-5);
  EXPECT_LT((point_values(result, "velocity", 3).col(20).cast<double>() - velocity).norm(), 1e-4);
}

class SkinOverABall : public testing::Test {
 protected:
  [[nodiscard]] SkinPose swollen(double share) const {
    return {
        .driven = rest_.positions(),
        .beneath = {Vec3(1 + 0.2 * share, 1, 1 - 0.1 * share).asDiagonal() * ball_.positions()}};
  }

  Geometry rest_ = sphere(24);
  Geometry ball_ = skin_ball(Vec3(0.3, 0, 0), 0.65);
  Skin skin_{rest_, {}, {{&ball_}}, nullptr, {}};
};

TEST_F(SkinOverABall, SettlesOnTheStaticResultWithNothingSunk) {
  const SkinAnimation animation = [&](double step) { return swollen(std::min(step / 10, 1.0)); };
  Report report;
  const Positions settled = simulated_skin(skin_, animation, 192, report).positions();
  const Skin converged(rest_, {}, {{&ball_}}, nullptr, {.iterations = 200});
  EXPECT_LT(largest_gap(settled, solved_skin(converged, swollen(1))), 2e-4);
  EXPECT_GT(least_distance(settled, deformed(ball_, swollen(1).beneath[0])), 0);
  EXPECT_GT(settled.row(0).maxCoeff(), 1.15);
}

TEST_F(SkinOverABall, ResumesBitForBitOnAnyThreadCount) {
  int poses = 0;
  const SkinAnimation animation = [&](double step) {
    ++poses;
    return swollen(step / 8);
  };
  const DynamicSkin first(skin_, kSkinStep);
  SkinState state = first.start(animation);
  while (state.step < 4) first.advance(state, animation);
  SkinState copy = state;
  poses = 0;
  tbb::task_arena(8).execute([&] {
    while (state.step < 8) first.advance(state, animation);
  });
  EXPECT_EQ(poses, 4);
  const Positions alone = solved_skin(skin_, swollen(1));
  tbb::task_arena(1).execute([&] {
    const Skin again(rest_, {}, {{&ball_}}, nullptr, {});
    const DynamicSkin second(again, kSkinStep);
    while (copy.step < 8) second.advance(copy, animation);
    EXPECT_TRUE(solved_skin(again, swollen(1)) == alone);
  });
  EXPECT_TRUE(copy.numbers == state.numbers);
}

TEST_F(SkinOverABall, SurvivesATeleportAndACollapse) {
  for (const Similarity& jump :
       {Similarity{Vec3(1, -1, -1).asDiagonal(), 1, Vec3(1000, 0, 0)}, Similarity{.scale = 0}}) {
    const SkinAnimation animation = [&](double step) {
      const Similarity motion = step < 2 ? Similarity() : jump;
      return SkinPose{.driven = motion.apply(rest_.positions()),
                      .beneath = {motion.apply(ball_.positions())}};
    };
    Report report;
    const Geometry result = simulated_skin(skin_, animation, 4, report);
    // It starts afresh, so nothing of the jump is left in it.
    EXPECT_LT(largest_gap(result.positions(), animation(4).driven), 1e-4);
    EXPECT_LT(point_values(result, "velocity", 3).cwiseAbs().maxCoeff(), 0.01);
  }
}

TEST_F(SkinOverABall, RefusesBadInput) {
  const auto bind = [&](const Geometry& maps, const SkinOptions& options) {
    return [=, this] { const Skin skin(rest_, maps, {}, nullptr, options); };
  };
  EXPECT_THAT(bind(skin_map(ball_, "slide", [](const Vec3&) { return 0.5; }), {}),
              is_refused("slide", "325 values", "1225 points"));
  EXPECT_THAT(bind(skin_map(rest_, "mass", [](const Vec3&) { return std::nan(""); }), {}),
              is_refused("mass", "point 0"));
  EXPECT_THAT(bind({}, {.slide = 1}), is_refused("slide", "0.95"));
  EXPECT_THAT(bind({}, {.iterations = 0}), is_refused("iterations"));

  const auto solve = [&](const SkinPose& pose) { return [=, this] { solved_skin(skin_, pose); }; };
  EXPECT_THAT(solve({}), is_refused("beneath"));
  EXPECT_THAT(solve({.beneath = {rest_.positions()}}), is_refused("325", "1225"));
  EXPECT_THAT(solve({ball_.positions(), {}, {}, {ball_.positions()}}), is_refused("driver"));
  EXPECT_THAT(solve(swollen(std::nan(""))), is_refused("not finite"));
  EXPECT_THAT([&] { DynamicSkin(skin_, 0); }, is_refused("substep"));
  SkinState foreign{0, {1, 2, 3}};
  EXPECT_THAT([&] { DynamicSkin(skin_, kSkinStep).advance(foreign, {}); }, is_refused("state"));

  std::stop_source source;
  source.request_stop();
  Report report;
  EXPECT_THROW(std::ignore = skin_.solve(swollen(0), report, source.get_token()), Cancelled);
}

}  // namespace
}  // namespace sinew::test::skin_tests
