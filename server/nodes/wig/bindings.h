#pragma once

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

}  // namespace sinew::server
