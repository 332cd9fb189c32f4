#include "client/examples/strongman.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "client/examples/sculptor.h"
#include "core/base/scalar.h"
#include "core/base/similarity.h"

namespace sinew::examples {
namespace {

constexpr int kSpokeCount = 5;
constexpr double kShinLength = 0.175;

/// A joint at rest, and the flesh that it carries: a cone from the joint to `tip`.
struct Bone {
  std::string name;
  std::string parent;
  Vec3 place;
  Vec3 tip;
  std::array<double, 2> radii{};  // Zero for a joint with no flesh.
  Vec3 flexed = Vec3::Zero();     // Its turn in the pose, in degrees about X, then Y, then Z.
};

std::string spoke_name(int spoke) { return fmt::format("spoke{}", spoke + 1); }

/// From 1 on his left to -1 on his right.
double spoke_side(int spoke) { return 1 - 2.0 * spoke / (kSpokeCount - 1); }

Vec3 spoke_hub() { return {0, 0.46, -0.11}; }

std::vector<Bone> strongman_bones() {
  std::vector<Bone> bones = {
      {"hips", "", {0, 0.47, 0}, {0, 0.52, 0}, {0.092, 0.095}},
      {"chest", "hips", {0, 0.54, 0}, {0, 0.63, 0}, {0.097, 0.1}, {0, 12, 0}},
      {"neck", "chest", {0, 0.7, -0.005}, {0, 0.8, -0.005}, {0.05, 0.042}},
      {"head", "neck", {0, 0.82, 0.012}, {0, 0.91, 0}, {0.066, 0.098}, {-5, -22, 4}},
      {"tail", "hips", spoke_hub(), spoke_hub(), {}, {78, 0, 0}}};
  for (const double out : {1, -1}) {
    const std::string side = out > 0 ? "left_" : "right_";
    const auto add = [&](const std::string& name, const std::string& parent, const Vec3& place,
                         const Vec3& tip, const std::array<double, 2>& radii, const Vec3& flexed) {
      const Vec3 mirror(out, 1, 1);
      bones.push_back({side + name, parent, place.cwiseProduct(mirror), tip.cwiseProduct(mirror),
                       radii, out * flexed.cwiseProduct(mirror)});
    };
    const Vec3 shoulder(0.15, 0.675, 0);
    const Vec3 elbow(0.355, 0.645, 0);
    const Vec3 wrist(0.535, 0.685, 0);
    add("upper_arm", "chest", shoulder, elbow, {0.052, 0.036}, {0, 0, 12});
    add("forearm", side + "upper_arm", elbow, wrist, {0.038, 0.025}, {0, 0, 82});
    add("hand", side + "forearm", wrist, {0.58, 0.697, 0}, {0.025, 0.039}, {0, 0, 25});
    const Vec3 ankle(0.085, 0.04, 0);
    const Vec3 knee = ankle + kShinLength * Vec3::UnitY();
    const Vec3 hip = knee + kShinLength * Vec3::UnitY();
    add("thigh", "hips", hip, knee, {0.062, 0.042}, {-30, 0, 0});
    add("shin", side + "thigh", knee, ankle, {0.043, 0.027}, {60, 0, 0});
    add("foot", side + "shin", ankle, {0.105, 0.028, 0.09}, {0.034, 0.027}, {-30, 0, 0});
  }
  for (int spoke = 0; spoke < kSpokeCount; ++spoke) {
    bones.push_back(
        {spoke_name(spoke), "tail", spoke_hub(), spoke_hub(), {}, {0, -75 * spoke_side(spoke), 0}});
  }
  return bones;
}

void sculpt_details(Sculptor& s) {
  s.ball("pelvis", "", {0, 0.425, 0}, {0.125, 0.072, 0.108}, 0.04).add_parts("trunks");
  s.ball("nose", "", {0, 0.868, 0.097}, {0.016, 0.02, 0.022}, 0.015);
  for (const double out : {1, -1}) {
    const std::string side = out > 0 ? "left_" : "right_";
    s.limb(side + "flank", "", {0.02 * out, 0.54, 0}, {0.08 * out, 0.115, 0}, {0.075, 0.066});
    s.ball(side + "hem", "", {0.085 * out, 0.39, 0}, {0.06, 0.04, 0.06}, 0).add_parts("trunks");
    s.ball(side + "ear", "", {0.093 * out, 0.875, 0}, {0.012, 0.025, 0.017}, 0.008);
    s.ball(side + "eye", "", {0.037 * out, 0.892, 0.082}, {0.011, 0.013, 0.013}, 0)
        .add_parts("dark");
    s.limb(side + "moustache", "", {0.012 * out, 0.836, 0.083}, {0.04 * out, 0.014, -0.008},
           {0.011, 0.007})
        .add_parts("dark");
  }
}

/// Each point goes to the bones whose flesh is nearest.
void weigh_points(const std::vector<Bone>& bones, Character& character) {
  constexpr int kInfluences = 4;
  constexpr double kBlendWidth = 0.009;
  const int count = character.mesh.point_count();
  character.influences.resize(kInfluences, count);
  character.weights.resize(kInfluences, count);
  std::vector<int> order(bones.size());
  std::vector<double> gaps(bones.size());
  for (int point = 0; point < count; ++point) {
    std::ranges::transform(bones, gaps.begin(), [&](const Bone& bone) {
      if (bone.radii[0] == 0) return 1.0;
      const Vec3 offset = character.mesh.position(point) - bone.place;
      const Vec3 along = bone.tip - bone.place;
      const double t = std::clamp(offset.dot(along) / along.squaredNorm(), 0.0, 1.0);
      return (offset - t * along).norm() - std::lerp(bone.radii[0], bone.radii[1], t);
    });
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int joint) { return gaps[joint]; });
    for (int k = 0; k < kInfluences; ++k) {
      character.influences(k, point) = order[k];
      character.weights(k, point) =
          static_cast<float>(square(fade_out((gaps[order[k]] - gaps[order[0]]) / kBlendWidth / 4)));
    }
    character.weights.col(point) /= character.weights.col(point).sum();
  }
}

