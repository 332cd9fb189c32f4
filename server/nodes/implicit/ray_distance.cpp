#include "core/implicit/circuits/ray_distance.h"

#include "core/parameters/implicit.h"
#include "server/nodes/context.h"

namespace sinew::server {

NodeResult run(const v1::RayDistance& node, Context& context) {
  implicit::RayDistanceOptions options{.per_frame = node.per_frame()};
  if (node.has_blur()) options.blur = node.blur();
  if (node.has_outliers()) options.outliers = node.outliers();
  Context rest =
      context.at(node.has_rest_frame() ? node.rest_frame()
                                       : parameters::RayDistance::kRestFrame.default_value);
  const implicit::RayDistance& rays = rest.bind(
      [&] { return implicit::RayDistance(rest.geometry(node.mesh()), options, context.stop()); },
      node.mesh(), options.blur, options.outliers, options.per_frame);
  return result_of(rays.evaluate(context.geometry(node.mesh()), context.stop()));
}

}  // namespace sinew::server
