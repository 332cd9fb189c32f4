#include <fmt/format.h>

#include <algorithm>

#include "core/anatomy/stored.h"
#include "core/wig/seat/tucking.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {
namespace {

/// Nothing for parts with no names. One that holds skin too cannot be hidden whole.
std::string parts_to_hide(const Geometry& anatomy, Role role) {
  const std::vector<std::string> skin = parts_in_role(anatomy, Role::kSkin);
  std::vector<std::string> parts = parts_in_role(anatomy, role);
  for (std::string& part : parts) {
    if (std::ranges::find(skin, part) != skin.end()) part.insert(0, "some pieces of ");
  }
  return parts.empty() ? "" : fmt::format(": {}", fmt::join(parts, ", "));
}

}  // namespace

NodeResult run(const v1::TuckHair& node, Context& context) {
  const Head& head = bind_head(context, node.target());
  const Geometry& hair = context.geometry(node.hair());
  const bool has_headwear = head.headwear().triangle_count() > 0;
  NodeResult result = result_of(has_headwear && node.tucks() ? Tucker(head).apply(hair) : hair);
  std::vector<std::string>& warnings = result.report.warnings;
  if (std::ranges::count(head.anatomy().roles, Role::kHair) > 0) {
    warnings.push_back(fmt::format("{}: its own hair is left out, so hide that{}.", head.name(),
                                   parts_to_hide(head.mesh(), Role::kHair)));
  }
  if (has_headwear && !node.tucks()) {
    warnings.push_back(fmt::format(
        "{}: its headwear is left out, so hide that{}. The hair can be tucked under it.",
        head.name(), parts_to_hide(head.mesh(), Role::kHeadwear)));
    result.report.remedies[warnings.back()] = {{}, {{"tucks", "true"}}};
  }
  return result;
}

}  // namespace sinew::server
