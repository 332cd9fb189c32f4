#include "client/examples/bust.h"
#include "core/base/scalar.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/nearest_points.h"
#include "tests/server/nodes/wig/refits.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test::wig_tests {
namespace {

using testing::IsEmpty;
using RealLayers = WithData;

TEST(Layers, KeepTheirStackingOrderAndAPartingStaysOpen) {
  const Geometry under = examples::bob(300);
  const Geometry over = mapped(under, [](const Vec3& p) { return Vec3(1.02 * p); });
  const client::Frame frame =
      refit(examples::bust(), {{"under", under}, {"over", over}}, wide_bust());
  const ClosestPointQuery skin(clean(wide_bust()).mesh);
  int swapped = 0;
  int crossed = 0;
  for (int point = 0; point < under.point_count(); ++point) {
    const auto height = [&](const char* layer) {
      return skin.closest(frame.geometry(layer).position(point)).distance;
    };
    if (under.position(point).y() > 0 && height("over") <= height("under")) ++swapped;
    const double side = under.position(point).x();
    if (std::abs(side) > 0.002 && side * frame.geometry("under").position(point).x() < 0) ++crossed;
  }
  EXPECT_EQ(swapped, 0);
  EXPECT_EQ(crossed, 0);
}

TEST_F(RealLayers, APonytailTravelsWithItsBands) {
  Layers layers = {{"bands", load("grooms/ponytail/bands.obj")}};
  for (const std::string name : {"front_top", "side", "back", "tail"})
    layers[name] = load("grooms/ponytail/" + name + ".hair");
  for (const std::string head : {"makehuman_wide", "lee_perry_smith"}) {
    const client::Frame frame =
        refit(load("grooms/ponytail/head.obj"), layers, load("heads/" + head + ".obj"));
    EXPECT_THAT(failed_figures(frame), IsEmpty()) << head;
    const Positions band = layers["bands"].positions();
    const Similarity to_rest = fit_similarity(frame.geometry("bands").positions(), band);
    EXPECT_LT(largest_gap(to_rest.apply(frame.geometry("bands").positions()), band), 1e-3);

    // Whatever was at a band is still there, to 2% of the head's width of 61.
    const NearestPoints<3> nearest(band.cast<float>());
    for (const auto& [name, hair] : layers) {
      std::vector<double> slips;
      for (int point = 0; point < hair.point_count(); ++point) {
        if (nearest.nearest(hair.position(point).cast<float>()).distance > 2) continue;
        slips.push_back(
            (to_rest(frame.geometry(name).position(point)) - hair.position(point)).norm());
      }
      EXPECT_LT(percentile(slips, 0.95), 1.2) << head << ' ' << name;
    }
  }
}

TEST_F(RealLayers, CardsRefitAsCurvesDo) {
  const Geometry body = load("heads/makehuman_neutral.obj");
  for (const std::string name : {"bob02", "afro01", "long01"}) {
    const Geometry cards = load("grooms/makehuman_cards/" + name + ".obj");
    const client::Frame frame = refit(body, {{"hair", cards}}, load("heads/makehuman_wide.obj"));
    EXPECT_THAT(failed_figures(frame), IsEmpty()) << name;
    EXPECT_EQ(frame.geometry("hair").corners, cards.corners);
  }
}

TEST_F(RealLayers, ACrestFollowsItsCreatureToOtherProportions) {
  const Geometry body = load("grooms/ratboy/body.obj");
  const Geometry crest = load("grooms/ratboy/mohawk.tfx");
  const auto stout = [](const Vec3& p) { return Vec3(2.4 * p.x(), 1.85 * p.y(), 2.2 * p.z()); };
  const client::Frame frame = refit(body, {{"hair", crest}}, mapped(body, stout));
  EXPECT_THAT(failed_figures(frame), IsEmpty());
  std::vector<double> errors(crest.element_count());
  for (int s = 0; s < crest.element_count(); ++s) {
    errors[s] = (frame.geometry("hair").position(32 * s) - stout(crest.position(32 * s))).norm();
  }
  EXPECT_LT(percentile(errors, 0.95), 0.03);  // It is 1.7 tall.
  EXPECT_EQ(values<float>(frame.geometry("hair"), "source_root_uv"),
            values<float>(crest, "root_uv"));
}

}  // namespace
}  // namespace sinew::test::wig_tests
