#include "core/spatial/crossings.h"

#include <Eigen/Geometry>
#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "core/base/hashed.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

// The reference looks for a separating axis, in integers.
using WholePoint = std::array<__int128, 3>;
using WholeTriangle = std::array<WholePoint, 3>;

struct GroupedFaces {
  Geometry mesh{.source = "faces", .kind = Kind::kMesh};
  std::vector<std::int32_t> groups;

  GroupedFaces& add(int group, const std::vector<Vec3>& corners) {
    std::vector<std::int32_t> face;
    face.reserve(corners.size());
    for (const Vec3& corner : corners) {
      face.push_back(mesh.point_count());
      mesh.points.conservativeResize(3, face.back() + 1);
      mesh.points.col(face.back()) = corner.cast<float>();
    }
    mesh.add_element(face);
    groups.push_back(group);
    return *this;
  }
  [[nodiscard]] Crossings count() const { return count_crossings(mesh, groups); }
};

constexpr double kWholeSteps = 1 << 22;

Vec3 on_whole_steps(const Vec3& point) {
  return (point * kWholeSteps).array().round() / kWholeSteps;
}

WholePoint whole_cross(const WholePoint& a, const WholePoint& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

WholePoint whole_edge(const WholeTriangle& triangle, int corner) {
  const WholePoint &a = triangle[corner], &b = triangle[(corner + 1) % 3];
  return {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
}

WholePoint whole_normal(const WholeTriangle& t) {
  return whole_cross(whole_edge(t, 0), whole_edge(t, 1));
}

bool axis_separates(const WholeTriangle& a, const WholeTriangle& b) {
  const auto parts = [&](const WholePoint& axis) {
    const auto dot = [&](const WholePoint& p) {
      return axis[0] * p[0] + axis[1] * p[1] + axis[2] * p[2];
    };
    const auto [a_low, a_high] = std::minmax({dot(a[0]), dot(a[1]), dot(a[2])});
    const auto [b_low, b_high] = std::minmax({dot(b[0]), dot(b[1]), dot(b[2])});
    return a_high < b_low || b_high < a_low;
  };
  if (parts({1, 0, 0}) || parts(whole_normal(a)) || parts(whole_normal(b))) return true;
  for (int i = 0; i < 3; ++i) {
    if (parts(whole_cross(whole_normal(a), whole_edge(a, i)))) return true;
    if (parts(whole_cross(whole_normal(b), whole_edge(b, i)))) return true;
    for (int j = 0; j < 3; ++j) {
      if (parts(whole_cross(whole_edge(a, i), whole_edge(b, j)))) return true;
    }
  }
  return false;
}

/// Compares with a test of all pairs, and returns the count. The points are on whole steps.
std::int64_t expect_all_pairs_agree(const GroupedFaces& faces) {
  std::vector<std::pair<WholeTriangle, int>> triangles;
  for (int face = 0; face < faces.mesh.element_count(); ++face) {
    const auto whole = [&](std::size_t corner) {
      const Vec3 p = faces.mesh.position(faces.mesh.element(face)[corner]) * kWholeSteps;
      return WholePoint{std::llround(p.x()), std::llround(p.y()), std::llround(p.z())};
    };
    for (std::size_t corner = 1; corner + 1 < faces.mesh.element(face).size(); ++corner) {
      const WholeTriangle triangle = {whole(0), whole(corner), whole(corner + 1)};
      if (whole_normal(triangle) != WholePoint{})
        triangles.emplace_back(triangle, faces.groups[face]);
    }
  }
  std::int64_t pairs = 0;
  std::set<std::pair<int, int>> groups;
  for (const auto& [a, a_group] : triangles) {
    for (const auto& [b, b_group] : triangles) {
      if (a_group >= b_group || axis_separates(a, b)) continue;
      ++pairs;
      groups.emplace(a_group, b_group);
    }
  }
  const Crossings found = faces.count();
  EXPECT_EQ(found.triangle_pairs, pairs);
  EXPECT_EQ(found.group_pairs, std::ssize(groups));
  EXPECT_EQ(found.places.cols(), std::min<std::int64_t>(pairs, 1000));
  EXPECT_TRUE(found.places.allFinite());
  return pairs;
}

Vec3 seeded_offset(int seed, int item, int part) {
  return Vec3(hashed(seed, item, part), hashed(seed, item, part + 100),
              hashed(seed, item, part + 200))
             .array() -
         0.5;
}

/// Curved sheets 0.0002 apart, turned at random, with each point moved by up to `roughness`.
GroupedFaces curved_stack(int seed, double roughness) {
  const Mat3 turn = Eigen::AngleAxisd(seed, seeded_offset(seed, 0, 0).normalized()).matrix();
  GroupedFaces faces;
  for (int sheet = 0; sheet < 8; ++sheet) {
    const Vec3 shift = 0.02 * seeded_offset(seed, sheet, 1);
    const auto at = [&](int i, int j) -> Vec3 {
      const double x = 0.02 * i + shift.x(), y = 0.02 * j + shift.y();
      const double bump = roughness * hashed(seed, sheet, 10 * i + j);
      return on_whole_steps(turn * Vec3(x, y, 0.4 * (x * x + y * y) + 0.0002 * sheet + bump));
    };
    for (int i = 0; i < 9; ++i) {
      for (int j = 0; j < 9; ++j)
        faces.add(sheet, {at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)});
    }
  }
  return faces;
}

TEST(Crossings, FindsWhereTwoQuadsCross) {
  GroupedFaces faces;
  faces.add(7, {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}});
  faces.add(-3, {{-2, 0.5, -1}, {2, 0.5, -1}, {2, 0.5, 1}, {-2, 0.5, 1}});
  faces.mesh.origin = {1000, 0, 5};
  const Crossings found = faces.count();
  EXPECT_EQ(found.triangle_pairs, 3);  // The diagonals cut the common line at x = 0 and 0.5.
  EXPECT_EQ(found.group_pairs, 1);
  ASSERT_EQ(found.places.cols(), 3);
  for (const auto& place : found.places.colwise()) {
    EXPECT_LE(std::abs(place.x() - 1000), 1);
    EXPECT_NEAR(place.y(), 0.5, 1e-12);
    EXPECT_NEAR(place.z(), 5, 1e-12);
  }
  faces.groups = {7, 7};
  EXPECT_EQ(faces.count().triangle_pairs, 0);
}

