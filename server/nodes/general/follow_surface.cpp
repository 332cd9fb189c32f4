#include "core/wrap/surface_binding.h"
#include "server/nodes/context.h"

namespace sinew::server {

NodeResult run(const v1::FollowSurface& node, Context& context) {
  const SurfaceBinding& binding = context.bind(
      [&] {
        return SurfaceBinding(context.geometry(node.geometry()),
                              context.geometry(node.rest_surface()));
      },
      node.geometry(), node.rest_surface());
  return result_of(binding.evaluate(context.geometry(node.posed_surface())));
}

}  // namespace sinew::server