/// Keys a value of how far into the pose he is, from 0 to 1, in every frame.
template <class Value>
Channel flex_channel(Channel::Target target, int joint, const Value& value) {
  Channel channel{.target = target, .index = joint};
  for (int frame = 1; frame <= 48; ++frame) {
    const auto key = value(fade_out((frame - 30) / 18.0) - fade_out((frame - 2) / 19.0));
    channel.times.push_back(static_cast<float>(frame - 1) / 24);
    for (const double number : key) channel.values.push_back(static_cast<float>(number));
  }
  return channel;
}

}  // namespace

client::Rig strongman_model() {
  client::Rig rig;
  v1::Node& shapes = rig.node("shapes");
  shapes.mutable_shape_rig()->set_voxel_size(0.008);
  Sculptor s(shapes);
  for (const Bone& bone : strongman_bones()) {
    if (bone.radii[0] > 0) s.limb(bone.name, "", bone.place, bone.tip - bone.place, bone.radii);
  }
  sculpt_details(s);
  v1::MeshField& mesh = *rig.node("mesh").mutable_mesh_field();
  *mesh.mutable_field() = client::input("shapes");
  mesh.set_motion(v1::MeshField::MOTION_NONE);
  v1::PartMasks& masks = *rig.node("body").mutable_part_masks();
  *masks.mutable_mesh() = client::input("mesh");
  *masks.mutable_field() = client::input("shapes");
  add_colour(masks, "", {0.25, 0.55, 0.85}, 8, 1);
  add_colour(masks, "trunks", {0.95, 0.75, 0.2}, 1.5, 1);
  add_colour(masks, "dark", {0.05, 0.04, 0.06}, 0.1, 0.6);
  rig.add_output("body", client::input("body"));
  return rig;
}

Character strongman(const Geometry& body) {
  const std::vector<Bone> bones = strongman_bones();
  Character character{.source = "strongman", .mesh = body};
  std::erase_if(character.mesh.attributes,
                [](const auto& a) { return a.domain != Domain::kPoint; });
  for (const Bone& bone : bones) {
    const int parent = bone.parent.empty() ? -1 : character.joint_index(bone.parent);
    Joint joint{bone.name, parent, parent < 0 ? bone.place : bone.place - bones[parent].place};
    joint.bind = Eigen::Translation3d(bone.place);
    character.channels.push_back(
        flex_channel(Channel::Target::kRotation, static_cast<int>(character.joints.size()),
                     [&](double flex) -> Eigen::Vector4d {
                       return rotation_from_degrees(flex * bone.flexed).coeffs();
                     }));
    character.joints.push_back(joint);
  }
  // The hips sink by as much as the legs shorten, so that the feet stay put.
  const Vec3 thigh_turn = bones[character.joint_index("left_thigh")].flexed;
  character.channels.push_back(
      flex_channel(Channel::Target::kTranslation, 0, [&](double flex) -> Vec3 {
        const Vec3 thigh = rotation_from_degrees(flex * thigh_turn) * Vec3::UnitY();
        return bones[0].place - 2 * kShinLength * (1 - thigh.y()) * Vec3::UnitY();
      }));
  weigh_points(bones, character);
  return character;
}

Geometry strongman_spokes() {
  Geometry spokes{.kind = Kind::kCurves};
  Attribute joints{"object", Domain::kElement, 1, std::vector<std::int32_t>()};
  Positions ends(3, 2 * kSpokeCount);
  for (int spoke = 0; spoke < kSpokeCount; ++spoke) {
    const Vec3 way = rotation_from_degrees({0, -22 * spoke_side(spoke), 0}) * -Vec3::UnitZ();
    ends.middleCols<2>(2L * spoke) << spoke_hub() + 0.04 * way, spoke_hub() + way;
    spokes.add_element(std::array{2 * spoke, 2 * spoke + 1});
    std::get<std::vector<std::int32_t>>(joints.values).push_back(spoke);
    joints.labels.push_back(spoke_name(spoke));
  }
  spokes.set_positions(ends);
  spokes.set_attribute(joints);
  return spokes;
}

}  // namespace sinew::examples
