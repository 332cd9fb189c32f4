#include "core/wig/shell/shell_builder.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {

NodeResult run(const v1::BuildShell& node, Context& context) {
  if (is_absent(context, node.hair())) return no_geometry(1);
  ShellOptions options;
  if (node.has_vertex_count()) options.vertices = node.vertex_count();
  return context.remember([&] {
    return result_of(build_shell(context.geometry(node.hair()),
                                 bind_scalp(context, node.scalp()).size(), options,
                                 context.stop()));
  });
}

}  // namespace sinew::server
