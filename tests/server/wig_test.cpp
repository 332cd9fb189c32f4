#include "client/examples/bust.h"
#include "core/base/scalar.h"
#include "core/spatial/closest_point.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double kRootWidth = 0.165;  // Of Sintel's guides.

class Sintel : public WithData {
 protected:
  client::Frame refit(const Geometry& target, const std::string& hair = "guides.obj") const {
    return service_.client.solve(wig_rig(head(), load("grooms/sintel/" + hair), target));
  }
  static Geometry head() { return load("grooms/sintel/head.obj"); }
  static Geometry guides() { return load("grooms/sintel/guides.obj"); }
  static Geometry lee() { return load("heads/lee_perry_smith.obj"); }

  /// How far the refit to an altered copy of Lee strays from `map` of the refit to Lee himself, in
  /// widths of the roots.
  double drift(const Geometry& altered, const Similarity& map = {}) const {
    const client::Frame plain = refit(lee());
    return largest_gap(mapped(refit(altered).geometry("hair"), map.inverse()),
                       plain.geometry("hair")) /
           (kRootWidth * figure(plain, "scale"));
  }

  Service service_;
};

class SintelTo : public Sintel, public testing::WithParamInterface<const char*> {};

TEST_P(SintelTo, IsWellWithinEveryLimit) {
  const Geometry target = load(std::string(GetParam()) + ".obj");
  const client::Frame frame = refit(target);
  EXPECT_THAT(failed_figures(frame), IsEmpty());
  EXPECT_THAT(frame.warnings, IsEmpty());
  // Half of the limits, and better than a plain warp does on average.
  EXPECT_LT(figure(frame, "segment_stretch"), 0.15);
  EXPECT_LT(figure(frame, "bend_change_degrees"), 4);
  EXPECT_LT(figure(frame, "neighbour_distance_change"), 0.25);
  EXPECT_EQ(figure(frame, "newly_inside_share"), 0);
  const Geometry& hair = frame.geometry("hair");
  EXPECT_EQ(hair.offsets, guides().offsets);
  EXPECT_NEAR(hair.positions().row(1).maxCoeff(), target.positions().row(1).maxCoeff(),
              0.2 * kRootWidth * figure(frame, "scale"));
}

INSTANTIATE_TEST_SUITE_P(RealHeads, SintelTo,
                         testing::Values("heads/makehuman_neutral", "heads/makehuman_male",
                                         "heads/makehuman_baby", "heads/makehuman_wide",
                                         "heads/makehuman_long", "heads/ict_neutral_skin",
                                         "heads/ict_variant_skin", "heads/ict_neutral_full",
                                         "heads/lee_perry_smith", "grooms/ponytail/head",
                                         "bodies/makehuman/base"));

TEST_F(Sintel, NoPointEntersTheScanByItsWindingNumber) {
  const TriangleMesh before = clean(head()).mesh;
  const TriangleMesh after = clean(lee()).mesh;
  const ClosestPointQuery skin(after);
  const Geometry rest = guides();
  const Geometry hair = refit(lee()).geometry("hair");
  for (int point = 0; point < hair.point_count(); point += 5) {
    if (winding_number(after, hair.position(point)) < 0.5 ||
        winding_number(before, rest.position(point)) > 0.5)
      continue;
    EXPECT_LT(std::abs(skin.closest(hair.position(point)).distance), 1e-3 * kRootWidth) << point;
  }
}

TEST_F(Sintel, RootsLandOnMatchingPlacesOfHeadsWithOneConnectivity) {
  const Geometry neutral = load("heads/makehuman_neutral.obj");
  const Geometry hair = refit(neutral).geometry("hair");
  const ClosestPointQuery skin(clean(neutral).mesh);
  for (const char* name : {"male", "baby", "wide", "long"}) {
    const Geometry other = load(std::string("heads/makehuman_") + name + ".obj");
    const Positions truth = clean(neutral).gather(other);
    const client::Frame frame = service_.client.solve(wig_rig(neutral, hair, other));
    std::vector<double> errors;
    for (int strand = 0; strand < hair.element_count(); ++strand) {
      const int root = hair.element(strand).front();
      const SurfacePoint at = skin.closest(hair.position(root));
      const Vec3 expected =
          Mat3(truth(Eigen::all, skin.mesh().triangles.col(at.triangle))) * at.weights;
      errors.push_back((frame.geometry("hair").position(root) - expected).norm() /
                       figure(frame, "scale"));
    }
    // A tenth of the head's width: the morphs slide their scalp vertices where no shape shows it.
    EXPECT_LT(percentile(errors, 0.5), 0.15) << name;
  }
}

TEST_F(Sintel, DenseStrandsMoveTogether) {
  const client::Frame frame = refit(load("heads/makehuman_wide.obj"), "strands.tfx");
  EXPECT_THAT(failed_figures(frame), IsEmpty());
  EXPECT_LT(figure(frame, "neighbour_distance_change"), 0.3);
}

