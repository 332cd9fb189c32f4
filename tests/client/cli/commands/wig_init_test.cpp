#include <gmock/gmock.h>

#include "client/examples/bust.h"
#include "tests/client/cli/wig_jobs.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

using WigInit = WigJobs;

TEST_F(WigInit, ANewSetupGivesTheBytesOfARefit) {
  ASSERT_EQ(wig("init", "job").exit_code, 0);
  ASSERT_EQ(wig("refit", "direct.obj").exit_code, 0);
  const Outcome outcome = run("from_job.obj", {"--preview", scratch_ / "a.png"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  EXPECT_TRUE(contents(scratch_ / "from_job.obj") == contents(scratch_ / "direct.obj"));
  EXPECT_EQ(read("job/target_curvenet.obj").point_count(), 10);
}

TEST_F(WigInit, AMovedKnotMovesTheHairAndSurvivesARemodelledTarget) {
  ASSERT_EQ(wig("init", "job").exit_code, 0);
  ASSERT_EQ(run("plain.obj").exit_code, 0);
  Geometry net = read("job/target_curvenet.obj");
  net.points(1, 0) -= 0.015F;  // The front of the hairline comes down.
  save("job/target_curvenet.obj", net);
  ASSERT_EQ(run("edited.obj").exit_code, 0);
  EXPECT_NEAR(largest_gap(read("edited.obj"), read("plain.obj")), 0.015, 0.008);
  EXPECT_EQ(wig("init", "job").exit_code, 2);

  const Similarity place{Mat3::Identity(), 100, {5, 170, 0}};
  save("target.obj", mapped(shuffled(examples::bust({{1.2, 1, 1.1}, 1, 1, 95, 84}), 1), place));
  ASSERT_EQ(run("remodelled.obj").exit_code, 0);
  const Geometry remodelled = mapped(read("remodelled.obj"), place.inverse());
  const Eigen::ArrayXd gaps =
      (remodelled.positions() - read("edited.obj").positions()).colwise().norm();
  EXPECT_GT((gaps < 0.001).cast<double>().mean(), 0.95);
  // The tip of an ear is 3 mm apart in the two meshes, and a strand that grazes it follows.
  EXPECT_LT(gaps.maxCoeff(), 0.004);

  // The same edit, on another head.
  const std::string other = save("other.obj", examples::bust({{1.3, 1, 1.15}, 1, 1, 64, 56}));
  ASSERT_EQ(run("other_edited.obj", {"--set", "target.path=" + other}).exit_code, 0);
  std::filesystem::copy_file(scratch_ / "job/unedited/target.obj",
                             scratch_ / "job/target_curvenet.obj",
                             std::filesystem::copy_options::overwrite_existing);
  ASSERT_EQ(run("other_plain.obj", {"--set", "target.path=" + other}).exit_code, 0);
  target_ = other;
  ASSERT_EQ(wig("refit", "other_direct.obj").exit_code, 0);
  EXPECT_LT(largest_gap(read("other_plain.obj"), read("other_direct.obj")), 0.003);
  EXPECT_NEAR(largest_gap(read("other_edited.obj"), read("other_plain.obj")), 0.015, 0.008);
}

TEST_F(WigInit, TheCarriedNetCanBeEditedOnARemodelledTarget) {
  ASSERT_EQ(wig("init", "job").exit_code, 0);
  Geometry net = read("job/target_curvenet.obj");
  net.points(1, 0) -= 0.015F;
  save("job/target_curvenet.obj", net);
  save("target.obj", examples::bust({{1.3, 1, 1.15}, 1, 1, 64, 56}));
  ASSERT_EQ(run("new_{output}.obj", {"--output", "hair", "--output", "curvenet", "--output", "fit"})
                .exit_code,
            0);
  save("job/target_curvenet.obj", read("new_curvenet.obj"));
  save("job/unedited/target.obj", read("new_fit.obj"));
  ASSERT_EQ(run("after.obj").exit_code, 0);
  EXPECT_LT(largest_gap(read("after.obj"), read("new_hair.obj")), 1e-3);
}

TEST_F(WigInit, EveryLayerIsWrittenUnlessSomeAreNamed) {
  ASSERT_EQ(wig("init", "job", {"--hair", save("fringe.obj", examples::bob(40))}).exit_code, 0);
  ASSERT_EQ(run("all_{output}.obj").exit_code, 0);
  EXPECT_EQ(read("all_hair-hair.obj").element_count(), read("hair.obj").element_count());
  EXPECT_EQ(read("all_hair-fringe.obj").element_count(), read("fringe.obj").element_count());
  EXPECT_EQ(run("one.obj").exit_code, 2);
  EXPECT_EQ(run("one.obj", {"--output", "hair-fringe"}).exit_code, 0);
}

TEST_F(WigInit, AShellCanBeReplacedByAnyClosedMesh) {
  ASSERT_EQ(wig("init", "job").exit_code, 0);
  save("job/hair_shell.obj", mapped(sphere(14), [](const Vec3& p) { return Vec3(0.17 * p); }));
  const Outcome outcome = run("ball.obj");
  EXPECT_THAT(outcome.exit_code, testing::AnyOf(0, 5)) << outcome.output;
  EXPECT_EQ(read("ball.obj").point_count(), read("hair.obj").point_count());
  save("job/hair_shell.obj",
       mapped(sphere(14), [](const Vec3& p) { return Vec3(0.11 * p + Vec3(0, 0.05, 0)); }));
  expect_refusal({}, {"hair_shell.obj"});
}

TEST_F(WigInit, FaultsOfASetupAreNamed) {
  ASSERT_EQ(wig("init", "job").exit_code, 0);
  expect_refusal({"--set", "seat.clearence=0.1"}, {"clearence", "clearance"});
  expect_refusal({"--set", "seat.clearance=wide"}, {"cannot be \"wide\""});
  expect_refusal({"--output", "heir"}, {"heir", "hair_render"});

  const Geometry net = read("job/target_curvenet.obj");
  save("job/target_curvenet.obj", mapped(net, Similarity{Mat3::Identity(), 1, {1, 0, 0}}));
  expect_refusal({}, {"target_curvenet.obj", "off the surface", "Move it"});
  save("job/target_curvenet.obj", shuffled(net, 1));
  expect_refusal({}, {"target_curvenet.obj", "renumbered"});

  std::string text = contents(scratch_ / "job/job.json");
  scratch_.write("job/job.json",
                 "\xEF\xBB\xBF" + text.replace(text.find("rest_scalp"), 10, "rest_scalb"));
  expect_refusal({}, {"job.json", "rest_scalb", "spelling"});
  for (const char* newer : {R"({"format_version": 2})", R"({"format_version": 2, "novelty": 1})",
                            R"({"frames": {"first": 1}, "formatVersion": 2})"}) {
    scratch_.write("job/job.json", newer);
    expect_refusal({}, {"format_version is 2", "Upgrade"});
  }
  scratch_.write("job/job.json", R"({"format_version": 1, "novelty": 1})");
  expect_refusal({}, {"novelty", "upgrade Sinew"});
}

TEST_F(WigInit, LandmarksAreReadAsPeopleSaveThem) {
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"a.txt", "# landmarks\nleft ear 1.5 2 3\nnose 4 5 6"},
           {"a.CSV", "\xEF\xBB\xBFname,x,y,z\r\n\"left ear\",1.5,2,3\r\n,,,\r\nnose, 4, 5, 6\r\n"},
           {"a.csv", "Name;X;Y;Z\nleft ear;1,5;2;3\nnose;4;5;6\n"},
           {"b.csv", "Z,X,Y,Note,Name\n3,1.5,2,,left ear\n6,4,5,the tip,nose\n"},
           {"a.json", R"({"nose": [4, 5, 6], "left ear": [1.5, 2, 3]})"}}) {
    scratch_.write(name, text);
    const Geometry landmarks = read(name, Kind::kPoints);
    EXPECT_THAT(landmarks.positions().reshaped().eval(), ElementsAre(1.5, 2, 3, 4, 5, 6)) << name;
    EXPECT_THAT(landmarks.find_attribute("name")->labels, ElementsAre("left ear", "nose")) << name;
  }
  // A job need not say what kind of geometry a table holds.
  const std::string job = scratch_.write("job.json", R"({"format_version": 1, "rig": {
    "nodes": [{"name": "marks", "file": {"path": "a.csv"}}],
    "outputs": [{"name": "marks", "from": {"node": "marks"}}]}})");
  ASSERT_EQ(run_sinew({"run", job, "-o", scratch_ / "marks.ply"}).exit_code, 0);
  EXPECT_EQ(read("marks.ply", Kind::kPoints).point_count(), 2);

  const std::string two = scratch_ / "a.txt";
  const Outcome outcome =
      wig("refit", "a.obj", {"--source-landmarks", two, "--target-landmarks", two});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("a.txt"), HasSubstr("too few landmarks")));
}

