#include <fmt/format.h>

#include "core/anatomy/posing.h"
#include "core/anatomy/stored.h"
#include "core/geometry/errors.h"
#include "core/geometry/parts.h"
#include "server/nodes/context.h"

namespace sinew::server {
namespace {

void state_roles(const v1::FindAnatomy& node, const Geometry& mesh, AnatomyHints& hints) {
  const std::array<const std::string*, kRoleNames.size()> selections = {
      &node.skin(), &node.inner(),   &node.hair(),  &node.headwear(),
      &node.worn(), &node.carried(), &node.floor(), &node.ignored()};
  for (std::size_t role = 0; role < selections.size(); ++role) {
    if (selections[role]->empty()) continue;
    const PartSelection parts(*selections[role]);
    parts.require_matched_by({&mesh, 1});
    hints.roles.resize(mesh.element_count());
    for (const int face : parts.select(mesh).elements) hints.roles[face] = static_cast<Role>(role);
  }
}

Vec3 middle_of(const Geometry& geometry) {
  if (geometry.corners.empty()) return geometry.positions().rowwise().mean();
  return geometry.positions()(Eigen::all, geometry.corners).rowwise().mean();
}

}  // namespace

NodeResult run(const v1::FindAnatomy& node, Context& context) {
  return context.remember([&] {
    const Geometry& given = context.geometry(node.mesh());
    const bool is_anatomy = read_anatomy(given).has_value();
    const Geometry mesh = is_anatomy ? without_landmarks(given) : given;
    AnatomyHints hints{.keeps_up = node.keeps_up(), .keeps_facing = node.keeps_forward()};
    if (is_anatomy) {
      hints.roles = stored_roles(given);
      if (!node.has_head()) hints.landmarks = named_points(given);
    }
    state_roles(node, mesh, hints);
    if (node.has_character()) {
      hints.rig = &context.character(node.character());
      if (hints.rig->mesh.point_count() != mesh.point_count()) {
        throw InputError(fmt::format(
            "{}: it has {} points, and its rig {} has {}. Give the rig of this mesh.", mesh.source,
            mesh.point_count(), hints.rig->source, hints.rig->mesh.point_count()));
      }
    }
    if (node.has_on_head() && context.geometry(node.on_head()).point_count() > 0)
      hints.landmarks[kOnHead] = middle_of(context.geometry(node.on_head()));
    if (node.has_head()) hints.landmarks[kOnHead] = wire::decode(node.head());
    if (node.has_landmarks()) {
      const Geometry& points = context.geometry(node.landmarks());
      const std::map<std::string, Vec3> named = named_points(points, "name");
      if (named.empty()) {
        throw InputError(fmt::format("{}: its points have no names. Name each after its landmark.",
                                     points.source));
      }
      for (const auto& [name, place] : named) hints.landmarks[name] = place;
    }
    Geometry stored = find_stored_anatomy(mesh, hints);
    Geometry bare = bare_body(stored);
    Geometry skeleton = stick_figure(stored);
    return result_of(std::move(stored), std::move(bare), std::move(skeleton));
  });
}

}  // namespace sinew::server
