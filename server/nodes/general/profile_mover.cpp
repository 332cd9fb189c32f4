#include "core/curvenet/profile_mover.h"

#include "server/nodes/context.h"

namespace sinew::server {

NodeResult run(const v1::ProfileMover& node, Context& context) {
  const ProfileMover& mover = context.bind(
      [&] {
        return ProfileMover::bind(context.geometry(node.surface()),
                                  context.geometry(node.rest_curvenet()), {}, context.stop());
      },
      node.surface(), node.rest_curvenet());
  return result_of(mover.evaluate(context.geometry(node.posed_curvenet())));
}

}  // namespace sinew::server
