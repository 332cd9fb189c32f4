#include "server/nodes/creature/skin_inputs.h"

#include <fmt/format.h>

#include <cmath>

#include "core/creature/painting.h"
#include "core/creature/tessellation.h"
#include "core/geometry/errors.h"
#include "core/geometry/space.h"
#include "server/nodes/creature/setup_character.h"
#include "server/nodes/numbers.h"

namespace sinew::server {
namespace {

constexpr auto kSkinNumbers = std::to_array<NamedNumber<SkinOptions>>({
    {"attach", &SkinOptions::attach},
    {"slide", &SkinOptions::slide},
    {"max_slide", &SkinOptions::max_slide},
    {"stretch", &SkinOptions::stretch},
    {"compress", &SkinOptions::compress},
    {"bend", &SkinOptions::bend},
    {"fat_keep", &SkinOptions::fat_keep},
    {"mass", &SkinOptions::mass},
    {"damping", &SkinOptions::damping},
    {"gravity", &SkinOptions::gravity},
    {"force", &SkinOptions::force},
    {"pressure", &SkinOptions::pressure},
    {"bound", &SkinOptions::bound},
    {"reach", &SkinOptions::reach},
    {"spread", &SkinOptions::spread},
});

Geometry mesh_or_nurbs(const v1::Input& input, const Context& context) {
  const auto* nurbs = std::get_if<Nurbs>(&context.value(input));
  return nurbs != nullptr ? tessellate(*nurbs) : context.geometry(input);
}

/// Only what the binding depends on.
v1::Skin rest_part(v1::Skin node) {
  if (node.has_character() ? node.has_rest() : !node.has_rest() && !node.has_driver())
    throw InputError("The skin needs either a character, or a rest mesh or a driver.");
  if (node.has_setup_mesh() && !node.has_character())
    throw InputError("A setup_mesh needs a character. Connect one.");
  if (!node.has_character() && !node.has_rest()) *node.mutable_rest() = node.driver();
  for (v1::Skin::Beneath& beneath : *node.mutable_beneath()) {
    if (beneath.has_rest()) beneath.clear_posed();
  }
  node.clear_driver();
  node.clear_solver();
  node.clear_dynamics();
  node.clear_gravity_acceleration();
  node.clear_force_acceleration();
  node.clear_pressure_acceleration();
  return node;
}

/// Scales each painted force that has a number too.
Report apply_numbers(const v1::Skin& node, const SkinOptions& options, Geometry& maps) {
  Report report;
  for (const auto& [name, member] : kSkinNumbers) {
    const double number = options.*member;
    if (maps.find_attribute(name) == nullptr ||
        !v1::Skin::GetReflection()->HasField(node, v1::Skin::descriptor()->FindFieldByName(name)))
      continue;
    if (std::abs(scale_map(maps, name, number) - number) > 1e-6 * std::abs(number)) continue;
    report.warnings.push_back(fmt::format(
        "The skin's {0} is painted, and is {1:g} at its strongest already. To make it "
        "{1:g} everywhere, paint it so, or give it a paint whose low and high are {1:g}.",
        name, number));
  }
  return report;
}

/// What has no rest input of its own is read in the rest frame, and taken back to the set-up.
Geometry rest_of(const v1::Skin::Beneath& beneath, const std::optional<SetupCharacter>& character,
                 const Context& rest) {
  if (beneath.has_rest()) return mesh_or_nurbs(beneath.rest(), rest);
  Geometry posed = mesh_or_nurbs(beneath.posed(), rest);
  if (!character) return posed;
  const Eigen::Affine3d motion = character->trunk_motion(rest.seconds());
  if (!is_invertible(motion)) {
    throw InputError(character->given.source +
                     ": it has no size in the skin's rest frame. Set rest_frame to another.");
  }
  return transformed(std::move(posed), motion.inverse());
}

/// Throws InputError unless `posed` is a pose of `rest`, or of its mirror image.
Positions posed_positions(const Geometry& rest, const Geometry& posed) {
  if (posed.kind == Kind::kMesh && posed.corners != rest.corners) {
    Geometry flipped = posed;
    flip_faces(flipped);
    if (flipped.corners == rest.corners && flipped.offsets == rest.offsets &&
        flipped.point_count() == rest.point_count())
      return posed.positions();
  }
  require_same_topology(rest, posed);
  return posed.positions();
}

BoundSkin make_skin(const v1::Skin& node, Context& rest, const std::string& key) {
  std::optional<SetupCharacter> character;
  if (node.has_character())
    character.emplace(bind_character(rest, node.character(), node.setup_mesh()));
  std::vector<Geometry> rests = {character ? character->own.mesh : rest.geometry(node.rest())};
  if (character && rests[0].point_count() == 0)
    throw InputError(character->given.source +
                     ": it is a skeleton with no skin. Export it with its mesh.");
  for (const v1::Skin::Beneath& own : node.beneath())
    rests.push_back(rest_of(own, character, rest));
  std::vector<Beneath> beneath(node.beneath_size());
  for (int k = 0; k < node.beneath_size(); ++k) {
    beneath[k].rest = &rests[k + 1];
    if (node.beneath(k).has_weight()) beneath[k].weight = node.beneath(k).weight();
  }
  std::vector<SkinPaint> paints;
  paints.reserve(node.paint_size());
  for (const v1::Skin::Paint& own : node.paint()) {
    if (own.has_texture() && !own.attribute().empty()) {
      throw InputError(fmt::format(
          "The paint {:?} has both a texture and an attribute. Choose one.", own.name()));
    }
    paints.push_back({own.name(), own.has_texture() ? &rest.image(own.texture()) : nullptr,
                      own.attribute(), own.low()});
    if (own.has_high()) paints.back().high = own.high();
  }
  SkinOptions options;
  read_numbers(node, kSkinNumbers, options);
  if (node.has_connection_count()) options.connection_count = node.connection_count();
  if (node.has_iterations()) options.iterations = node.iterations();
  Geometry maps = paint_skin(rests[0], rest.optional_geometry(node.maps()), paints);
  const Report report = apply_numbers(node, options, maps);
  const Skin skin(rests[0], maps, beneath, character ? &character->own : nullptr, options,
                  rest.stop());
  const Axes axes = character ? character->given.mesh.axes : rests[0].axes;
  return {skin, std::make_shared<const Value>(skin.fat()), key, std::move(rests), axes, report};
}

}  // namespace

std::size_t BoundSkin::byte_size() const {
  std::size_t bytes = skin.byte_size() + std::get<Geometry>(*fat).byte_size();
  for (const Geometry& rest : rests) bytes += rest.byte_size();
  return bytes;
}

const BoundSkin& bind_skin(const v1::Skin& node, Context& rest) {
  const v1::Skin still = rest_part(node);
  // The trunk's place in the rest frame counts only for what is read there.
  const bool reads_pose = !std::ranges::all_of(node.beneath(), &v1::Skin::Beneath::has_rest);
  const std::string key =
      wire::sha256(fmt::format("{}{}{}", rest.key_of(still), still.SerializeAsString(),
                               node.has_character() && reads_pose ? rest.seconds() : 0));
  return rest.bind([&] { return make_skin(still, rest, key); }, key);
}

SkinPose skin_pose(const BoundSkin& bound, Context context) {
  const v1::Skin node = context.node().skin();
  const auto positions = [&](const Geometry& posed, int index) {
    return posed_positions(bound.rests[index], posed);
  };
  SkinPose pose;
  pose.gravity = node.has_gravity_acceleration() ? wire::decode(node.gravity_acceleration())
                                                 : Vec3(-9.81 * bound.axes.up);
  if (node.has_character()) {
    const SetupCharacter character = bind_character(context, node.character(), node.setup_mesh());
    require_same_topology(bound.rests[0], character.own.mesh);
    pose.joints = joint_motions(character.own, context.seconds());
    pose.unshrunk_joints = unshrunk_motions(character.own, context.seconds());
    pose.driven = skinned_positions(character.own, pose.joints, context.seconds());
    pose.rest_down = character.placement.inverse() * pose.gravity;
  }
  if (node.has_driver())
    (node.has_character() ? pose.bound : pose.driven) =
        positions(context.geometry(node.driver()), 0);
  pose.beneath.resize(node.beneath_size());
  for (int k = 0; k < node.beneath_size(); ++k) {
    const v1::Input& input = node.beneath(k).posed();
    const auto* nurbs = std::get_if<Nurbs>(&context.value(input));
    pose.beneath[k] = nurbs != nullptr ? positions(tessellate(*nurbs), k + 1)
                                       : positions(context.geometry(input), k + 1);
  }
  pose.force = wire::decode(node.force_acceleration());
  pose.pressure = node.pressure_acceleration();
  if (!(pose.gravity.norm() + pose.force.norm() + std::abs(pose.pressure) < 1e15))
    throw InputError("An acceleration is not a finite number.");
  return pose;
}

}  // namespace sinew::server
