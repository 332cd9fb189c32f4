#include <google/protobuf/util/json_util.h>

#include <regex>

#include "client/examples/arm.h"
#include "client/examples/bust.h"
#include "client/formats/formats.h"
#include "client/job/job.h"
#include "client/job/setup.h"
#include "core/creature/skinning.h"
#include "core/geometry/defects.h"
#include "core/wig/seat/face_coordinates.h"
#include "sinew/v1/inspection.pb.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test::spaces {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

Vec3 z_up_in_centimetres(const Vec3& p) { return 100 * Vec3(p.x(), -p.z(), p.y()); }

class Spaces : public testing::Test {
 protected:
  std::string save(const std::string& name, const Geometry& geometry) const {
    formats::Warnings ignored;
    return scratch_.write(name, formats::encode_geometry(geometry, name, ignored));
  }

  Geometry open(const std::string& name, Kind kind = Kind::kCurves) const {
    formats::Warnings ignored;
    return formats::read_geometry(scratch_ / name, kind, ignored);
  }

  static std::string succeed(const Words& words) {
    const Outcome outcome = run_sinew(words);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.output;
    return outcome.output;
  }

  Words refit(const std::string& source, const std::string& hair, const std::string& target,
              const std::string& output) const {
    return {"wig", "refit",    "--source", source, "--hair",
            hair,  "--target", target,     "-o",   scratch_ / output};
  }

  /// The refusal must name the cause, and its options must give what the sound groom gives.
  void expect_cure(const std::string& head, const std::string& wrong, const std::string& sound,
                   const std::string& cause, double tolerance) const {
    Words words = refit(head, wrong, head, "cured.ply");
    const Outcome refusal = run_sinew(words);
    ASSERT_EQ(refusal.exit_code, 3) << refusal.output;
    EXPECT_THAT(refusal.output, HasSubstr(cause));
    const std::regex option(R"(--hair-\S+)");
    words.insert(words.end(),
                 std::sregex_token_iterator(refusal.output.begin(), refusal.output.end(), option),
                 {});
    succeed(words);
    succeed(refit(head, sound, head, "sound.ply"));
    EXPECT_LT(largest_gap(open("cured.ply"), open("sound.ply")), tolerance) << refusal.output;
  }

  static v1::Inspection inspect(const std::string& file) {
    v1::Inspection found;
    EXPECT_TRUE(
        google::protobuf::util::JsonStringToMessage(succeed({"check", "--json", file}), &found)
            .ok());
    return found;
  }

  Scratch scratch_;
  Geometry bob_ = examples::bob(100);
};

TEST_F(Spaces, NamesTheOptionsThatCureAScaledAndTurnedGroom) {
  expect_cure(save("head.ply", examples::bust()),
              save("wrong.ply", mapped(bob_, z_up_in_centimetres)), save("hair.ply", bob_),
              "Z up, and at 100 times", 1e-3);
}

TEST_F(Spaces, CuresRealGroomsInCentimetresAndMirrored) {
  if (!has_data()) GTEST_SKIP();
  // The offset is found from roots that lie a millimetre or two off the skin.
  expect_cure(data("grooms/sintel/head.obj"), data("grooms/sintel/guides_cm.tfx"),
              data("grooms/sintel/guides.obj"), "100 times", 0.005);
  for (const std::string layer : {"front_top", "back"}) {
    expect_cure(data("grooms/ponytail/head.obj"),
                data("grooms/ponytail/original/" + layer + ".tfx"),
                data("grooms/ponytail/" + layer + ".hair"), "mirrored", 0.01);
  }
}

