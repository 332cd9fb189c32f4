#include "server/nodes/wig/bindings.h"

#include "core/geometry/errors.h"

namespace sinew::server {

const Head& bind_head(Context& context, const v1::Input& head) {
  return context.bind([&] { return Head(context.geometry(head)); }, head);
}

const Collider& bind_collider(Context& context, const v1::Input& head) {
  return context.bind([&] { return Collider(bind_head(context, head)); }, head);
}

const Scalp& bind_scalp(Context& context, const v1::Input& rest_scalp) {
  return context.bind([&] { return Scalp(context.geometry(rest_scalp)); }, rest_scalp);
}

const Roots& bind_roots(Context& context, const v1::Input& hair, const v1::Input& head) {
  try {
    return context.bind(
        [&] { return find_roots(context.geometry(hair), bind_head(context, head)); }, hair, head);
  } catch (const InputError& error) {
    if (error.remedy() == nullptr || !error.remedy()->node.empty()) throw;
    Remedy remedy = *error.remedy();
    remedy.node = hair.node();  // A node may have several layers.
    // Stating the hair's axes turns it only if it is brought into its head's space.
    if (!remedy.settings.empty() && remedy.settings.front().field == "up")
      remedy.settings.push_back({"space_of", head.node()});
    throw InputError(error.what(), remedy);
  }
}

}  // namespace sinew::server
