#include "client/examples/bust.h"
#include "client/formats/formats.h"
#include "core/base/scalar.h"
#include "tests/server/nodes/wig/refits.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test::wig_tests {
namespace {

using testing::IsEmpty;
using Names = std::vector<std::string>;
using RealLayers = WithData;

Geometry landmarks(const std::vector<std::pair<std::string, Vec3>>& named) {
  Geometry points{.source = "landmarks", .points = Points(3, named.size())};
  Attribute names{"name", Domain::kPoint, 1, std::vector<std::int32_t>()};
  for (int k = 0; k < std::ssize(named); ++k) {
    points.points.col(k) = named[k].second.cast<float>();
    std::get<1>(names.values).push_back(k);
    names.labels.push_back(named[k].first);
  }
  points.set_attribute(names);
  return points;
}

TEST(Steering, LandmarksInAnyOrderFindAHeadThatIsHeldAnyWay) {
  const Similarity held = random_similarity(7);
  const std::vector<std::pair<std::string, Vec3>> named = {{"nose", {0, -0.052, 0.114}},
                                                           {"Left", {0.09, -0.028, -0.01}},
                                                           {"right", {-0.09, -0.028, -0.01}},
                                                           {"top", {0, 0.1, -0.004}}};
  auto moved = named;
  for (auto& [name, position] : moved) position = held(position);
  std::ranges::reverse(moved);
  moved[2].first = "left";
  const Layers layers = {{"hair", examples::bob(100)}};
  client::Rig rig = files_of(examples::bust(), layers, mapped(examples::bust(), held));
  rig.upload("source_landmarks", landmarks(named));
  rig.upload("target_landmarks", landmarks(moved));
  const client::Frame frame = refit(rig, layers);
  EXPECT_THAT(failed_figures(frame), IsEmpty());
  EXPECT_LT(largest_gap(mapped(frame.geometry("hair"), held.inverse()), layers.at("hair")), 2e-3);
}

TEST(Steering, AScalpRegionPutsTheRootsInIt) {
  const Geometry ball = sphere(40);
  Geometry cap{.source = "cap", .kind = Kind::kMesh, .points = ball.points};
  for (int face = 0; face < ball.element_count(); ++face) {
    if (ball.position(ball.element(face)[0]).y() > 0.3) cap.add_element(ball.element(face));
  }
  const Layers layers = {{"hair", examples::bob(200)}};
  client::Rig rig = files_of(examples::bust(), layers, ball);
  rig.upload("target_scalp", cap);
  const Geometry hair = refit(rig, layers).geometry("hair");
  std::vector<double> heights(hair.element_count());
  for (int s = 0; s < hair.element_count(); ++s)
    heights[s] = hair.position(hair.element(s).front()).y();
  EXPECT_NEAR(percentile(heights, 0.03), 0.35, 0.2);
}

TEST_F(RealLayers, FiveLandmarksSeatSintelsHairOnCartoonHeads) {
  const auto example = [](const std::string& name) {
    formats::Warnings ignored;
    return formats::read_geometry(std::string(SINEW_EXAMPLES) + "/landmarks/" + name + ".csv",
                                  Kind::kPoints, ignored);
  };
  const Layers layers = {{"hair", load("grooms/sintel/guides.obj")}};
  for (const std::string head : {"suzanne", "goat", "spot_triangles"}) {
    client::Rig rig =
        files_of(load("grooms/sintel/head.obj"), layers, load("heads/" + head + ".obj"));
    rig.upload("source_landmarks", example("sintel"));
    rig.upload("target_landmarks", example(head));
    const client::Frame frame = refit(rig, layers);
    // The cow's ears and horns stand in the middle of the hair, and part it.
    EXPECT_THAT(failed_figures(frame),
                testing::IsSubsetOf(head == "spot_triangles" ? Names{"neighbour_distance_change"}
                                                             : Names{}))
        << head;
    // A face on the monkey's ear is folded in UV space.
    EXPECT_EQ(frame.warnings.size(), head == "suzanne" ? 1 : 0) << head;
    EXPECT_THAT(frame.warnings, testing::Each(testing::HasSubstr("UVs overlap")));
  }
}

}  // namespace
}  // namespace sinew::test::wig_tests
