#include "client/examples/dollop.h"

#include "client/examples/sculptor.h"

namespace sinew::examples {
namespace {

void add_body(Sculptor& s) {
  s.joint("root", "", Vec3::Zero());
  s.ball("belly", "root", {0, 0.33, 0}, {0.37, 0.32, 0.33}, 0).add_parts("smooth_body");
  s.joint("head", "root", {0, 0.7, 0});
  s.ball("crown", "head", Vec3::Zero(), {0.32, 0.29, 0.29}, 0.2).add_parts("smooth_body");
  // It crouches, springs up to throw the drops, and sinks again to catch them.
  s.key("root", "scale.y",
        {{1, 1}, {6, 0.88}, {12, 1.1}, {20, 1}, {38, 1.02}, {43, 0.92}, {48, 1}});
  for (const char* across : {"scale.x", "scale.z"})
    s.key("root", across,
          {{1, 1}, {6, 1.07}, {12, 0.95}, {20, 1}, {38, 0.99}, {43, 1.04}, {48, 1}});
  s.key("root", "rotate.y", {{1, 0}, {16, -12}, {34, 14}, {48, 0}});
  s.key("head", "rotate.z", {{1, -4}, {18, 9}, {34, -9}, {48, -4}});
  s.key("head", "rotate.x", {{1, 0}, {6, 6}, {20, -12}, {34, -10}, {48, 0}});
}

void add_limbs(Sculptor& s, const std::string& side, double out) {
  s.ball(side + "_foot", "root", {0.19 * out, 0.06, 0.16}, {0.115, 0.065, 0.17}, 0.06)
      .mutable_rotate()
      ->set_y(20 * out);
  const std::string arm = side + "_arm";
  const std::string forearm = side + "_forearm";
  const std::string hand = side + "_hand";
  s.group(arm, "root", {0.28 * out, 0.47, 0.06}, 0.09);
  s.limb(side + "_upper_arm", arm, Vec3::Zero(), {0.19 * out, 0, 0.02}, {0.08, 0.052});
  s.limb(forearm, arm, {0.19 * out, 0, 0.02}, {0.14 * out, 0, 0.01}, {0.052, 0.044});
  s.ball(hand, forearm, {0.17 * out, 0, 0.01}, {0.062, 0.062, 0.044}, 0.04);
  s.limb(side + "_thumb", hand, Vec3::Zero(), {0.02 * out, 0.085, 0.01}, {0.03, 0.023});
  s.limb(side + "_finger", hand, Vec3::Zero(), {0.09 * out, 0.035, 0}, {0.03, 0.023});
  s.limb(side + "_little_finger", hand, Vec3::Zero(), {0.085 * out, -0.04, 0}, {0.03, 0.023});
}

void add_eye(Sculptor& s, const std::string& side, double out) {
  const std::string eye = side + "_eye";
  const std::string pupil = side + "_pupil";
  v1::Shape& group = s.group(eye, "head", {0.118 * out, 0.055, 0.232}, 0.012);
  group.add_parts("eyes");
  group.mutable_rotate()->set_y(14 * out);
  s.ball(eye + "ball", eye, Vec3::Zero(), {0.088, 0.104, 0.062}, 0);
  s.joint(side + "_gaze", eye, Vec3::Zero());
  s.ball(pupil, side + "_gaze", {-0.012 * out, 0, 0.034}, {0.058, 0.069, 0.037}, 0.004)
      .add_parts("pupils");
  s.ball(side + "_glint", pupil, {0.018, 0.027, 0.023}, Vec3::Constant(0.0135), 0)
      .add_parts("glints");
  s.key(eye, "scale.y", {{3, 1}, {6, 0.3}, {10, 1.08}, {20, 1}, {41, 1}, {43, 0.3}, {46, 1}});
  s.key(side + "_glint", "presence", {{3, 1}, {5, 0}, {9, 1}, {41, 1}, {43, 0}, {46, 1}});
  s.key(side + "_gaze", "translate.y", {{8, 0}, {16, 0.012}, {36, 0.012}, {44, 0}});
  s.ball(side + "_cheek", "head", {0.195 * out, -0.085, 0.19}, {0.05, 0.036, 0.04}, 0.03)
      .add_parts("cheeks");
}

void add_mouth(Sculptor& s) {
  v1::Shape& mouth = s.group("mouth", "head", {0, -0.085, 0.275}, 0.015);
  mouth.set_operation(v1::OPERATION_SUBTRACT);
  mouth.add_parts("mouth");
  s.ball("jaw", "mouth", Vec3::Zero(), {0.1, 0.095, 0.12}, 0);
  s.ball("lip", "mouth", {0, 0.235, 0}, {0.32, 0.25, 0.4}, 0.015)
      .set_operation(v1::OPERATION_SUBTRACT);
  s.key("jaw", "scale.y", {{1, 0.9}, {6, 0.55}, {14, 1.2}, {36, 1.1}, {43, 0.6}, {48, 0.9}});
  s.ball("tongue", "head", {0, -0.165, 0.2}, {0.05, 0.027, 0.055}, 0.005).add_parts("tongue");
}

void add_drops(Sculptor& s) {
  s.ball(kDrops[0], "", {0, 1, 0}, Vec3::Constant(0.085), 0.14).add_parts(kDrops[0]);
  s.key(kDrops[0], "translate.y",
        {{1, 1.04}, {6, 0.88}, {14, 1.26}, {25, 1.42}, {36, 1.24}, {43, 0.92}, {48, 1.04}});
  s.key(kDrops[0], "translate.x", {{1, 0.04}, {18, -0.08}, {34, 0.1}, {48, 0.04}});
  for (const int side : {1, 2}) {
    const double out = side == 1 ? 1 : -1;
    const double lag = 3 * side - 3;
    const std::string drop = kDrops[side];
    s.ball(drop, "", {0.15 * out, 0.7, -0.06}, Vec3::Constant(0.12 - 0.015 * side), 0.14)
        .add_parts(drop);
    s.key(drop, "translate.x", {{5 + lag, 0.1}, {17 + lag, 0.52}, {31 + lag, 0.6}, {44 + lag, 0.1}},
          out);
    s.key(drop, "translate.y",
          {{5 + lag, 0.6}, {15 + lag, 1}, {25 + lag, 1.2}, {34 + lag, 1}, {44 + lag, 0.6}});
  }
}

}  // namespace

void make_dollop(v1::Node& node) {
  node.mutable_shape_rig()->set_voxel_size(0.006);
  Sculptor s(node);
  add_body(s);
  add_drops(s);
  add_limbs(s, "left", 1);
  add_limbs(s, "right", -1);
  s.key("left_arm", "rotate.z", {{1, 15}, {6, -30}, {14, 28}, {36, 20}, {43, -15}, {48, 15}});
  s.key("left_forearm", "rotate.z",
        {{1, 55}, {8, 10}, {16, 60}, {22, 20}, {28, 60}, {34, 20}, {48, 55}});
  s.key("right_arm", "rotate.z", {{1, -40}, {6, -48}, {15, 25}, {34, 12}, {43, -45}, {48, -40}},
        -1);
  s.key("right_forearm", "rotate.z", {{1, 5}, {8, -10}, {18, 45}, {34, 25}, {48, 5}}, -1);
  add_eye(s, "left", 1);
  add_eye(s, "right", -1);
  add_mouth(s);
}

}  // namespace sinew::examples
