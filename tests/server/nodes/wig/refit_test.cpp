#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "core/spatial/closest_point.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Wig, TheThreadCountChangesNothing) {
  const client::Rig rig =
      wig_rig(examples::bust(), examples::bob(3000), examples::bust({{1.3, 1, 0.9}, 1, 2, 70, 60}));
  const Geometry one = Service({.threads = 1}).client.solve(rig).geometry("hair");
  for (const int threads : {2, 5}) {
    EXPECT_EQ(Service({.threads = threads}).client.solve(rig).geometry("hair").positions(),
              one.positions())
        << threads;
  }
}

TEST(Wig, TheProposedNetHasTenKnotsOnTheSkin) {
  client::Rig rig = generated_wig_rig();
  rig.add_output("net", client::input("proposal"));
  const Geometry net = Service().client.solve(rig, {.outputs = {"net"}}).geometry("net");
  const ClosestPointQuery skin(clean(examples::bust()).mesh);
  ASSERT_EQ(net.point_count(), 10);
  for (int knot = 0; knot < 10; ++knot)
    EXPECT_NEAR(skin.closest(net.position(knot)).distance, 0, 1e-6);
}

TEST(Wig, HairGoesOverEarsThatStickOutWithoutThreadingThem) {
  const Geometry target = examples::bust({.ears = 2.6, .sides = 160});
  const client::Frame frame =
      Service().client.solve(wig_rig(examples::bust({.ears = 0.3}), examples::bob(400), target));
  EXPECT_THAT(failed_figures(frame), IsEmpty());
  const ClosestPointQuery skin(clean(target).mesh);
  const Geometry& hair = frame.geometry("hair");
  for (int point = 1; point + 1 < hair.point_count(); ++point) {
    if (point % 20 == 0 || point % 20 == 19) continue;
    ASSERT_GT(skin.closest((hair.position(point) + hair.position(point + 1)) / 2).distance, -1e-3)
        << point;
  }
}

TEST(Wig, AHeadIsFoundBelowRaisedArmsAndApartFromItsBody) {
  const Geometry bust = examples::bust();
  const auto part = [](const Vec3& radii, const Vec3& centre) {
    return mapped(sphere(16), [&](const Vec3& p) { return Vec3(p.cwiseProduct(radii) + centre); });
  };
  const Geometry body = merged(merged(part({0.25, 0.6, 0.15}, {0, -0.85, 0}), bust),
                               part({0.04, 0.4, 0.04}, {0.3, 0.1, 0}));
  const Geometry hair = examples::bob(100);
  const Geometry refitted = Service().client.solve(wig_rig(bust, hair, body)).geometry("hair");
  // Under the nape, hair takes its length from the new body.
  const double nape = hair.positions().row(1).mean();
  for (int point = 0; point < hair.point_count(); ++point) {
    ASSERT_LT((refitted.position(point) - hair.position(point)).norm(),
              hair.position(point).y() > nape ? 1e-3 : 5e-3);
  }
}

TEST(Wig, OddStrandsAndStrayPointsPassThrough) {
  const Geometry bob = examples::bob(60);
  const Vec3 root = bob.position(20);
  Geometry hair = merged(bob, polylines({{root}, {root, root, root}}));
  std::reverse(hair.corners.begin(), hair.corners.begin() + 20);
  hair.points.conservativeResize(3, hair.point_count() + 1);
  hair.points.rightCols<1>() << 0, 30, 0;
  const Similarity doubled{Mat3::Identity(), 2};
  const client::Frame frame =
      Service().client.solve(wig_rig(examples::bust(), hair, mapped(examples::bust(), doubled)));
  EXPECT_EQ(frame.geometry("hair").corners, hair.corners);
  const Positions expected = doubled.apply(hair.positions());
  const Positions result = frame.geometry("hair").positions();
  EXPECT_LT(largest_gap(result.leftCols(result.cols() - 1), expected.leftCols(result.cols() - 1)),
            1e-3);
  EXPECT_LT((result.rightCols<1>() - expected.rightCols<1>()).norm(), 0.5);
}

TEST(Wig, APointThatHasShotAwayIsNamed) {
  Geometry hair = examples::bob(20);
  hair.points(0, 37) = 1e6;
  EXPECT_THAT(
      [&] { return Service().client.solve(wig_rig(examples::bust(), hair, examples::bust())); },
      is_refused("point 37", "head widths"));
}

TEST(Wig, ReversedStrandsAreSeatedByTheirRootsAndNotFlipped) {
  Geometry hair = examples::bob(100);
  const Service service;
  const Geometry target = examples::bust({{1.2, 1, 1}});
  const Geometry expected =
      service.client.solve(wig_rig(examples::bust(), hair, target)).geometry("hair");
  std::ranges::reverse(hair.corners);
  const client::Frame frame = service.client.solve(wig_rig(examples::bust(), hair, target));
  EXPECT_THAT(frame.warnings, Contains(HasSubstr("100 of 100 strands")));
  EXPECT_EQ(frame.geometry("hair").corners, hair.corners);
  EXPECT_LT(largest_gap(frame.geometry("hair"), expected), 3e-3);
}

TEST(Wig, APoseOfPointsAloneActsAsTheWholePose) {
  client::Rig whole = generated_wig_rig();
  client::add_render_hair(whole, "hair");
  whole.node("hair_grow").mutable_grow_hair()->set_count(200);
  whole.add_output("seated", client::input("seat", "hair"));
  const Service service;
  const auto solve = [&](const client::Rig& rig) {
    return service.client.solve(rig, {.outputs = {"hair", "hair_render", "hair_buried", "seated"}});
  };
  const client::Frame truth = solve(whole);
  const Geometry& seated = truth.geometry("seated");

  client::Rig bare = whole;
  const v1::Input points = bare.upload(
      "points", Geometry{.axes = seated.axes, .origin = seated.origin, .points = seated.points});
  *bare.node("hair_result").mutable_attach_hair()->mutable_posed_hair() = points;
  *bare.node("hair_quality").mutable_measure_refit()->mutable_posed_hair() = points;
  *bare.node("hair_grow").mutable_grow_hair()->mutable_posed_guides() = points;
  const client::Frame frame = solve(bare);
  for (const char* output : {"hair", "hair_render"}) {
    EXPECT_EQ(frame.geometry(output).offsets, truth.geometry(output).offsets);
    EXPECT_EQ(largest_gap(frame.geometry(output), truth.geometry(output)), 0);
  }
  EXPECT_EQ(figure(frame, "segment_stretch"), figure(truth, "segment_stretch"));
}

}  // namespace
}  // namespace sinew::test
