#include "core/implicit/meshing/part_masks.h"

#include "server/nodes/context.h"
#include "server/nodes/implicit/messages.h"

namespace sinew::server {

NodeResult run(const v1::PartMasks& node, Context& context) {
  std::vector<implicit::Mask> masks;
  for (const v1::PartMasks::Mask& message : node.masks()) {
    implicit::Mask& mask =
        masks.emplace_back(implicit::Mask{message.name(), {}, value_in(message)});
    if (message.has_falloff()) mask.falloff = message.falloff();
    for (const v1::PartMasks::Term& term : message.region()) {
      mask.region.push_back({term.part(), decode(term.operation())});
      if (term.has_offset()) mask.region.back().offset = term.offset();
    }
  }
  return result_of(paint_masks(context.geometry(node.mesh()), context.field(node.field()), masks,
                               context.stop()));
}

}  // namespace sinew::server
