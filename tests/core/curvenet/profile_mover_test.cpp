#include "core/curvenet/profile_mover.h"

#include "core/spatial/closest_point.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

// Exact in theory; this allows for points being floats.
constexpr double kRounding = 2e-5;

/// Straight curves from knot to knot of a grid, so that each knot may become a corner.
Geometry grid_net(const std::vector<double>& xs, const std::vector<double>& ys, double z = 0) {
  std::vector<std::vector<Vec3>> lines;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    for (std::size_t j = 0; j < ys.size(); ++j) {
      if (i > 0) lines.push_back({{xs[i - 1], ys[j], z}, {xs[i], ys[j], z}});
      if (j > 0) lines.push_back({{xs[i], ys[j - 1], z}, {xs[i], ys[j], z}});
    }
  }
  return polylines(lines);
}

/// Three great circles, floating just off the unit sphere and turned off its edges.
Geometry globe_net() {
  const Vec3 x = Vec3::UnitX();
  const Vec3 y = Vec3::UnitY();
  const Vec3 z = Vec3::UnitZ();
  const Similarity place{random_similarity(3).rotation, 1.08};
  return mapped(polylines({{x, y, -x, -y, x}, {y, z, -y, -z, y}, {z, x, -z, -x, z}}), place);
}

double error_under(const Geometry& surface, const Geometry& net,
                   const std::function<Vec3(const Vec3&)>& map) {
  return largest_gap(ProfileMover::bind(surface, net).evaluate(mapped(net, map)),
                     mapped(surface, map));
}

TEST(ProfileMover, ReproducesAnySimilarityOfAFloatingNet) {
  const Geometry surface = sphere(24, 0.08);
  const ProfileMover mover = ProfileMover::bind(surface, globe_net());
  EXPECT_LT(largest_gap(mover.evaluate(globe_net()), surface), kRounding);
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Similarity map = random_similarity(seed);
    EXPECT_LT(largest_gap(mover.evaluate(mapped(globe_net(), map)), mapped(surface, map)),
              kRounding)
        << "seed " << seed;
  }
}

TEST(ProfileMover, CarriesLoosePiecesUnusedPointsAndLoneLoops) {
  Geometry surface =
      merged(sphere(12),
             mapped(sphere(4), [](const Vec3& p) -> Vec3 { return 0.1 * p + Vec3(0, 1.3, 0); }));
  surface.points.conservativeResize(3, surface.point_count() + 1);
  surface.points.rightCols<1>() << 2, 0, 0;
  const Geometry equator = polylines({{{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}, {1, 0, 0}}});
  EXPECT_LT(error_under(surface, equator, random_similarity(5)), kRounding);
}

TEST(ProfileMover, ReproducesAScaleAlongCrossingCurves) {
  const Geometry cross = polylines({{{-0.9, 0.05, 0}, {0.1, 0.05, 0}, {0.8, 0.05, 0}},
                                    {{0.1, -0.6, 0}, {0.1, 0.05, 0}, {0.1, 1, 0}}});
  EXPECT_LT(error_under(sheet(15), cross,
                        [](const Vec3& p) { return Vec3(1.7 * p.x(), 0.6 * p.y(), 0); }),
            kRounding);
}

TEST(ProfileMover, CreasesAlongACurveBetweenVerticesOrThroughThem) {
  for (const double crease : {0.0, 0.07}) {
    const auto fold = [&](const Vec3& p) {
      return p.x() <= crease + 1e-6 ? p : Vec3(crease, p.y(), p.x() - crease);
    };
    EXPECT_LT(error_under(sheet(10), grid_net({-1, crease, 1}, {-1, 0.13, 1}), fold), kRounding)
        << crease;
  }
}

TEST(ProfileMover, KeepsAnEditInsideItsRing) {
  const Geometry net = grid_net({-0.75, -0.45, 0.03, 0.45, 0.75}, {-0.75, -0.45, 0.03, 0.45, 0.75});
  const auto lift = [](const Vec3& p) { return p.norm() < 0.1 ? Vec3(p + Vec3(0, 0, 0.3)) : p; };
  const Geometry rest = sheet(20);
  const Geometry posed = ProfileMover::bind(rest, net).evaluate(mapped(net, lift));
  for (int point = 0; point < rest.point_count(); ++point) {
    if (rest.position(point).lpNorm<Eigen::Infinity>() < 0.76) continue;
    ASSERT_LT((posed.position(point) - rest.position(point)).norm(), kRounding);
  }
  EXPECT_GT(posed.points.row(2).maxCoeff(), 0.25);
}

