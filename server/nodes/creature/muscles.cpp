#include "core/creature/muscles.h"

#include <fmt/format.h>

#include "core/creature/muscle/character_muscles.h"
#include "core/geometry/errors.h"
#include "core/parameters/creature.h"
#include "server/nodes/context.h"
#include "server/nodes/creature/muscle_numbers.h"
#include "server/nodes/creature/setup_character.h"

namespace sinew::server {
namespace {

Muscle muscle_of(const v1::Muscle& message) {
  Muscle muscle{message.name()};
  for (const v1::Muscle::Attachment& own : message.path()) {
    MuscleAttachment& attachment = muscle.path.emplace_back(
        MuscleAttachment{wire::decode(own.position()), own.joint(), own.second_joint()});
    if (own.has_second_share()) attachment.second_share = own.second_share();
  }
  if (message.has_radius()) muscle.radius = message.radius();
  if (message.has_up_radius()) muscle.up_radius = message.up_radius();
  if (message.has_up()) muscle.up = wire::decode(message.up());
  muscle.profile.assign(message.profile().begin(), message.profile().end());
  read_numbers(message, kMuscleNumbers, muscle);
  return muscle;
}

AttachmentMotion attachment_motion(const v1::Muscles& node, const std::vector<Muscle>& muscles,
                                   const Context& context, const Context& rest) {
  std::size_t count = 0;
  for (const Muscle& muscle : muscles) {
    count += muscle.path.size();
    for (const MuscleAttachment& point : muscle.path) {
      if (point.joint.empty() && point.second_joint.empty()) continue;
      throw InputError(
          fmt::format("Muscle \"{}\": its path names joints, but no character is connected. "
                      "Connect one, or leave them out.",
                      muscle.name));
    }
  }
  if (node.has_anatomy()) {
    return mesh_motion(muscles, rest.geometry(node.anatomy()), [&](double seconds) {
      return context.at(1 + seconds * context.frames_per_second()).geometry(node.anatomy());
    });
  }
  return [count](double /*seconds*/) { return std::vector(count, Eigen::Affine3d::Identity()); };
}

struct RingShares {
  std::vector<JointShares> shares;

  [[nodiscard]] std::size_t byte_size() const { return shares.size() * 4 * sizeof(JointShare); }
};

NodeResult run_on_character(const v1::Muscles& node, const std::vector<Muscle>& list,
                            const MuscleScene& scene, Context& context) {
  if (node.has_anatomy())
    throw InputError("Both a character and an anatomy are connected. Choose one.");
  const SetupCharacter character = bind_character(context, node.character(), node.setup_mesh());
  const FleshShares flesh = [&](const Positions& places) {
    const auto make = [&] { return RingShares{joint_shares_near(character.own, places)}; };
    const std::string bytes(reinterpret_cast<const char*>(places.data()),
                            places.size() * sizeof(double));
    return context.bind(make, node.character(), node.setup_mesh(), bytes).shares;
  };
  Report report;
  auto [nurbs, mesh] =
      pose_on_character(list, character.own, character.trunk, flesh, scene, report);
  nurbs.axes = mesh.axes = character.given.mesh.axes;
  return {result_of(std::move(mesh), std::move(nurbs)).outputs, report};
}

NodeResult run_with_no_character(const v1::Muscles& node, const std::vector<Muscle>& list,
                                 const MuscleScene& scene, const Context& context,
                                 const Context& rest) {
  if (node.has_setup_mesh()) throw InputError("A setup_mesh needs a character. Connect one.");
  Report report;
  Nurbs posed = Muscles(list).pose(attachment_motion(node, list, context, rest), scene, report);
  if (node.has_anatomy()) posed.axes = context.geometry(node.anatomy()).axes;
  Geometry mesh = muscle_mesh(posed);
  return {result_of(std::move(mesh), std::move(posed)).outputs, report};
}

}  // namespace

NodeResult run(const v1::Muscles& node, Context& context) {
  std::vector<Muscle> list(node.muscles_size());
  std::ranges::transform(node.muscles(), list.begin(), muscle_of);
  const Context rest = context.at(
      node.has_rest_frame() ? node.rest_frame() : parameters::Muscles::kRestFrame.default_value);
  MuscleScene scene{context.seconds(), rest.seconds()};
  for (const v1::Input& collider : node.colliders())
    scene.colliders.push_back(&context.geometry(collider));
  NodeResult result = node.has_character()
                          ? run_on_character(node, list, scene, context)
                          : run_with_no_character(node, list, scene, context, rest);
  const auto relaxed = [&] { return result_of(muscle_mesh(Muscles(list).rest())); };
  result.outputs.push_back(context.bind(relaxed, "muscles " + node.SerializeAsString()).outputs[0]);
  return result;
}

}  // namespace sinew::server
