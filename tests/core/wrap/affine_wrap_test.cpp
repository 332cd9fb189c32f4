#include "core/wrap/affine_wrap.h"

#include <numbers>

#include "tests/core/wrap/wrapped.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::wrap_tests {
namespace {

using WrapOfData = WithData;

/// Scales from 0.8 to 1.3, a shear, a turn about any axis, and a move of several sizes.
Geometry affine_copy(const Geometry& mesh, double degrees, unsigned seed) {
  const Positions numbers = random_points(3, seed);
  Mat3 linear = Vec3(0.8, 1.3, 1.1).asDiagonal();
  linear(0, 1) = 0.2 * numbers(0, 0);
  linear(1, 2) = 0.2 * numbers(1, 0);
  linear =
      Eigen::AngleAxisd(degrees * std::numbers::pi / 180, numbers.col(1).normalized()) * linear;
  const Vec3 offset = 5 * size_of(mesh) * numbers.col(2);
  return mapped(mesh, [&](const Vec3& p) -> Vec3 { return linear * p + offset; });
}

using AffineWrapOfData = WrapOfData;

TEST_F(AffineWrapOfData, RecoversAKnownMap) {
  unsigned seed = 0;
  for (const char* name : {"makehuman_neutral", "spot_triangles", "suzanne", "blub_control_mesh"}) {
    const Geometry source = head(name);
    const Geometry truth = affine_copy(source, 25, ++seed);
    EXPECT_LT(error(Wrapped(source, shuffled(truth, seed), kAffine).mesh, truth), 0.005) << name;
  }
}

TEST(AffineWrap, RecoversAnyTurnFromLooseTriangles) {
  for (unsigned seed = 1; seed <= 2; ++seed) {
    const Geometry truth = affine_copy(pebble(), 85 * seed, seed);
    const Wrapped wrapped(pebble(), shuffled(triangle_soup(truth), seed), kAffine);
    EXPECT_LT(error(wrapped.mesh, truth), 0.005) << seed;
  }
}

TEST(AffineWrap, DoesNotCollapseOntoAHalfOrAFlatTarget) {
  const AffineWrap wrap(clean(pebble()).mesh);
  for (const Geometry& target : {faces_above(pebble(), pebble(), 0), sheet(4)}) {
    const Mat3 linear = wrap.search(ClosestPointQuery(clean(target).mesh)).map.linear();
    EXPECT_GT(linear.determinant(), 0.05);
  }
  EXPECT_FALSE(Wrapped(pebble(), sheet(4), kAffine).is_good());
}

TEST(AffineWrap, FollowsARemeshedSequence) {
  const TriangleMesh source = clean(pebble(24)).mesh;
  const AffineWrap wrap(source);
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  for (int frame = 1; frame <= 10; ++frame) {
    const Eigen::Affine3d truth = Eigen::Translation3d(frame, 0, 0) *
                                  Eigen::AngleAxisd(0.1 * frame, Vec3(1, 2, 2) / 3) *
                                  Eigen::Scaling(1 + 0.03 * frame, 1.0, 1 - 0.02 * frame);
    const Geometry target = mapped(pebble(20 + frame), [&](const Vec3& p) { return truth * p; });
    map = wrap.refine(ClosestPointQuery(clean(target).mesh), map).map;
    EXPECT_LT(largest_gap(map * source.vertices, truth * source.vertices), 0.01 * size_of(target))
        << frame;
  }
}

}  // namespace
}  // namespace sinew::test::wrap_tests
