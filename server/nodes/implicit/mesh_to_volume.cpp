#include "core/implicit/volume/regions.h"
#include "server/nodes/context.h"
#include "server/nodes/implicit/messages.h"

namespace sinew::server {

NodeResult run(const v1::MeshToVolume& node, Context& context) {
  return result_of(
      implicit::volume_file(context.geometry(node.mesh()), voxel_size_in(node), context.stop()));
}

}  // namespace sinew::server
