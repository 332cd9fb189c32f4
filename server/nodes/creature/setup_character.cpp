#include "server/nodes/creature/setup_character.h"

#include "core/creature/skinning.h"

namespace sinew::server {
namespace {

struct BoundCharacter {
  Placement placement;
  int trunk;

  [[nodiscard]] std::size_t byte_size() const { return sizeof(*this) + placement.byte_size(); }
};

Eigen::Affine3d motion_of_joint(const Character& character, int joint, double seconds) {
  return joint < 0 ? Eigen::Affine3d::Identity()
                   : joint_motions(character, seconds, {joint})[joint];
}

}  // namespace

bool SetupCharacter::is_mirrored(const Character& posed, double seconds) const {
  return mirrors(motion_of_joint(posed, trunk, seconds).linear());
}

Eigen::Affine3d SetupCharacter::trunk_motion(double seconds) const {
  return motion_of_joint(own, trunk, seconds);
}

SetupCharacter bind_character(Context& context, const v1::Input& character,
                              const v1::Input& setup_mesh) {
  const Character& given = context.character(character);
  const auto make = [&] {
    BoundCharacter made{.trunk = trunk_joint(given)};
    if (setup_mesh.node().empty()) return made;
    const auto* earlier = std::get_if<Character>(&context.value(setup_mesh));
    made.placement =
        find_placement(given, earlier != nullptr ? earlier->mesh : context.geometry(setup_mesh));
    return made;
  };
  const auto& [placement, trunk] = context.bind(make, character, setup_mesh);
  return {given, placement.unplaced ? *placement.unplaced : given, placement.map.linear(), trunk};
}

}  // namespace sinew::server