TEST_F(Sintel, ARefitOntoTheSourceReturnsTheGroom) {
  EXPECT_LT(largest_gap(refit(head()).geometry("hair"), guides()), 0.002 * kRootWidth);
}

TEST_F(Sintel, TheTargetsOrderDoesNotMatter) { EXPECT_LT(drift(shuffled(lee(), 1)), 0.01); }

TEST_F(Sintel, TheTargetsSizeAndPlaceDoNotMatter) {
  for (const Similarity& map :
       {Similarity{Mat3::Identity(), 1000, {50, -20, 7}}, Similarity{Mat3::Identity(), 0.013},
        Similarity{Mat3::Identity(), 1, {1e6, 0, -1e6}}}) {
    EXPECT_LT(drift(mapped(lee(), map), map), 0.01) << map.scale;
  }
}

TEST_F(Sintel, AMessyTargetGivesTheCleanResult) {
  const Geometry eye =
      mapped(sphere(6), [](const Vec3& p) { return Vec3(0.02 * p + lee().position(0)); });
  Geometry messy = merged(triangle_soup(lee()), eye);
  messy.add_element(std::array{0, 0, 1});
  messy.points.conservativeResize(3, messy.point_count() + 1);
  messy.points.rightCols<1>() << 500, 900, 0;
  EXPECT_LT(drift(messy), 0.01);
}

TEST_F(Sintel, StatedAxesAreHonouredAndWrongOnesAreNamed) {
  const Axes z_up{Vec3::UnitZ(), -Vec3::UnitY()};
  Geometry lying = mapped(lee(), Similarity{z_up.rotation()});
  const client::Frame unstated = refit(lying);
  EXPECT_THAT(failed_figures(unstated), Contains("turn_degrees"));
  EXPECT_THAT(unstated.warnings, Contains(HasSubstr("--target-up=z --target-forward=-y")));
  lying.axes = z_up;
  EXPECT_LT(drift(lying, {z_up.rotation()}), 0.01);
}

TEST_F(Sintel, AHeadOnItsBackIsNotTakenForOneThatLooksAway) {
  const Axes z_up{Vec3::UnitZ(), -Vec3::UnitY()};
  const Geometry lying = mapped(load("heads/ict_neutral_full.obj"), Similarity{z_up.rotation()});
  EXPECT_THAT(refit(lying).warnings, Contains(HasSubstr("--target-up=z --target-forward=-y")));
}

TEST_F(Sintel, ACartoonHeadIsCalledDoubtful) {
  for (const char* name : {"suzanne", "goat", "spot_triangles", "blub_control_mesh"}) {
    const client::Frame frame = refit(load(std::string("heads/") + name + ".obj"));
    EXPECT_THAT(frame.warnings, Contains(HasSubstr("doubtful"))) << name;
    EXPECT_THAT(failed_figures(frame), testing::Not(IsEmpty())) << name;
  }
}

TEST_F(Sintel, HairInOtherUnitsIsNowhereNearItsHead) {
  EXPECT_THAT([&] { return refit(lee(), "guides_cm.tfx"); },
              is_refused("guides_cm.tfx", "nowhere near", "--hair-scale=0.01"));
}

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
  EXPECT_LT(largest_gap(Service().client.solve(wig_rig(bust, hair, body)).geometry("hair"), hair),
            1e-3);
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

TEST(Quality, MeasuresKnownFaults) {
  const Geometry hair = examples::bob(200);
  const Service service;
  const auto judged = [&](const std::function<Vec3(const Vec3&)>& map) {
    client::Rig rig = wig_rig(examples::bust(), hair, examples::bust());
    rig.upload("hair_result", mapped(hair, map));
    return service.client.solve(rig);
  };
  const client::Frame same = judged([](const Vec3& p) { return p; });
  for (const v1::Figure& measured : same.figures)
    EXPECT_NEAR(measured.value(), measured.name() == "scale" ? 1 : 0, 1e-4);

  const client::Frame turned =
      judged(Similarity{Eigen::AngleAxisd(0.5, Vec3::UnitY()).toRotationMatrix()});
  EXPECT_NEAR(figure(turned, "turn_degrees"), 28.648, 1e-2);
  EXPECT_NEAR(figure(turned, "segment_stretch"), 0, 1e-4);
  const client::Frame shrunk = judged(Similarity{Mat3::Identity(), 0.7});
  EXPECT_NEAR(figure(shrunk, "width_error"), -std::log(0.7), 1e-4);
  EXPECT_GT(figure(shrunk, "newly_inside_share"), 0.8);
  EXPECT_THAT(failed_figures(judged(Similarity{Mat3::Identity(), 1, {0, 0.02, 0}})),
              testing::IsSupersetOf({"root_distance_growth", "crown_gap_growth"}));
  EXPECT_THAT(failed_figures(judged([](const Vec3& p) {
                return Vec3(p.x() + 0.004 * std::sin(900 * p.y()), 2.5 * p.y(), p.z());
              })),
              testing::IsSupersetOf(
                  {"segment_stretch", "bend_change_degrees", "neighbour_distance_change"}));
}

}  // namespace
}  // namespace sinew::test
