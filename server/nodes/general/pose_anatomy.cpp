#include "core/anatomy/posing.h"
#include "core/anatomy/stored.h"
#include "server/nodes/context.h"

namespace sinew::server {

NodeResult run(const v1::PoseAnatomy& node, Context& context) {
  const AnatomyBinding& binding = context.bind(
      [&] { return AnatomyBinding(context.geometry(node.anatomy())); }, node.anatomy());
  Geometry posed = binding.evaluate(context.geometry(node.posed_mesh()));
  Geometry bare = bare_body(posed);
  return result_of(std::move(posed), std::move(bare));
}

}  // namespace sinew::server
