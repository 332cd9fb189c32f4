#include "core/wrap/mesh_wrap.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <cmath>

#include "core/base/scalar.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/ray_caster.h"
#include "tests/core/wrap/wrapped.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::wrap_tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using WrapOfData = WithData;

/// How near `share` of the points are to the target's surface, as a share of its size.
double distance(const Geometry& mesh, const Geometry& target, double share = 0.95) {
  const ClosestPointQuery surface(clean(target).mesh);
  std::vector<double> gaps(mesh.point_count());
  for (int point = 0; point < mesh.point_count(); ++point) {
    gaps[point] = std::abs(surface.closest(mesh.position(point)).distance);
  }
  return percentile(gaps, share) / size_of(target);
}

Geometry points_of(const Geometry& mesh, const std::vector<int>& points) {
  return {.source = "marks", .origin = mesh.origin, .points = mesh.points(Eigen::all, points)};
}

TEST(Wrap, LeavesAMeshOnItselfAndKeepsItsFacesAndAttributes) {
  Geometry mesh = pebble();
  mesh.set_attribute({"heat", Domain::kPoint, 1, std::vector<float>(mesh.point_count(), 3)});
  for (const WrapOptions& options : {WrapOptions(), kAffine}) {
    const Wrapped wrapped(mesh, mesh, options);
    EXPECT_LT(error(wrapped.mesh, mesh), 1e-6);
    EXPECT_EQ(wrapped.mesh.corners, mesh.corners);
    EXPECT_EQ(wrapped.mesh.attributes.at(0).values, mesh.attributes[0].values);
    EXPECT_TRUE(wrapped.is_good());
  }
}

TEST(Wrap, AMeshThatIsPressedFlatIsReported) {
  EXPECT_FALSE(Wrapped(pebble(), sheet(4)).figure("reversed_area_share").is_within_limit());
}

TEST_F(WrapOfData, AHeadFindsItsTruePlacesOnOtherHeads) {
  const Geometry source = head("makehuman_neutral");
  // The mouth bag is what looks at another wall, in a box about the jaws.
  const Eigen::AlignedBox3d jaws(Vec3(-0.45, 6.15, 0.3), Vec3(0.45, 7.05, 1.6));
  const CleanMesh cleaned = clean(source);
  const Positions normals = vertex_normals(cleaned.mesh);
  RayCaster rays(bounds(cleaned.mesh.vertices));
  rays.add_triangles(cleaned.mesh);
  rays.commit();
  std::vector<int> inner;
  std::vector<int> outer;
  for (int point = 0; point < source.point_count(); ++point) {
    const Vec3 place = source.position(point);
    const Vec3 normal = normals.col(cleaned.vertex_of_point[point]);
    const bool is_inner = jaws.contains(place) && rays.is_blocked(place + 1e-3 * normal, normal, 2);
    (is_inner ? inner : outer).push_back(point);
  }
  for (const char* name : {"makehuman_wide", "makehuman_baby"}) {
    SCOPED_TRACE(name);
    const Geometry truth = head(name);
    const Wrapped wrapped(source, shuffled(truth, 1));
    EXPECT_LT(distance(points_of(wrapped.mesh, outer), truth), 0.002);
    // The mouth bag is carried, so it is judged by its true place and not by the surface.
    const Eigen::VectorXd errors = (wrapped.mesh.positions() - truth.positions()).colwise().norm();
    EXPECT_LT(errors(inner).mean(), 0.03 * size_of(truth));
    EXPECT_LT(error(wrapped.mesh, truth, 0.5), 0.02);
    EXPECT_LT(wrapped.figure("flipped_face_share").value, 0.005);
    EXPECT_TRUE(wrapped.is_good());
  }
}

TEST_F(WrapOfData, ACoarseCageReachesItsSmoothSurface) {
  const Geometry target = head("spot_triangles");
  EXPECT_LT(distance(Wrapped(head("spot_control_mesh"), target).mesh, target), 0.005);
}

TEST(Wrap, ADenseMeshIsWrappedFromCoarseToFine) {
  const Geometry target = bent(pebble(50));
  const Wrapped wrapped(pebble(92), target);
  EXPECT_LT(distance(wrapped.mesh, target), 0.002);
  EXPECT_LT(error(wrapped.mesh, bent(pebble(92)), 0.5), 0.02);
  EXPECT_EQ(wrapped.figure("flipped_faces").value, 0);
}

TEST(Wrap, UnitsPlacementAndTheTargetsConnectivityChangeNothing) {
  const Geometry target = bent(pebble(40));
  const Geometry expected = Wrapped(pebble(), target).mesh;
  EXPECT_LT(distance(expected, target), 0.002);
  // The points are rounded to floats, which moves a few samples from one cell to the next.
  for (const double scale : {1e-3, 1e3}) {
    const Similarity change{random_similarity(1).rotation, scale, scale * Vec3(30, -20, 10)};
    const auto changed = [&](const Geometry& mesh) {
      Geometry result = mapped(mesh, change);
      result.axes = {change.rotation.col(1), change.rotation.col(2)};
      return result;
    };
    EXPECT_LT(error(Wrapped(changed(pebble()), changed(target)).mesh, changed(expected)), 2e-4)
        << scale;
  }
  const Wrapped remeshed(pebble(), shuffled(triangle_soup(bent(pebble(53))), 2));
  EXPECT_LT(error(remeshed.mesh, expected, 0.95), 0.005);
}

