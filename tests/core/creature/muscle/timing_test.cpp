#include <gtest/gtest.h>

#include <cmath>

#include "core/creature/muscles.h"
#include "tests/core/creature/muscle/posed_muscles.h"

namespace sinew::test::muscle_tests {
namespace {

TEST(MuscleTiming, TenseAheadOfTheMotionButNotAtTheStart) {
  const AttachmentMotion motion = [](double t) {
    return std::vector{unmoved(), shift_by(-std::clamp(t - 1, 0.0, 0.3))};
  };
  Muscle slack = straight_muscle();
  slack.gain = 0;
  const auto rise = [&](double seconds, double start = 0) {
    return belly_radius(posed_muscle(straight_muscle(), motion, {seconds, start})) /
               belly_radius(posed_muscle(slack, motion, {seconds, start})) -
           1;
  };
  EXPECT_EQ(rise(0.879), 0);
  EXPECT_GT(rise(0.9), 0);
  EXPECT_GT(rise(0.99), 0.03);
  EXPECT_EQ(rise(2), 0);
  EXPECT_EQ(rise(1.1, 1.1), 0);
  EXPECT_EQ(rise(1.05, 1.1), 0);
  EXPECT_GT(rise(1.2, 1.1), 0.03);
}

TEST(MuscleTiming, SampleTheMotionSparinglyOnAGrid) {
  std::multiset<double> times;
  const AttachmentMotion motion = [&](double t) {
    times.insert(t);
    return std::vector(4, unmoved());
  };
  Muscle muscle = straight_muscle();
  Report report;
  std::ignore = Muscles({muscle, muscle}).pose(motion, {.seconds = 1}, report);
  EXPECT_LE(times.size(), 10U);
  for (const double t : times) EXPECT_NEAR(24 * t, std::round(24 * t), 1e-9);
  times.clear();
  muscle.gain = 0;
  std::ignore = Muscles({muscle, muscle}).pose(motion, {.seconds = 1}, report);
  EXPECT_EQ(times.size(), 1U);
}

double jiggle_offset(const std::function<double(double)>& height, double t) {
  Muscle muscle = straight_muscle();
  muscle.jiggle = 1;
  const auto motion = [&](double time) { return std::vector(2, shift_by(0, height(time))); };
  return belly_centre(posed_muscle(muscle, motion, {t})).y() - height(t);
}

TEST(MuscleTiming, JiggleRingsAsADampedSpring) {
  const auto kicked = [](double t) { return 0.05 * std::max(0.0, t - 1); };
  std::vector<std::pair<double, double>> troughs;
  const auto at = [&](int ms) { return jiggle_offset(kicked, 1 + ms / 1000.0); };
  for (int ms = 25; ms < 300; ++ms) {
    if (at(ms) < at(ms - 1) && at(ms) <= at(ms + 1)) troughs.emplace_back(ms / 1000.0, at(ms));
  }
  ASSERT_EQ(troughs.size(), 2U);
  const double period = 1 / (6 * std::sqrt(1 - 0.3 * 0.3));
  EXPECT_NEAR((troughs[1].first - troughs[0].first) / period, 1, 0.03);
  EXPECT_NEAR(troughs[1].second / troughs[0].second / std::exp(-0.3 * 12 * kHalfTurn * period), 1,
              0.03);
  for (const double t : {0.0, 0.1, 1.0})
    EXPECT_NEAR(jiggle_offset([](double s) { return 7 * s; }, t), 0, 1e-9);
}

TEST(MuscleTiming, JiggleAgreesWithASteppedSpring) {
  const auto height = [](double t) { return 0.02 * std::pow(std::sin(4 * t), 4); };
  constexpr double kStep = 1e-4;
  constexpr double kFrequency = 12 * kHalfTurn;
  double offset = 0;
  double speed = 0;
  double peak = 0;
  double worst = 0;
  for (int step = 0; step < 15000; ++step) {
    const double t = step * kStep;
    if (step % 100 == 0) worst = std::max(worst, std::abs(jiggle_offset(height, t) - offset));
    const double push = (height(t + kStep) - 2 * height(t) + height(t - kStep)) / (kStep * kStep);
    speed -= kStep * (push + 0.6 * kFrequency * speed + kFrequency * kFrequency * offset);
    offset += kStep * speed;
    peak = std::max(peak, std::abs(offset));
  }
  EXPECT_LT(worst, 0.1 * peak);
}

}  // namespace
}  // namespace sinew::test::muscle_tests