TEST(Crossings, TellsTouchingFromTheSmallestGapAtAnyScale) {
  const double least = std::numeric_limits<float>::denorm_min();
  for (const double size : {1e-30, 0.1, 1.0, 1e14}) {
    for (const double gap : {-least, 0.0, least}) {
      GroupedFaces faces;  // The first lies in the plane x + y + z = 0, around the origin.
      faces.add(0, {{size, -size, 0}, {0, size, -size}, {-size, 0, size}});
      faces.add(1, {{gap, 0, 0}, {size, size, 0}, {0, size, size}});
      EXPECT_EQ(faces.count().triangle_pairs, gap > 0 ? 0 : 1) << size << " " << gap;
    }
  }
}

TEST(Crossings, CountsOverlapInOnePlaneButNoTriangleWithoutArea) {
  const auto pairs_with = [](const std::vector<Vec3>& other) {
    return GroupedFaces()
        .add(0, {{0, 0, 0}, {6, 0, 0}, {0, 6, 0}})
        .add(1, other)
        .count()
        .triangle_pairs;
  };
  EXPECT_EQ(pairs_with({{1, 1, 0}, {2, 1, 0}, {1, 2, 0}}), 1);
  EXPECT_EQ(pairs_with({{4, 4, 0}, {-2, 4, 0}, {4, -2, 0}}), 1);
  EXPECT_EQ(pairs_with({{3, 3, 0}, {6, 4, 0}, {4, 6, 0}}), 1);
  EXPECT_EQ(pairs_with({{3, 3.000001, 0}, {6, 4, 0}, {4, 6, 0}}), 0);
  EXPECT_EQ(pairs_with({{1, 1, -1}, {1, 1, 0}, {1, 1, 1}}), 0);
}

