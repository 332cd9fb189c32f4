#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "client/formats/gltf.h"
#include "client/job/job.h"
#include "client/job/setup.h"
#include "core/geometry/point_values.h"
#include "core/mesh/weld.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;
using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class SkinJob : public testing::Test {
 protected:
  Outcome run(const std::string& output, const Words& more,
              const std::string& folder = "job") const {
    Words words = {"run", scratch_ / (folder + "/job.json"), "-o", scratch_ / output};
    words.insert(words.end(), more.begin(), more.end());
    return run_sinew(words);
  }
  Geometry read(const std::string& name) const {
    formats::Warnings ignored;
    return formats::read_geometry(scratch_ / name, Kind::kMesh, ignored);
  }
  void write_example() const {
    ASSERT_EQ(run_sinew({"example", "skin", scratch_ / "job"}).exit_code, 0);
  }

  Scratch scratch_;
};

class SkinInit : public SkinJob, public testing::WithParamInterface<const char*> {};

TEST_P(SkinInit, GivesAJobThatKeepsOrderUvsAndSeams) {
  if (!has_data()) GTEST_SKIP();
  const std::string file = data(std::string("bodies/") + GetParam());
  ASSERT_EQ(run_sinew({"skin", "init", file, "-o", scratch_ / "job"}).exit_code, 0);
  const Outcome outcome = run("{output}.ply", {"--frames", "20", "--output", "skin", "--output",
                                               "skinned", "--output", "muscles"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  formats::Warnings ignored;
  const Geometry rest = formats::read_character(file, "", ignored).mesh;
  const Geometry skin = read("skin.ply");
  ASSERT_EQ(skin.corners, rest.corners);
  EXPECT_EQ(point_values(skin, "uv", 2), point_values(rest, "uv", 2));
  EXPECT_EQ(weld(skin).vertices.cols(), weld(rest).vertices.cols());
  const double moved =
      largest_gap(skin, read("skinned.ply")) / bounds(rest.positions()).sizes().maxCoeff();
  EXPECT_GT(moved, 1e-4);
  EXPECT_LT(moved, 0.05);
  EXPECT_GT(read("muscles.ply").element_count(), 0);
}

INSTANTIATE_TEST_SUITE_P(Characters, SkinInit,
                         testing::Values("makehuman/elbow_flex.glb", "CesiumMan.glb", "Fox.glb"));

TEST_F(SkinJob, SaysSoIfANumberLeavesItsMapAsItIs) {
  write_example();
  EXPECT_THAT(run("plain.obj", {"--frames", "1"}).output, testing::Not(HasSubstr("is painted")));
  EXPECT_THAT(run("set.obj", {"--frames", "1", "--set", "skin.bound=1"}).output,
              HasSubstr("bound is painted"));
}

TEST_F(SkinJob, ResumesFromACheckpointBitForBitAndRefusesAnother) {
  write_example();
  const auto dynamic = [&](const std::string& output, Words more,
                           const std::string& folder = "job") {
    more.insert(more.end(),
                {"--set", "skin.solver=SOLVER_DYNAMIC", "--set", "skin.dynamics.run_up_frames=1"});
    return run(output, more, folder);
  };
  ASSERT_EQ(dynamic("whole.##.ply", {"--frames", "1-12"}).exit_code, 0);
  ASSERT_EQ(dynamic("alone.ply", {"--frames", "12", "--threads", "1"}).exit_code, 0);
  ASSERT_EQ(dynamic("8.checkpoint", {"--frames", "8", "--output", "checkpoint"}).exit_code, 0);
  std::filesystem::rename(scratch_ / "job", scratch_ / "moved");
  const Words resume = {"--frames", "12", "--checkpoint", scratch_ / "8.checkpoint"};
  ASSERT_EQ(dynamic("resumed.ply", resume, "moved").exit_code, 0);
  EXPECT_TRUE(contents(scratch_ / "alone.ply") == contents(scratch_ / "whole.12.ply"));
  EXPECT_TRUE(contents(scratch_ / "resumed.ply") == contents(scratch_ / "whole.12.ply"));

  Words changed = resume;
  changed.insert(changed.end(), {"--set", "skin.mass=2"});
  EXPECT_THAT(dynamic("x.ply", changed, "moved").output, HasSubstr("another set-up"));
  const std::string saved = contents(scratch_ / "8.checkpoint");
  for (const auto& [bytes, cause] :
       {std::pair<std::string, const char*>{saved.substr(0, 4000), "cut off"},
        {"Sinew skin checkpoint 70\n", "its format is 70, and this Sinew's is 2"},
        {"Something else", "not a checkpoint"}}) {
    scratch_.write("8.checkpoint", bytes);
    EXPECT_THAT(dynamic("x.ply", resume, "moved").output, HasSubstr(cause));
  }
  EXPECT_THAT(
      dynamic("x.ply", {"--frames=-3", "--set=skin.dynamics.start_frame=1"}, "moved").output,
      HasSubstr("starts at frame 0"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "x.ply"));
}

TEST_F(SkinJob, NamesAMissingJointAWrongMapAndACharacterWithNoSkin) {
  write_example();
  const auto refusal = [](const Outcome& outcome) {
    return outcome.exit_code == 3 ? outcome.output : "";
  };
  EXPECT_THAT(
      refusal(run("x.obj", {"--frames", "1", "--set", "muscles.muscles.0.path.0.joint=tentacle"})),
      HasSubstr("tentacle"));
  formats::Warnings ignored;
  scratch_.write("job/maps.ply", formats::encode_geometry(sphere(4), "maps.ply", ignored));
  EXPECT_THAT(refusal(run("x.obj", {"--frames", "1"})),
              AllOf(HasSubstr("maps.ply"), HasSubstr("points")));
  for (const char* name : {"ball.glb", "ball.obj"}) {
    const std::string ball =
        scratch_.write(name, formats::encode_geometry(sphere(4), name, ignored));
    EXPECT_THAT(refusal(run_sinew({"skin", "init", ball, "-o", scratch_ / "ball"})),
                AllOf(HasSubstr(name), HasSubstr("skin")));
  }
}

TEST(SkinRig, TakesAMapFromATextureAndMusclesFromAMeshSequence) {
  client::Rig rig;
  Geometry sheet_with_uvs =
      mapped(sheet(20), [](const Vec3& x) { return Vec3(x + Vec3(0, 0, 0.12)); });
  sheet_with_uvs.set_attribute(
      point_attribute("uv", (sheet(20).positions().topRows(2).array() / 2 + 0.5).matrix()));
  v1::Upload& frames = *rig.node("anatomy").mutable_upload();
  for (const auto& [time, length] : {std::pair{1, 1.0}, {25, 0.6}}) {
    v1::Upload::Sample& sample = *frames.add_samples();
    sample.set_time(time);
    *sample.mutable_value() = wire::encode(
        mapped(sheet(4), [scale = length](const Vec3& x) { return Vec3(x.x(), scale * x.y(), 0); }),
        rig.blobs);
  }
  v1::Muscles& muscles = *rig.node("muscles").mutable_muscles();
  *muscles.mutable_anatomy() = input("anatomy");
  for (const double x : {-0.5, 0.5}) {
    v1::Muscle& muscle = *muscles.add_muscles();
    muscle.set_name(x < 0 ? "left" : "right");
    muscle.set_radius(0.1);
    for (const double y : {-0.8, 0.8})
      wire::set_vector(*muscle.add_path()->mutable_position(), {x, y, 0});
  }
  v1::Skin& skin = *rig.node("skin").mutable_skin();
  *skin.mutable_rest() = rig.upload("sheet", sheet_with_uvs);
  *skin.add_beneath()->mutable_posed() = input("muscles", "nurbs");
  v1::Skin::Paint& paint = *skin.add_paint();
  paint.set_name("bound");
  *paint.mutable_texture() =
      rig.upload("map", Image{"map", 8, 1, 1, {255, 255, 255, 255, 0, 0, 0, 0}});
  rig.add_output("skin", input("skin"));

  const Positions lift =
      Service().client.solve(rig, {{25}}).geometry("skin").positions() - sheet_with_uvs.positions();
  for (int v = 0; v < lift.cols(); ++v) {
    const Vec3 place = sheet_with_uvs.position(v);
    if (place.x() < -0.2) {
      ASSERT_LT(lift.col(v).norm(), 1e-6);
    } else if ((place.head<2>() - Eigen::Vector2d(0.5, 0)).norm() < 1e-3) {
      EXPECT_GT(lift(2, v), 0.015);  // Its radius grows by 0.029, if it bulges evenly.
    }
  }
  EXPECT_GT(lift.row(2).maxCoeff(), 0.015);
}

TEST(SkinRig, ChainsASkeletonMusclesASkinAndAWig) {
  Character character{"nodding bust", {{"chest"}, {"head", 0, {0, -0.12, 0}}}};
  character.joints[1].bind = Eigen::Translation3d(0, -0.12, 0);
  character.channels = {{Channel::Target::kRotation,
                         1,
                         {},
                         {0, 1},
                         {0, 0, 0, 1, std::sin(0.15F), 0, 0, std::cos(0.15F)}}};
  character.mesh = examples::bust();
  const Eigen::RowVectorXf on_head =
      ((character.mesh.positions().row(1).array() + 0.2) / 0.08).max(0).min(1).cast<float>();
  character.influences = Eigen::Vector2i(0, 1).replicate(1, on_head.size());
  character.weights.resize(2, on_head.size());
  character.weights << 1 - on_head.array(), on_head;

  client::Rig rig;
  v1::Muscles& muscles = *rig.node("muscles").mutable_muscles();
  *muscles.mutable_character() = rig.upload("character", character);
  v1::Muscle& throat = *muscles.add_muscles();
  throat.set_name("throat");
  for (const auto& [joint, y] : {std::pair{"chest", -0.22}, {"head", -0.1}}) {
    v1::Muscle::Attachment& end = *throat.add_path();
    end.set_joint(joint);
    wire::set_vector(*end.mutable_position(), {0, y, 0.015});
  }
  v1::Skin& skin = *rig.node("animated_target").mutable_skin();
  *skin.mutable_character() = input("character");
  *skin.add_beneath()->mutable_posed() = input("muscles");
  rig.upload("source", character.mesh);
  rig.upload("target", character.mesh);
  const Geometry hair = examples::bob(100);
  rig.upload("hair", hair);
  client::add_wig_refit(rig, {"hair"});

  const Geometry worn = Service().client.solve(rig, {{25}, {"hair"}}).geometry("hair");
  const Eigen::Affine3d nod = Eigen::Translation3d(0, -0.12, 0) *
                              Eigen::AngleAxisd(0.3, Vec3::UnitX()) *
                              Eigen::Translation3d(0, 0.12, 0);
  for (int strand = 0; strand < hair.element_count(); ++strand) {
    const int root = hair.element(strand)[0];
    ASSERT_LT((worn.position(root) - nod * hair.position(root)).norm(), 0.003);  // Of 0.06 moved.
  }
}

}  // namespace
}  // namespace sinew::test
