#include "core/picture/picture.h"

#include "core/geometry/errors.h"
#include "server/nodes/context.h"

namespace sinew::server {

NodeResult run(const v1::Picture& node, Context& context) {
  const auto all = [&](const auto& inputs) {
    std::vector<const Geometry*> geometries;
    for (const v1::Input& input : inputs) geometries.push_back(&context.geometry(input));
    return geometries;
  };
  std::vector<Panel> panels;
  for (const v1::Picture::Panel& panel : node.panels()) {
    panels.push_back({panel.caption(), all(panel.bodies()), all(panel.hair()), all(panel.faults()),
                      all(panel.interior()), panel.attribute()});
  }
  PictureOptions options;
  if (node.has_tile_size()) options.tile_size = node.tile_size();
  if (!node.views().empty()) options.views.clear();
  for (const int view : node.views()) {
    if (view == v1::Picture::VIEW_UNSPECIFIED) throw InputError("A view is unspecified. Name it.");
    options.views.push_back(static_cast<View>(view - 1));
  }
  return result_of(draw_picture(panels, options, context.stop()));
}

}  // namespace sinew::server
