#include "core/base/similarity.h"
#include "core/geometry/errors.h"
#include "core/mesh/fitted_attributes.h"
#include "core/wrap/mesh_wrap.h"
#include "server/nodes/context.h"

namespace sinew::server {

NodeResult run(const v1::Wrap& node, Context& context) {
  if (node.mode() == v1::Wrap::MODE_AFFINE && (node.stiffness() != 0 || node.snap()))
    throw InputError("An affine wrap has no stiffness, and cannot snap. Leave those out.");
  const WrapOptions options{
      .mode = node.mode() == v1::Wrap::MODE_AFFINE ? WrapMode::kAffine : WrapMode::kRelax,
      .source_landmarks = context.optional_geometry(node.source_landmarks()),
      .target_landmarks = context.optional_geometry(node.target_landmarks()),
      .source_mask = context.optional_geometry(node.source_mask()),
      .target_mask = context.optional_geometry(node.target_mask()),
      .masked = {node.masked().begin(), node.masked().end()},
      .stiffness = node.stiffness(),
      .snap = node.snap(),
      .source_curves = context.optional_geometry(node.source_curves()),
      .target_curves = context.optional_geometry(node.target_curves()),
      .source_anatomy = context.optional_geometry(node.source_anatomy()),
      .target_anatomy = context.optional_geometry(node.target_anatomy())};
  return context.remember([&] {
    Report report;
    const Geometry& source = context.geometry(node.source());
    const Geometry& target = context.geometry(node.target());
    Geometry mesh = wrap_mesh(source, target, options, report, context.stop());
    if (has_directions(source))
      turn_directions(source, fit_similarity(source.positions(), mesh.positions()).rotation, mesh);
    adopt_units(mesh, target);
    return NodeResult{result_of(std::move(mesh)).outputs, report};
  });
}

}  // namespace sinew::server