TEST_F(Spaces, BringsHairToItsHeadAndLeavesTheResultInTheTargetsSpace) {
  const std::string head = save("head.glb", examples::bust());
  succeed(refit(head, save("hair.ply", bob_), head, "plain.ply"));
  for (const std::string name : {"head.glb", "hair.ply"}) {
    succeed({"convert", scratch_ / name, scratch_ / (name + ".usdc"), "--from-units=m",
             "--to-units=cm", "--to-up=z"});
  }
  succeed(refit(head, scratch_ / "hair.ply.usdc", scratch_ / "head.glb.usdc", "out.usda"));
  const Geometry result = open("out.usda");
  EXPECT_EQ(formats::meters_per_unit(result), 0.01);
  EXPECT_EQ(result.axes.up, Vec3::UnitZ());
  EXPECT_LT(largest_gap(result, mapped(open("plain.ply"), z_up_in_centimetres)), 0.2);
}

TEST_F(Spaces, ConvertsAJobsFilesToItsUnitsWithTheirWidthsAndVelocities) {
  Geometry line = polylines({{{0, 0, 0}, {0, 2, 0}}});
  line.set_attribute({"width", Domain::kPoint, 1, std::vector<float>{1, 2}});
  line.set_attribute({"velocity", Domain::kPoint, 3, std::vector<float>{0, 0, 0, 0, 0, 3}});
  save("line.ply", line);
  const std::string job =
      scratch_.write("job.json", R"({"format_version": 1, "units": "mm", "rig": {
    "nodes": [{"name": "a", "file": {"path": "line.ply", "units": "cm", "mirror": "z"}}],
    "outputs": [{"name": "line", "from": {"node": "a"}}]}})");
  succeed({"run", job, "-o", scratch_ / "out.ply"});
  const Geometry result = open("out.ply");
  EXPECT_EQ(result.position(1), Vec3(0, 20, 0));
  EXPECT_EQ(formats::meters_per_unit(result), 1e-3);
  EXPECT_THAT(std::get<0>(result.find_attribute("width")->values), ElementsAre(10, 20));
  EXPECT_EQ(std::get<0>(result.find_attribute("velocity")->values).back(), -30);
  succeed({"run", job, "-o", scratch_ / "out.glb"});
  EXPECT_NEAR(open("out.glb").position(1).y(), 0.02, 1e-8);
}

TEST_F(Spaces, ScalesEveryLengthAndNothingElse) {
  Geometry dot = polylines({{{0, 1, 0}}});
  const Words lengths = {"width", "radius", "up_radius", "ray_distance", "fat"};
  for (const std::string& name : lengths)
    dot.set_attribute({name, Domain::kPoint, 1, std::vector<float>{2}});
  dot.set_attribute({"ray_multiplier", Domain::kPoint, 1, std::vector<float>{2}});
  dot.set_attribute({"velocity", Domain::kPoint, 3, std::vector<float>{2, 0, 0}});
  Geometry changed = dot;
  change_space(changed, {.scale = 10});
  const Vec3 place = dot.position(0);
  scale_lengths(dot, 10);
  EXPECT_EQ(dot.position(0), place);
  for (const Geometry* scaled : {&dot, &changed}) {
    for (const Attribute& attribute : scaled->attributes)
      EXPECT_EQ(std::get<0>(attribute.values)[0], attribute.name == "ray_multiplier" ? 2 : 20)
          << attribute.name;
  }
}

TEST_F(Spaces, AnUploadSaysItsUnitWhereverThatIsKnown) {
  const std::string path = save("line.obj", polylines({{{0, 0, 0}, {0, 2, 0}}}));
  client::Rig rig;
  for (const char* name : {"target", "plain", "source", "hair", "unknown"})
    job::add_file(rig, name, path);
  const auto file = [&](const char* name) { return rig.node(name).mutable_file(); };
  file("target")->set_units("cm");
  file("source")->set_units("m");
  file("source")->set_space_of("source");
  file("hair")->set_space_of("source");
  file("unknown")->set_space_of("unknown");
  formats::Warnings ignored;
  job::upload_files(rig, {}, ignored);
  const auto unit = [&](const char* name) {
    return formats::meters_per_unit(
        wire::decode(rig.node(name).upload().value().geometry(), rig.blobs));
  };
  EXPECT_EQ(unit("target"), 0.01);
  EXPECT_EQ(unit("plain"), 0.01);
  EXPECT_EQ(unit("hair"), 1);
  EXPECT_EQ(unit("unknown"), std::nullopt);
}

