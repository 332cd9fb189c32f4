#include "client/examples/jobs.h"
#include "client/examples/sculptor.h"

namespace sinew::examples {
namespace {

void make_bird(v1::Node& node) {
  node.mutable_shape_rig()->set_voxel_size(0.003);
  Sculptor s(node);
  s.joint("hub", "", Vec3::Zero());
  s.key("hub", "translate.y", tail_heights(1));
  s.ball("rump", "hub", {0, -0.01, 0}, Vec3::Constant(0.115), 0);
  s.ball("breast", "hub", {0, -0.02, 0.13}, {0.115, 0.12, 0.17}, 0.08);
  s.limb("neck", "hub", {0, 0.02, 0.23}, {0, 0.15, 0.04}, {0.07, 0.036}).set_blend(0.07);
  s.limb("throat", "neck", {0, 0.15, 0.04}, {0, 0.13, -0.025}, {0.036, 0.026});
  s.ball("head", "throat", {0, 0.15, -0.008}, {0.034, 0.036, 0.048}, 0.03);
  s.limb("beak", "head", {0, -0.003, 0.04}, {0, -0.014, 0.052}, {0.014, 0.004}).add_parts("horn");
  for (const int out : {-1, 1}) {
    const std::string side = out > 0 ? "left_" : "right_";
    s.ball(side + "wing", "hub", {0.085 * out, 0, 0.08}, {0.045, 0.08, 0.16}, 0.01)
        .add_parts("wings");
    s.ball(side + "cheek", "head", {0.023 * out, 0.004, 0.012}, {0.012, 0.017, 0.026}, 0)
        .add_parts("cheeks");
    s.ball(side + "eye", "head", {0.029 * out, 0.007, 0.017}, Vec3::Constant(0.0085), 0)
        .add_parts("eyes");
    s.limb(side + "leg", "hub", {0.05 * out, -0.11, 0.11}, {0, -0.295, 0}, {0.014, 0.009})
        .add_parts("horn");
    s.key(side + "leg", "scale.y", {{8, 0.73}, {22, 1}, {84, 1}, {88, 0.86}, {92, 1}});
    for (const int toe : {-1, 0, 1})
      s.limb(side + "toe" + std::to_string(toe + 1), side + "leg", {0, -0.3, 0},
             {0.04 * toe, 0, 0.065}, {0.009, 0.005})
          .add_parts("horn");
  }
  for (int plume = 0; plume < 5; ++plume) {
    const std::string name = "crest" + std::to_string(plume);
    const Vec3 tip(0.019 * (plume - 2), 0.085 - 0.003 * (plume - 2) * (plume - 2), -0.03);
    s.limb(name, "head", {0, 0.02, -0.01}, tip, {0.0045, 0.0045}).set_blend(0);
    s.ball(name + "_tip", name, tip, {0.009, 0.013, 0.008}, 0);
  }
}

}  // namespace

job::Setup peacock_job() {
  job::Setup setup = tail_job({});
  client::Rig& rig = setup.rig;
  make_bird(rig.node("bird_shapes"));
  *rig.node("bird_mesh").mutable_mesh_field()->mutable_field() = client::input("bird_shapes");
  v1::PartMasks& masks = *rig.node("bird").mutable_part_masks();
  *masks.mutable_mesh() = client::input("bird_mesh");
  *masks.mutable_field() = client::input("bird_shapes");
  add_colour(masks, "", {0.05, 0.25, 0.75}, 8, 1);
  add_colour(masks, "wings", {0.1, 0.4, 0.45}, 0.2, 1);
  add_colour(masks, "horn", {0.75, 0.66, 0.5}, 0.5, 1);
  add_colour(masks, "cheeks", {1, 1, 1}, 0.1, 0.7);
  add_colour(masks, "eyes", {0.02, 0.02, 0.03}, 0.1, 0.7);
  *rig.node("preview").mutable_picture()->mutable_panels(0)->add_bodies() = client::input("bird");
  rig.add_output("bird", client::input("bird"));
  return setup;
}

}  // namespace sinew::examples
