#include <gtest/gtest.h>

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "core/geometry/point_values.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;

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