TEST(Wrap, SeamsStayShutAndLoosePartsAreCarried) {
  const Geometry eye =
      mapped(sphere(4), [](const Vec3& p) -> Vec3 { return 0.08 * p + Vec3(0, 0.2, 0.85); });
  const Geometry source = merged(triangle_soup(pebble()), eye);
  const Geometry wrapped = Wrapped(source, bent(pebble(30))).mesh;
  const CleanMesh welded = clean(source);
  EXPECT_EQ(welded.gather(wrapped)(Eigen::all, welded.vertex_of_point), wrapped.positions());
  const int count = eye.point_count();
  EXPECT_LT(largest_gap(wrapped.positions().rightCols(count), bent(eye).positions()),
            0.02 * size_of(wrapped));
}

TEST(Wrap, LandmarksChooseTheTurnOfARoundShapeAndAreMet) {
  const Geometry source = sphere(12);
  EXPECT_THAT(Wrapped(source, source, kAffine).report.warnings, Contains(HasSubstr("landmarks")));
  const Geometry truth = mapped(bent(source), random_similarity(3));
  const std::vector<int> marked = {0, 150, 156, 162, 168, 324};
  const Geometry from = points_of(source, marked);
  const Geometry to = points_of(truth, marked);
  const Wrapped wrapped(source, truth, {.source_landmarks = &from, .target_landmarks = &to});
  EXPECT_LT(error(points_of(wrapped.mesh, marked), to), 0.002);
  EXPECT_LT(error(wrapped.mesh, truth, 0.5), 0.02);
  EXPECT_LT(wrapped.figure("landmark_error").value, 0.002);
}

TEST(Wrap, StiffnessKeepsDetailAndSnappingClosesTheGap) {
  const Geometry target = sphere(30);
  EXPECT_GT(greatest_radius(Wrapped(knobbed_sphere(), target, {.stiffness = 1}).mesh), 1.03);
  const Wrapped snapped(knobbed_sphere(), target, {.stiffness = 1, .snap = true});
  EXPECT_LT(distance(snapped.mesh, target), 1e-6);
}

TEST(Wrap, ASheetAndASingleTriangleAreWrapped) {
  const Geometry target = bent(sheet(20));
  EXPECT_LT(distance(Wrapped(sheet(10), target).mesh, target), 0.002);
  Geometry triangle{.source = "triangle", .kind = Kind::kMesh, .points = Points::Identity(3, 3)};
  triangle.add_element(std::array{0, 1, 2});
  EXPECT_LT(distance(Wrapped(triangle, triangle).mesh, triangle), 1e-6);
}

TEST(Wrap, TheThreadCountChangesNothing) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 5);
  const auto wrapped_on = [](int threads) {
    return tbb::task_arena(threads).execute(
        [] { return Wrapped(pebble(24), bent(pebble())).mesh.positions(); });
  };
  EXPECT_EQ(wrapped_on(1), wrapped_on(5));
}

TEST(Wrap, RefusesBadInputAndStopsWhenAsked) {
  const Geometry mesh = pebble();
  const auto wrapping = [&](const Geometry& target, const WrapOptions& options = {}) {
    return [&mesh, target, options] { return Wrapped(mesh, target, options); };
  };
  const auto far_off = [](const Vec3& p) -> Vec3 { return p + Vec3(9, 0, 0); };
  const auto onto_line = [](const Vec3& p) { return Vec3(p.x(), 0, 0); };
  const Geometry three = points_of(mesh, {0, 200, 280});
  const Geometry two = points_of(mesh, {0, 200});
  const Geometry in_line = mapped(three, onto_line);
  const Geometry far_marks = mapped(three, far_off);
  const Geometry far_mask = mapped(mesh, far_off);
  const auto marked = [&](const Geometry* marks) {
    return wrapping(mesh, {.source_landmarks = &three, .target_landmarks = marks});
  };
  EXPECT_THAT(wrapping(three), is_refused("marks", "no faces"));
  EXPECT_THAT(wrapping(mapped(mesh, onto_line)), is_refused("grid", "area"));
  EXPECT_THAT(wrapping(mesh, {.stiffness = NAN}), is_refused("stiffness", "0 to 1"));
  EXPECT_THAT(wrapping(mesh, {.masked = {"ear"}}), is_refused("grid", "\"ear\""));
  EXPECT_THAT(wrapping(mesh, {.source_mask = &mesh}), is_refused("all of it is masked"));
  EXPECT_THAT(wrapping(mesh, {.target_mask = &far_mask}), is_refused("none of its faces"));
  EXPECT_THAT(marked(nullptr), is_refused("Only one"));
  EXPECT_THAT(marked(&two), is_refused("too few"));
  EXPECT_THAT(marked(&in_line), is_refused("in a line"));
  EXPECT_THAT(marked(&far_marks), is_refused("marks", "off grid"));

  std::stop_source stop;
  stop.request_stop();
  Report report;
  EXPECT_THROW((void)wrap_mesh(mesh, mesh, {}, report, stop.get_token()), Cancelled);
}

}  // namespace
}  // namespace sinew::test::wrap_tests
