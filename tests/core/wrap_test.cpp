#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "client/examples/arm.h"
#include "client/formats/formats.h"
#include "core/base/scalar.h"
#include "core/creature/skinning.h"
#include "core/wrap/affine_wrap.h"
#include "core/wrap/gram_kernel.h"
#include "core/wrap/guide_curves.h"
#include "core/wrap/mesh_wrap.h"
#include "core/wrap/relax_energy.h"
#include "core/wrap/surface_binding.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using WrapOfData = WithData;

const WrapOptions kAffine{.mode = WrapMode::kAffine};

struct Wrapped {
  Wrapped(const Geometry& source, const Geometry& target, const WrapOptions& options = {})
      : mesh(wrap_mesh(source, target, options, report)) {}

  [[nodiscard]] Figure figure(const std::string& name) const {
    return report.figures.at(std::ranges::find(report.figures, name, &Figure::name) -
                             report.figures.begin());
  }
  [[nodiscard]] bool is_good() const {
    return std::ranges::all_of(report.figures, &Figure::is_within_limit);
  }

  Report report;
  Geometry mesh;
};

Geometry head(const std::string& name) {
  formats::Warnings warnings;
  return formats::read_geometry(data("heads/" + name + ".obj"), Kind::kMesh, warnings);
}

double size_of(const Geometry& mesh) { return bounds(mesh.positions()).diagonal().norm(); }

/// How near `share` of the points are to their true places, as a share of the size.
double error(const Geometry& mesh, const Geometry& truth, double share = 1) {
  const Eigen::VectorXd gaps = (mesh.positions() - truth.positions()).colwise().norm();
  return gaps.allFinite() ? percentile({gaps.begin(), gaps.end()}, share) / size_of(truth) : NAN;
}

/// How near `share` of the points are to the target's surface, as a share of its size.
double distance(const Geometry& mesh, const Geometry& target, double share = 0.95) {
  const ClosestPointQuery surface(clean(target).mesh);
  std::vector<double> gaps(mesh.point_count());
  for (int point = 0; point < mesh.point_count(); ++point) {
    gaps[point] = std::abs(surface.closest(mesh.position(point)).distance);
  }
  return percentile(gaps, share) / size_of(target);
}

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

/// A closed shape with no symmetry.
Geometry pebble(int rings = 16) { return sphere(rings, 0.25); }

/// No affine map does this.
Geometry bent(const Geometry& mesh) {
  return mapped(mesh, [](const Vec3& p) -> Vec3 {
    return p + 0.12 * Vec3(p.y() * p.y(), std::sin(2 * p.z()), p.x() * p.y());
  });
}

Geometry points_of(const Geometry& mesh, const std::vector<int>& points) {
  return {.source = "marks", .origin = mesh.origin, .points = mesh.points(Eigen::all, points)};
}

/// The faces of `mesh` whose first point lies above `height` in `original`.
Geometry faces_above(const Geometry& mesh, const Geometry& original, double height) {
  Geometry part{
      .source = "mask", .kind = Kind::kMesh, .origin = mesh.origin, .points = mesh.points};
  for (int face = 0; face < mesh.element_count(); ++face) {
    if (original.position(mesh.element(face)[0]).y() > height) part.add_element(mesh.element(face));
  }
  return part;
}

/// A unit sphere, with a bump on top that is 0.15 high.
Geometry knobbed_sphere(int rings = 20) {
  return mapped(sphere(rings), [](const Vec3& p) -> Vec3 {
    return p * (1 + 0.15 * fade_out((p - Vec3::UnitY()).norm() / 0.5));
  });
}

double greatest_radius(const Geometry& mesh) {
  return mesh.positions().colwise().norm().maxCoeff();
}