TEST_F(Spaces, AJobDeclaresItsUpAxisAndMovesNothing) {
  save("line.obj", polylines({{{0, 0, 0}, {0, 0, 2}}}));
  const std::string job = scratch_.write("job.json", R"({"format_version": 1, "up": "z", "rig": {
    "nodes": [{"name": "a", "file": {"path": "line.obj"}}],
    "outputs": [{"name": "line", "from": {"node": "a"}}]}})");
  succeed({"run", job, "-o", scratch_ / "out.usda"});
  EXPECT_EQ(open("out.usda").axes.up, Vec3::UnitZ());
  EXPECT_EQ(open("out.usda").position(1), Vec3(0, 0, 2));
}

TEST_F(Spaces, PosesAChangedCharacterAsItChangesThePose) {
  SpaceChange change{usual_axes(Vec3::UnitZ()).rotation(), 100, Vec3(1, 2, 3)};
  change.turn.col(0) *= -1;
  Character arm = examples::arm();
  Geometry expected = skinned_mesh(arm, 0.7);
  change_space(expected, change);
  change_space(arm, change);
  EXPECT_LT(largest_gap(skinned_mesh(arm, 0.7), expected), 1e-3);
}

TEST_F(Spaces, FindsARootsPlaceWithinItsFace) {
  const Geometry kite = grid(1, 1, [](double u, double v) { return Vec3(u * (1 + v), v, 0); });
  const auto corner = [&](int k) { return kite.position(kite.corners[k]); };
  const Vec3 root =
      0.3 * (0.8 * corner(0) + 0.2 * corner(1)) + 0.7 * (0.8 * corner(3) + 0.2 * corner(2));
  Geometry hair = polylines({{root, {0, 0, 1}}});
  hair.set_attribute({"root_face", Domain::kElement, 1, std::vector<std::int32_t>{0}});
  set_face_coordinates(hair, {.points = {0}}, kite);
  EXPECT_THAT(std::get<0>(hair.find_attribute("root_face_uv")->values),
              ElementsAre(testing::FloatNear(0.2, 1e-6), testing::FloatNear(0.7, 1e-6)));
}

TEST_F(Spaces, KeepsMirroredFacesOutwardsWithTheirUvs) {
  Geometry ball = sphere(6);
  ball.set_attribute({"which", Domain::kCorner, 1, ball.corners});
  change_space(ball, {Vec3(-1, 1, 1).asDiagonal()});
  EXPECT_EQ(std::get<1>(ball.find_attribute("which")->values), ball.corners);
  for (const Defect& defect : find_defects(ball)) EXPECT_NE(defect.name, "inside_out");
}

TEST_F(Spaces, ConvertsAClipToFramesAndGathersThemAgain) {
  succeed({"example", "skin", scratch_ / "arm"});
  succeed({"convert", scratch_ / "arm/arm.glb", scratch_ / "f/arm.##.ply", "--frames", "1,25"});
  succeed({"convert", scratch_ / "f/arm.##.ply", scratch_ / "all.usdc", "--frames", "25,1"});
  EXPECT_EQ(inspect(scratch_ / "all.usdc").frames(), "1-25");
  succeed({"convert", scratch_ / "all.usdc", scratch_ / "back.##.obj"});
  // glTF repeats the points of a seam after the others.
  const Positions expected = skinned_mesh(examples::arm(), 1).positions();
  EXPECT_LT(
      largest_gap(open("back.25.obj", Kind::kMesh).positions().leftCols(expected.cols()), expected),
      1e-5);
  EXPECT_THAT(succeed({"convert", scratch_ / "all.usdc", scratch_ / "one.obj"}),
              HasSubstr("one pose"));
}

