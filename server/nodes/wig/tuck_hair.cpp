#include <fmt/format.h>

#include "core/anatomy/stored.h"
#include "core/wig/seat/tucking.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::TuckHair& node, Context& context) {
  const Head& head = bind_head(context, node.target());
  const Geometry& hair = context.geometry(node.hair());
  const bool has_headwear = head.headwear().triangle_count() > 0;
  if (has_headwear && node.tucks()) return result_of(Tucker(head).apply(hair));
  NodeResult result = result_of(hair);
  if (!has_headwear) return result;
  const auto parts = parts_in_role(context.geometry(node.target()), Role::kHeadwear);
  const std::string warning = fmt::format(
      "{}: its headwear is left out, so hide that{}{}. The hair can be tucked under it.",
      head.name(), parts.empty() ? "" : ": ", fmt::join(parts, ", "));
  result.report.warnings.push_back(warning);
  result.report.remedies[warning] = {{}, {{"tucks", "true"}}};
  return result;
}

}  // namespace sinew::server
