#include "core/wrap/guide_curves.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/core/wrap/wrapped.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::wrap_tests {
namespace {

/// An arc about Y on the unit sphere, at that height and between those turns.
std::vector<Vec3> parallel_at(double height, double from = 0, double to = 1) {
  std::vector<Vec3> line;
  const double radius = std::sqrt(1 - height * height);
  for (int k = 0; k <= 48; ++k) {
    const double angle = 2 * std::numbers::pi * std::lerp(from, to, k / 48.0);
    line.emplace_back(radius * std::cos(angle), height, radius * std::sin(angle));
  }
  if (std::abs(to - from) == 1) line.back() = line.front();
  return line;
}

Geometry curves_through(const std::vector<std::vector<Vec3>>& lines) {
  Geometry curves{.source = "lines", .kind = Kind::kCurves};
  for (const std::vector<Vec3>& line : lines) {
    std::vector<int> points(line.size());
    std::iota(points.begin(), points.end(), curves.point_count());
    curves.points.conservativeResize(3, points.back() + 1);
    for (std::size_t k = 0; k < line.size(); ++k)
      curves.points.col(points[k]) = line[k].cast<float>();
    curves.add_element(points);
  }
  return curves;
}

TEST(Wrap, AGuidingLoopSlidesTheMeshHoweverItWasDrawn) {
  const Geometry ball = sphere(16);
  const Geometry equator = curves_through({parallel_at(0)});
  for (const auto& [start, end] : {std::pair{0.0, 1.0}, {0.375, 1.375}, {1.25, 0.25}}) {
    const Geometry higher = curves_through({parallel_at(0.4, start, end)});
    const Wrapped wrapped(ball, sphere(24), {.source_curves = &equator, .target_curves = &higher});
    EXPECT_TRUE(wrapped.is_good());
    int on_equator = 0;
    for (int point = 0; point < ball.point_count(); ++point) {
      const Vec3 before = ball.position(point);
      if (std::abs(before.y()) > 1e-6) continue;
      ++on_equator;
      const Vec3 truth = std::sqrt(1 - 0.4 * 0.4) * before + 0.4 * Vec3::UnitY();
      EXPECT_LT((wrapped.mesh.position(point) - truth).norm(), 0.04);
    }
    EXPECT_GT(on_equator, 15);
  }
}

TEST(Wrap, GuidingCurvesPairByNameAndChooseTheTurnOfARoundShape) {
  const Geometry source = sphere(12);
  const auto place = [](const Geometry& shape) {
    return mapped(bent(shape), random_similarity(3));
  };
  Geometry from =
      curves_through({parallel_at(0.6, 0, 0.2), parallel_at(0, 0.4, 0.6), parallel_at(-0.8)});
  Geometry to = place(curves_through(
      {parallel_at(-0.8, 1.5, 0.5), parallel_at(0.6, 0.2, 0), parallel_at(0, 0.4, 0.6)}));
  const std::vector<std::int32_t> each = {0, 1, 2};
  from.set_attribute({"object", Domain::kElement, 1, each, {"brow", "nape", "neck"}});
  to.set_attribute({"object", Domain::kElement, 1, each, {"Neck", "Brow", "Nape"}});
  const Wrapped wrapped(source, place(source), {.source_curves = &from, .target_curves = &to});
  EXPECT_TRUE(wrapped.is_good());
  EXPECT_LT(error(wrapped.mesh, place(source), 0.5), 0.02);
}

TEST(Wrap, AGuidingBezierCurveIsFollowedAndNotItsHandles) {
  const double handle = 4 * (std::numbers::sqrt2 - 1) / 3;
  Geometry quarter = curves_through({{{1, 0, 0}, {1, 0, handle}, {handle, 0, 1}, {0, 0, 1}}});
  quarter.basis = Basis::kBezier;
  const PointPairs traces =
      GuideCurves(quarter, curves_through({parallel_at(0, 0, 0.25)})).traces();
  EXPECT_LT((traces.from - traces.to).colwise().norm().maxCoeff(), 0.003);
}

TEST(Wrap, RefusesGuidingCurvesThatDoNotPair) {
  const Geometry ball = sphere(8);
  const Geometry loop = curves_through({parallel_at(0)});
  const auto guided = [&](const std::optional<Geometry>& curves) {
    return [&, curves] {
      return Wrapped(ball, ball,
                     {.source_curves = &loop, .target_curves = curves ? &*curves : nullptr});
    };
  };
  EXPECT_THAT(guided({}), is_refused("Only one mesh has guiding curves"));
  EXPECT_THAT(guided(ball), is_refused("grid", "guided by curves"));
  EXPECT_THAT(guided(curves_through({parallel_at(0), parallel_at(0.5)})),
              is_refused("one partner"));
  EXPECT_THAT(guided(curves_through({parallel_at(0, 0, 0.5)})), is_refused("only one is closed"));
  EXPECT_THAT(guided(curves_through({parallel_at(1)})), is_refused("lines", "no length"));
  EXPECT_THAT(guided(mapped(loop, [](const Vec3& p) { return Vec3(2 * p); })),
              is_refused("lines", "off grid"));
}

}  // namespace
}  // namespace sinew::test::wrap_tests