TEST_F(WigInit, HairFollowsAnAnimatedTargetFromOneFit) {
  const Geometry target = read("target.obj", Kind::kMesh);
  const Similarity nod{
      Eigen::AngleAxisd(0.7, Vec3(1, 1, 0).normalized()).toRotationMatrix(), 1, {0.3, 0, 0}};
  save("head.1.obj", target);
  save("head.2.obj", mapped(target, nod));
  ASSERT_EQ(
      wig("init", "job", {"--animation", scratch_ / "head.#.obj", "--frames", "1-2"}).exit_code, 0);
  const Outcome outcome = run("hair.#.obj");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  EXPECT_LT(largest_gap(read("hair.2.obj"), mapped(read("hair.1.obj"), nod)), 1e-3);
  for (const std::string format : {".glb", ".ply", ".usdc"}) {
    ASSERT_EQ(run("hair.#" + format).exit_code, 0);
    const Geometry posed = read("hair.2" + format);
    EXPECT_LT(largest_gap(posed.positions(), read("hair.2.obj").positions()), 1e-5) << format;
    EXPECT_EQ(posed.axes.rotation(), Mat3::Identity()) << format;
  }
  save("head.2.obj", shuffled(target, 1));
  expect_refusal({"--frames", "2"}, {"head.2.obj", "renumbered"});
}

}  // namespace
}  // namespace sinew::test