TEST_F(Spaces, ListsEachDefectByElement) {
  const std::string file = scratch_.write(
      "Méssy file.OBJ",
      "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 1e6 0 0\nv 0 0 0\nv 5 0 0\nv 9 0 0\nv 6 1 0\nv 5 4 0\n"
      "f 1 2 3\nf 1 4 2\nf 2 4 3\nf 6 3 4\nf 2 3 1\nf 1 2 2\nf 7 8 9 10\n");
  const v1::Inspection found = inspect(file);
  ASSERT_EQ(found.parts_size(), 1);
  EXPECT_EQ(found.parts(0).point_count(), 10);
  EXPECT_EQ(found.parts(0).face_count(), 7);
  std::map<std::string, std::vector<int>> defects;
  for (const auto& defect : found.parts(0).defects())
    defects[defect.name()] = {defect.first().begin(), defect.first().end()};
  const decltype(defects) expected = {{"unused_points", {4}},  {"unwelded_points", {5}},
                                      {"repeated_faces", {4}}, {"empty_faces", {5}},
                                      {"concave_faces", {6}},  {"open_edges", {6}},
                                      {"loose_parts", {6}},    {"inside_out", {0}}};
  EXPECT_EQ(defects, expected);
  EXPECT_THAT(succeed({"check", file}), HasSubstr("1 faces with no area: face 5"));
}

TEST_F(Spaces, ChecksAJobWithoutSolvingIt) {
  succeed({"example", "profile", scratch_ / "job"});
  const v1::Inspection found = inspect(scratch_ / "job/job.json");
  EXPECT_EQ(found.frames(), "1-48");
  EXPECT_THAT(found.outputs(), testing::Contains("surface"));
  const std::string text = contents(scratch_ / "job/job.json");
  scratch_.write("job/job.json",
                 std::regex_replace(text, std::regex(R"("node": "limb")"), R"("node": "lamb")"));
  const Outcome outcome = run_sinew({"check", scratch_ / "job/job.json"});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.output, HasSubstr("lamb"));
}

TEST_F(Spaces, APackedJobRunsWithoutItsFilesAndKnowsADamagedArray) {
  succeed({"example", "profile", scratch_ / "job"});
  succeed({"run", scratch_ / "job/job.json", "--frames", "20", "-o", scratch_ / "before.ply"});
  succeed({"pack", scratch_ / "job/job.json", "-o", scratch_ / "packed"});
  std::filesystem::remove_all(scratch_ / "job");
  const Words run = {"run", scratch_ / "packed/job.json", "--frames", "20",
                     "-o",  scratch_ / "after.ply"};
  succeed(run);
  EXPECT_EQ(contents(scratch_ / "after.ply"), contents(scratch_ / "before.ply"));
  for (const auto& array : std::filesystem::directory_iterator(scratch_ / "packed/arrays"))
    std::filesystem::resize_file(array, 4);
  EXPECT_THAT(run_sinew(run).output, HasSubstr("damaged"));
}

TEST_F(Spaces, NamesAnEmptyOrCutOffFileAndWritesNothing) {
  for (const std::string name : {"a.ply", "a.hair", "a.tfx", "a.glb", "a.usdc"}) {
    const std::string whole = contents(save(name, bob_));
    for (const std::size_t size : {std::size_t{0}, whole.size() / 2}) {
      const Outcome outcome =
          run_sinew({"convert", scratch_.write(name, whole.substr(0, size)), scratch_ / "out.obj"});
      EXPECT_EQ(outcome.exit_code, 3) << outcome.output;
      EXPECT_THAT(outcome.output, HasSubstr(name));
    }
  }
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "out.obj"));
}

}  // namespace
}  // namespace sinew::test::spaces
