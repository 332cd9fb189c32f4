#pragma once

#include "core/wig/body_map.h"
#include "core/wig/collider.h"
#include "core/wig/head.h"
#include "core/wig/roots.h"
#include "core/wig/scalp.h"
#include "server/nodes/context.h"

// The bindings that several wig nodes share.
namespace sinew::server {

const Head& bind_head(Context& context, const v1::Input& head);
const Scalp& bind_scalp(Context& context, const v1::Input& rest_scalp);
const Roots& bind_roots(Context& context, const v1::Input& hair, const v1::Input& head);
[[nodiscard]] const Collider& bind_collider(Context& context, const v1::Input& head);

/// For the layer `hair` of `source`, whose scalp has this `pose` on `target`.
[[nodiscard]] BodyMap body_map_of(Context& context, const v1::Input& hair, const v1::Input& source,
                                  const v1::Input& target, const ScalpPose& pose);

}  // namespace sinew::server
