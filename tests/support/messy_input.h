#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/spatial/closest_point.h"
#include "core/spatial/nearest_points.h"
#include "tests/support/spoilers.h"

// Checks that a spoiled mesh gives the result of the clean one.
namespace sinew::test::messy {

/// How far a result is from the clean one. The first two arguments are the meshes that were given.
using Gap = double (*)(const Geometry& tidy, const Geometry& spoiled, const Geometry& expected,
                       const Geometry& result);

inline double gap_in_order(const Geometry&, const Geometry&, const Geometry& expected,
                           const Geometry& result) {
  return largest_gap(expected, result);
}

/// For a result that is the given mesh, moved: each point goes where its clean twin does.
inline double gap_of_twins(const Geometry& tidy, const Geometry& spoiled, const Geometry& expected,
                           const Geometry& result) {
  EXPECT_EQ(result.corners, spoiled.corners);
  if (result.point_count() != spoiled.point_count()) return HUGE_VAL;
  const NearestPoints<3> before(tidy.positions().cast<float>());
  double gap = 0;
  int twins = 0;
  for (const int point : std::set(spoiled.corners.begin(), spoiled.corners.end())) {
    const auto [twin, distance] = before.nearest(spoiled.position(point).cast<float>());
    if (distance > 1e-6) continue;
    gap = std::max(gap, (result.position(point) - expected.position(twin)).norm());
    ++twins;
  }
  EXPECT_GT(twins, 0.9 * tidy.point_count());
  return gap;
}

inline double gap_of_bounds(const Geometry&, const Geometry&, const Geometry& expected,
                            const Geometry& result) {
  const Eigen::AlignedBox3d a = bounds(expected.positions()(Eigen::all, expected.corners));
  const Eigen::AlignedBox3d b = bounds(result.positions()(Eigen::all, result.corners));
  return std::max((a.min() - b.min()).lpNorm<Eigen::Infinity>(),
                  (a.max() - b.max()).lpNorm<Eigen::Infinity>());
}

/// For a result with faces of its own: it covers the clean one, and reaches no further.
inline double gap_of_surfaces(const Geometry& tidy, const Geometry& spoiled,
                              const Geometry& expected, const Geometry& result) {
  const ClosestPointQuery surface(clean(result).mesh);
  double gap = gap_of_bounds(tidy, spoiled, expected, result);
  for (int point = 0; point < expected.point_count(); ++point)
    gap = std::max(gap, std::abs(surface.closest(expected.position(point)).distance));
  return gap;
}

/// `run` takes the mesh, and the place to which it and the rest of the scene have been moved.
inline void expect_clean_results(const Geometry& tidy, Gap gap,
                                 const std::function<Geometry(const Geometry&, const Vec3&)>& run,
                                 const std::vector<Spoiler>& ways = spoilers()) {
  const Geometry expected = run(tidy, Vec3::Zero());
  const double size = bounds(expected.positions()).sizes().maxCoeff();
  for (const auto& [name, spoil, place] : ways) {
    const Geometry spoiled = spoil(tidy);
    try {
      const Geometry result = moved(run(moved(spoiled, place), place), -place);
      EXPECT_TRUE(result.points.allFinite()) << name;
      EXPECT_LT(gap(tidy, spoiled, expected, result) / size, 0.02) << name;
    } catch (const std::exception& error) {
      ADD_FAILURE() << name << ": " << error.what();
    }
  }
}

inline Geometry egg(int rings, double scale = 1) {
  return mapped(sphere(rings, 0.05), [&](const Vec3& p) -> Vec3 {
    return scale * Vec3(0.8 * p.x() * (1 + 0.2 * p.y()), p.y(), 0.6 * p.z());
  });
}

/// Curled about Z, more so with height.
inline Geometry curled(const Geometry& geometry, const Vec3& place) {
  return mapped(geometry, [&](const Vec3& p) -> Vec3 {
    return place + Eigen::AngleAxisd(0.4 * std::tanh((p - place).y()), Vec3::UnitZ()) * (p - place);
  });
}

inline Geometry strands_in_egg() {
  return polylines({{{0, -0.8, 0}, {0.3, 0, 0.1}, {0.1, 0.8, 0}}, {{-0.6, 0, 0}, {0, 0.2, 0.5}}});
}

}  // namespace sinew::test::messy