TEST(Crossings, AgreesWithAllPairsOnSoupsWithSomeHugeTriangles) {
  for (int seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    GroupedFaces faces;
    for (int face = 0; face < 1000; ++face) {
      const auto corner = [&](int part) -> Vec3 {
        const double size = face % 100 == 0 ? 2 : 0.05 * (seed + 1);
        return on_whole_steps(seeded_offset(seed, face, 0) +
                              size * seeded_offset(seed, face, part));
      };
      faces.add(face % 37, {corner(1), corner(2), corner(3)});
    }
    EXPECT_GT(expect_all_pairs_agree(faces), 0);
  }
}

// On a coarse lattice, corners, edges, planes and the cuts between cells often coincide.
TEST(Crossings, AgreesWithAllPairsOnALattice) {
  for (int seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    GroupedFaces faces;
    for (int face = 0; face < 700; ++face) {
      const auto corner = [&](int part) -> Vec3 {
        Vec3 p = (8 * seeded_offset(seed, face, 0)).array().round() +
                 (3 * seeded_offset(seed, face, part)).array().round();
        if (seed % 3 == 1) p.z() = p.x() - p.y();
        if (seed % 3 == 2) p.x() = 1;
        return p * (199999 / kWholeSteps);  // Long digits, so that products round.
      };
      faces.add(face % 11, {corner(1), corner(2), corner(3)});
    }
    EXPECT_GT(expect_all_pairs_agree(faces), 100);
  }
}

TEST(Crossings, AgreesWithAllPairsOnCloseCurvedSheets) {
  for (int seed = 0; seed < 3; ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_EQ(curved_stack(seed, 0).count().triangle_pairs, 0);  // Facets sag by 0.00008.
    EXPECT_GT(expect_all_pairs_agree(curved_stack(seed, 0.0003)), 0);
  }
}

TEST(Crossings, CountsEveryPairOfAPile) {
  GroupedFaces faces;
  for (int face = 0; face < 300; ++face) faces.add(face, {{0, 0, 0}, {1, 0.1, 0.3}, {0.2, 1, 0.7}});
  const Crossings found = faces.count();
  EXPECT_EQ(found.triangle_pairs, 300 * 299 / 2);
  EXPECT_EQ(found.group_pairs, 300 * 299 / 2);
}

TEST(Crossings, IsTheSameOnAnyThreadCount) {
  const GroupedFaces faces = curved_stack(5, 0.001);
  const Crossings one = tbb::task_arena(1).execute([&] { return faces.count(); });
  const Crossings many = tbb::task_arena(4).execute([&] { return faces.count(); });
  EXPECT_GT(one.triangle_pairs, 1000);
  ASSERT_EQ(one.triangle_pairs, many.triangle_pairs);
  EXPECT_EQ(one.group_pairs, many.group_pairs);
  EXPECT_TRUE(one.places == many.places);
}

TEST(Crossings, RefusesBadInputAndStopsWhenAsked) {
  GroupedFaces faces = curved_stack(0, 0);
  std::stop_source source;
  source.request_stop();
  EXPECT_THROW((void)count_crossings(faces.mesh, faces.groups, source.get_token()), Cancelled);
  EXPECT_THROW((void)count_crossings(faces.mesh, {0}), InputError);
  faces.mesh.points(1, 2) = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THROW((void)faces.count(), InputError);
}

TEST(Crossings, FindsNoneInAnEmptyMesh) { EXPECT_EQ(GroupedFaces().count().triangle_pairs, 0); }

}  // namespace
}  // namespace sinew