TEST(ProfileMover, GivesOneShapeOnAnyConnectivity) {
  const Geometry pose = mapped(globe_net(), [](const Vec3& p) {
    return Vec3(1.3 * p.x() + 0.2 * p.y() * p.y(), p.y(), 0.8 * p.z());
  });
  const ClosestPointQuery fine(
      clean(ProfileMover::bind(sphere(60), globe_net()).evaluate(pose)).mesh);
  const Geometry coarse = ProfileMover::bind(triangle_soup(sphere(17)), globe_net()).evaluate(pose);
  for (int point = 0; point < coarse.point_count(); ++point) {
    ASSERT_LT(std::abs(fine.closest(coarse.position(point)).distance),
              0.02);  // 0.6% of the diagonal.
  }
}

TEST(ProfileMover, IsSteadyWhereCurvesRunAlongEdgesOrEndInAFace) {
  const Geometry net =
      merged(grid_net({-0.5, 0, 0.5}, {-0.5, 0, 0.5}), polylines({{{0.5, 0, 0}, {0.83, 0.11, 0}}}));
  const auto bend = [](const Vec3& p) {
    return Vec3(p.x(), p.y(), 0.3 * p.x() * p.x() + 0.2 * p.y());
  };
  const Geometry exact = ProfileMover::bind(sheet(8), net).evaluate(mapped(net, bend));
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Vec3 shift = std::pow(10.0, -5.0 - seed % 3) * random_points(1, seed);
    const Geometry shifted = mapped(net, [&](const Vec3& p) -> Vec3 { return p + shift; });
    // A thousandth of the diagonal.
    EXPECT_LT(
        largest_gap(ProfileMover::bind(sheet(8), shifted).evaluate(mapped(shifted, bend)), exact),
        3e-3)
        << "seed " << seed;
  }
}

TEST(ProfileMover, SurvivesRandomTangledNets) {
  const Geometry surface = sphere(9, 0.1);
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Positions k = random_points(5, seed).colwise().normalized();
    const auto near = [&](int i) -> Vec3 { return (k.col(0) + 0.6 * k.col(i)).normalized(); };
    const Geometry net = polylines(
        {{near(1), near(2), near(3), near(4)}, {near(2), near(4), near(0)}, {near(2), near(0)}});
    EXPECT_LT(error_under(surface, net, [](const Vec3& p) -> Vec3 { return p + Vec3(1, 2, 3); }),
              1e-3)
        << "seed " << seed;
  }
}

TEST(ProfileMover, FollowsTheHandlesOfBezierCurves) {
  Geometry net = polylines({{{-1, 0.03, 0}, {-0.3, 0.03, 0}, {0.3, 0.03, 0}, {1, 0.03, 0}}});
  net.basis = Basis::kBezier;
  const Geometry arched = mapped(
      net, [](const Vec3& p) { return Vec3(p.x(), p.y(), std::abs(p.x()) < 0.5 ? 0.4 : 0); });
  // A cubic rises to three quarters of its handles' height.
  EXPECT_NEAR(ProfileMover::bind(sheet(20), net).evaluate(arched).points.row(2).maxCoeff(), 0.3,
              0.01);
}

TEST(ProfileMover, RefusesANetOffItsSurfaceAndAPoseOfAnotherNet) {
  EXPECT_THAT(
      [] {
        return ProfileMover::bind(sheet(4), grid_net({-1, 1}, {-1, 1}, 3));
      },
      is_refused("lines", "off the surface grid"));
  const ProfileMover mover = ProfileMover::bind(sheet(4), grid_net({-1, 1}, {-1, 1}));
  EXPECT_THAT([&] { return mover.evaluate(globe_net()); }, is_refused("15 points"));
}

}  // namespace
}  // namespace sinew::test
