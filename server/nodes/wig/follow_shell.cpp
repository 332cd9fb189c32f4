#include "core/wig/shell/shell_binding.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {

NodeResult run(const v1::FollowShell& node, Context& context) {
  if (is_absent(context, node.hair())) return no_geometry(1);
  const ShellBinding& binding = context.bind(
      [&] {
        return ShellBinding(context.geometry(node.hair()), context.geometry(node.rest_shell()),
                            context.stop());
      },
      node.hair(), node.rest_shell());
  return result_of(binding.evaluate(context.geometry(node.posed_shell())));
}

}  // namespace sinew::server
