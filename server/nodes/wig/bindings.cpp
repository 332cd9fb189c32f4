#include "server/nodes/wig/bindings.h"

namespace sinew::server {

const Head& bind_head(Context& context, const v1::Input& head) {
  return context.bind([&] { return Head(context.geometry(head)); }, head);
}

const Scalp& bind_scalp(Context& context, const v1::Input& rest_scalp) {
  return context.bind([&] { return Scalp(context.geometry(rest_scalp)); }, rest_scalp);
}

const Roots& bind_roots(Context& context, const v1::Input& hair, const v1::Input& head) {
  return context.bind([&] { return find_roots(context.geometry(hair), bind_head(context, head)); },
                      hair, head);
}

}  // namespace sinew::server
