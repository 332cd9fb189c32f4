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

void expect_told_z_up(const client::Frame& frame) {
  ASSERT_EQ(frame.remedies.size(), 1U);
  const auto& [warning, remedy] = *frame.remedies.begin();
  EXPECT_THAT(frame.warnings, Contains(warning));
  EXPECT_THAT(warning, HasSubstr("stand along z and face -y"));
  EXPECT_EQ(remedy.node, "target");
  std::map<std::string, std::string> words;
  for (const auto& [field, value] : remedy.settings) words[field] = std::get<std::string>(value);
  EXPECT_EQ(words, (decltype(words){{"up", "z"}, {"forward", "-y"}}));
}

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
  expect_told_z_up(unstated);
  lying.axes = z_up;
  EXPECT_LT(drift(lying, {z_up.rotation()}), 0.01);
}

TEST_F(Sintel, AHeadOnItsBackIsNotTakenForOneThatLooksAway) {
  const Axes z_up{Vec3::UnitZ(), -Vec3::UnitY()};
  const Geometry lying = mapped(load("heads/ict_neutral_full.obj"), Similarity{z_up.rotation()});
  expect_told_z_up(refit(lying));
}

TEST_F(Sintel, HairInOtherUnitsIsNowhereNearItsHead) {
  try {
    std::ignore = refit(lee(), "guides_cm.tfx");
    FAIL() << "It was not refused.";
  } catch (const InputError& error) {
    EXPECT_THAT(error.what(), testing::ContainsRegex("guides_cm.tfx.*nowhere near.*100 times"));
    ASSERT_NE(error.remedy(), nullptr);
    EXPECT_EQ(error.remedy()->node, "hair");
    const Remedy::Setting& setting = error.remedy()->settings.at(0);
    EXPECT_EQ(setting.field, "scale");
    EXPECT_EQ(std::get<double>(setting.value), 0.01);
  }
}

}  // namespace
}  // namespace sinew::test