TEST(WeightedGrams, MatchMatrixProducts) {
  constexpr int kWidth = 2 * kernels::kGramAlignment;
  constexpr int kTerms = 19;
  const Eigen::MatrixXf rows =
      test::random_points(kWidth * 10, 1).reshaped(kWidth, 30).cast<float>();
  const Eigen::MatrixXf weights = test::random_points(60, 2).reshaped(6, 30).cast<float>();
  test::for_each_simd_target([&] {
    Eigen::MatrixXf grams = Eigen::MatrixXf::Ones(6L * kWidth, kWidth);
    kernels::add_weighted_grams(rows.data(), weights.data(), 30, kTerms, kWidth, grams.data());
    for (int m = 0; m < 6; ++m) {
      for (int i = 0; i < kTerms; ++i) {
        for (int j = 0; j <= i; ++j) {
          EXPECT_NEAR(grams(m * kWidth + j, i),
                      1 + rows.row(i).cwiseProduct(rows.row(j)).dot(weights.row(m)), 1e-5);
        }
      }
    }
  });
}

TEST(RelaxEnergy, OnlyAffineMovesAreFree) {
  for (const Geometry& mesh : {pebble(), triangle_soup(pebble()), sheet(8)}) {
    const CleanMesh cleaned = clean(mesh);
    const RelaxEnergy energy = relax_energy(cleaned.mesh, cleaned.face_of_triangle);
    const Eigen::MatrixX4d affine = cleaned.mesh.vertices.colwise().homogeneous().transpose();
    EXPECT_LT((energy * affine).norm(), 1e-9 * energy.norm());
    const Eigen::VectorXd bend = affine.col(0).cwiseAbs2();
    EXPECT_GT(bend.dot(energy * bend), 0.1);
  }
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

TEST_F(WrapOfData, AffineRecoversAKnownMap) {
  unsigned seed = 0;
  for (const char* name : {"makehuman_neutral", "spot_triangles", "suzanne", "blub_control_mesh"}) {
    const Geometry source = head(name);
    const Geometry truth = affine_copy(source, 25, ++seed);
    EXPECT_LT(error(Wrapped(source, shuffled(truth, seed), kAffine).mesh, truth), 0.005) << name;
  }
}

TEST(Wrap, AffineRecoversAnyTurnFromLooseTriangles) {
  for (unsigned seed = 1; seed <= 2; ++seed) {
    const Geometry truth = affine_copy(pebble(), 85 * seed, seed);
    const Wrapped wrapped(pebble(), shuffled(triangle_soup(truth), seed), kAffine);
    EXPECT_LT(error(wrapped.mesh, truth), 0.005) << seed;
  }
}

TEST(Wrap, AffineDoesNotCollapseOntoAHalfOrAFlatTarget) {
  const AffineWrap wrap(clean(pebble()).mesh);
  for (const Geometry& target : {faces_above(pebble(), pebble(), 0), sheet(4)}) {
    const Mat3 linear = wrap.search(ClosestPointQuery(clean(target).mesh)).map.linear();
    EXPECT_GT(linear.determinant(), 0.05);
  }
  EXPECT_FALSE(Wrapped(pebble(), sheet(4), kAffine).is_good());
}

TEST(Wrap, AMeshThatIsPressedFlatIsReported) {
  EXPECT_FALSE(Wrapped(pebble(), sheet(4)).figure("reversed_area_share").is_within_limit());
}

TEST(Wrap, AffineFollowsARemeshedSequence) {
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

TEST_F(WrapOfData, AHeadFindsItsTruePlacesOnOtherHeads) {
  const Geometry source = head("makehuman_neutral");
  for (const char* name : {"makehuman_wide", "makehuman_baby"}) {
    SCOPED_TRACE(name);
    const Geometry truth = head(name);
    const Wrapped wrapped(source, shuffled(truth, 1));
    EXPECT_LT(distance(wrapped.mesh, truth), 0.002);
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

TEST(Wrap, AMaskedPartOfTheSourceKeepsItsShape) {
  Geometry source = knobbed_sphere();
  const Geometry target = sphere(30);
  EXPECT_LT(greatest_radius(Wrapped(source, target).mesh), 1.005);

  const Geometry mask = faces_above(source, source, 0.75);
  EXPECT_NEAR(greatest_radius(Wrapped(source, target, {.source_mask = &mask}).mesh), 1.15, 0.02);

  std::vector<std::int32_t> groups(source.element_count());
  for (int face = 0; face < source.element_count(); ++face) {
    groups[face] = source.position(source.element(face)[0]).y() > 0.75 ? 1 : 0;
  }
  source.set_attribute({"group", Domain::kElement, 1, groups, {"body", "body knob"}});
  EXPECT_NEAR(greatest_radius(Wrapped(source, target, {.masked = {"knob"}}).mesh), 1.15, 0.02);
}

TEST(Wrap, AMaskedPartOfTheTargetDrawsNothing) {
  const Geometry target = knobbed_sphere(30);
  const Geometry mask = faces_above(target, target, 0.75);
  EXPECT_GT(greatest_radius(Wrapped(sphere(16), target).mesh), 1.13);
  // The gap is bridged from the facets at its rim, so they must be small.
  EXPECT_LT(greatest_radius(Wrapped(sphere(32), target, {.target_mask = &mask}).mesh), 1.01);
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

TEST(FollowSurface, TurnsOffsetsWithEachHalfOfAFoldedStrip) {
  const auto strip_at = [](double height) {
    return grid(40, 4, [=](double u, double v) { return Vec3(4 * u - 2, v, height); });
  };
  const Geometry coat = strip_at(0.1);
  const SurfaceBinding binding(coat, strip_at(0));
  for (const double degrees : {90.0, 170.0}) {
    const Similarity place = random_similarity(3);
    const auto fold = [&](const Vec3& p) {
      return place(p.x() > 0 ? Vec3(Eigen::AngleAxisd(degrees * kDegree, Vec3::UnitY()) * p) : p);
    };
    const Geometry posed = binding.evaluate(mapped(strip_at(0), fold));
    for (int point = 0; point < coat.point_count(); ++point) {
      if (std::abs(coat.position(point).x()) < 0.6) continue;
      ASSERT_LT((posed.position(point) - fold(coat.position(point))).norm(), 1e-4) << degrees;
    }
  }
}

TEST(FollowSurface, TurnsARibbonsNormalsWithIt) {
  const Geometry sheet = grid(4, 4, [](double u, double v) { return Vec3(u, v, 0); });
  Geometry ribbon = polylines({{Vec3(0.5, 0.5, 0), Vec3(0.5, 0.5, 0.2)}});
  ribbon.set_attribute({"normal", Domain::kPoint, 3, std::vector<float>{1, 0, 0, 1, 0, 0}});
  const Geometry turned = mapped(sheet, [](const Vec3& p) { return Vec3(-p.y(), p.x(), p.z()); });
  const Geometry posed = SurfaceBinding(ribbon, sheet).evaluate(turned);
  EXPECT_THAT(std::get<std::vector<float>>(posed.find_attribute("normal")->values),
              testing::Pointwise(testing::FloatNear(1e-5F), std::vector<float>{0, 1, 0, 0, 1, 0}));
}

TEST(FollowSurface, KeepsASleeveAtItsHeightOverABentArm) {
  const Character arm = examples::arm();
  const TriangleMesh rest = clean(arm.mesh).mesh;
  const Geometry sleeve =
      to_geometry({rest.vertices + 0.004 * vertex_normals(rest), rest.triangles}, "sleeve", {});
  const Geometry bent = skinned_mesh(arm, 1);
  const Geometry posed = SurfaceBinding(sleeve, arm.mesh).evaluate(bent);
  const ClosestPointQuery before(rest);
  const ClosestPointQuery skin(clean(bent).mesh);
  int on_forearm = 0;
  for (int point = 0; point < sleeve.point_count(); ++point) {
    if (std::abs(sleeve.position(point).x() - 0.3) < 0.13) continue;  // The crook closes on itself.
    on_forearm += (posed.position(point) - sleeve.position(point)).norm() > 0.1 ? 1 : 0;
    ASSERT_NEAR(skin.closest(posed.position(point)).distance,
                before.closest(sleeve.position(point)).distance, 0.0002)
        << point;
  }
  EXPECT_GT(on_forearm, 500);
}

}  // namespace
}  // namespace sinew::test
