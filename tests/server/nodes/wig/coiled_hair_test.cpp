#include <gmock/gmock.h>

#include <numbers>
#include <numeric>
#include <random>

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "core/base/scalar.h"
#include "tests/server/nodes/wig/refits.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test::wig_tests {
namespace {

TEST(Curls, KeepTheirRadiusAndPitchOnAHeadOfOtherProportions) {
  constexpr double kRadius = 0.005;
  constexpr double kPitch = 0.012;
  const Geometry roots = examples::bob(80, 2);
  std::vector<std::vector<Vec3>> coils(80);
  for (int s = 0; s < 80; ++s) {
    const Vec3 axis = roots.position(2 * s).normalized();
    for (int k = 0; k <= 60; ++k) {
      const Vec3 arm = Eigen::AngleAxisd(k * std::numbers::pi / 6, axis) * axis.unitOrthogonal();
      coils[s].emplace_back(roots.position(2 * s) + kPitch * k / 12 * axis +
                            kRadius * (arm - axis.unitOrthogonal()));
    }
  }
  const client::Frame frame =
      refit(examples::bust(), {{"hair", polylines(coils)}}, examples::bust({{1.5, 0.8, 1}}));
  const Positions result = frame.geometry("hair").positions() / figure(frame, "scale");
  for (int s = 0; s < 80; ++s) {
    for (int k = 12; k < 48; ++k) {
      const auto at = [&](int step) -> Vec3 { return result.col(61 * s + k + step); };
      ASSERT_NEAR((at(12) - at(0)).norm(), kPitch, 0.1 * kPitch) << s;
      ASSERT_NEAR((at(6) - (at(0) + at(12)) / 2).norm(), 2 * kRadius, 0.2 * kRadius) << s;
    }
  }
}

constexpr double kCoilRadius = 0.005;
constexpr double kCoilHeight = 0.08;

/// Helices that stand on the scalp, each at a phase of its own.
Geometry coiled_guides(int points, double turns) {
  const Geometry bob = examples::bob(150);
  Geometry guides{.source = "coils", .kind = Kind::kCurves};
  Positions positions(3, bob.element_count() * points);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (int s = 0; s < bob.element_count(); ++s) {
    const Vec3 root = bob.position(bob.element(s)[0]);
    const Vec3 axis = root.normalized();
    const double phase = std::uniform_real_distribution(0.0, 2 * std::numbers::pi)(random);
    const auto arm = [&](double t) -> Vec3 {
      return Eigen::AngleAxisd(phase + 2 * std::numbers::pi * turns * t, axis) *
             (kCoilRadius * axis.unitOrthogonal());
    };
    std::vector<std::int32_t> indices(points);
    std::iota(indices.begin(), indices.end(), s * points);
    for (int k = 0; k < points; ++k) {
      const double t = k / (points - 1.0);
      positions.col(indices[k]) = root + kCoilHeight * t * axis + arm(t) - arm(0);
    }
    guides.add_element(indices);
  }
  guides.set_positions(positions);
  return guides;
}

Geometry hair_grown_from(const Geometry& guides, bool is_styled) {
  client::Rig rig = wig_rig(examples::bust(), guides, examples::bust());
  client::add_render_hair(rig, "hair");
  v1::GrowHair& node = *rig.node("hair_grow").mutable_grow_hair();
  node.set_count(600);
  if (!is_styled) node.clear_operators();
  return Service().client.solve(rig, {.outputs = {"hair_render"}}).geometry("hair_render");
}

/// Over the middle half of each strand: its mean distance from its axis, and its turns about that.
struct CoilMeasures {
  std::vector<double> radii, turns, heights;
};

CoilMeasures measure_coils(const Geometry& hair) {
  CoilMeasures measures;
  const Positions all = hair.positions();
  for (int s = 0; s < hair.element_count(); ++s) {
    const Positions strand = all(Eigen::all, hair.element(s));
    const Eigen::Index quarter = strand.cols() / 4;
    const Vec3 start = strand.middleCols(quarter, quarter).rowwise().mean();
    const Vec3 axis =
        (strand.middleCols(2 * quarter, quarter).rowwise().mean() - start).normalized();
    const auto arm = [&](Eigen::Index k) -> Vec3 { return (strand.col(k) - start).cross(axis); };
    double radius = 0;
    double angle = 0;
    for (Eigen::Index k = quarter; k < 3 * quarter; ++k) {
      radius += arm(k).norm() / static_cast<double>(2 * quarter);
      angle += std::atan2(arm(k).cross(arm(k + 1)).dot(axis), arm(k).dot(arm(k + 1)));
    }
    measures.radii.push_back(radius);
    measures.turns.push_back(angle / (2 * std::numbers::pi) *
                             static_cast<double>(strand.cols() - 1) /
                             static_cast<double>(2 * quarter));
    measures.heights.push_back((strand.rightCols<1>() - strand.col(0)).dot(axis));
  }
  return measures;
}

class CoiledHair : public testing::TestWithParam<std::tuple<int, int, bool>> {};

TEST_P(CoiledHair, HasTheGirthTurnsAndHeightOfItsGuides) {
  const auto [points, turns, is_styled] = GetParam();
  const CoilMeasures hair = measure_coils(hair_grown_from(coiled_guides(points, turns), is_styled));
  // The usual style frizzes strands, and cuts up to a tenth off them.
  const double slack = is_styled ? 0.15 : 0.08;
  for (const double share : {0.05, 0.95}) {
    EXPECT_NEAR(percentile(hair.radii, share) / kCoilRadius, 1, slack) << share;
    EXPECT_NEAR(percentile(hair.turns, share) / turns, 1, slack) << share;
    EXPECT_NEAR(percentile(hair.heights, share) / kCoilHeight, 1, slack) << share;
  }
}

INSTANTIATE_TEST_SUITE_P(Guides, CoiledHair,
                         testing::Values(std::tuple{80, 8, false}, std::tuple{80, 8, true},
                                         std::tuple{80, 12, true}, std::tuple{400, 20, true}));

TEST(GrownHair, HasNoMorePointsThanItsGuidesNeed) {
  EXPECT_EQ(hair_grown_from(coiled_guides(200, 0), false).element(0).size(), 16);
}

TEST(GrownHair, FollowsABSplineAndNotItsControlPoints) {
  Geometry guides = coiled_guides(49, 8);
  guides.basis = Basis::kBSpline;
  // With six control points a turn, the curve's radius is (2 + cos 60°) / 3 of theirs.
  const CoilMeasures hair = measure_coils(hair_grown_from(guides, false));
  EXPECT_NEAR(percentile(hair.radii, 0.5) / kCoilRadius, 2.5 / 3, 0.04);
}

}  // namespace
}  // namespace sinew::test::wig_tests
