#include "core/implicit/meshing/mesher.h"
#include "server/nodes/context.h"
#include "server/nodes/implicit/messages.h"

namespace sinew::server {

NodeResult run(const v1::MeshField& node, Context& context) {
  const implicit::MeshOptions options{
      node.part(), voxel_size_in(node),
      static_cast<implicit::Motion>(std::max(node.motion() - 1, 0))};
  Report report;
  Geometry mesh = mesh_field(context.field(node.field()), options, report, context.stop());
  return {result_of(std::move(mesh)).outputs, report};
}

}  // namespace sinew::server
