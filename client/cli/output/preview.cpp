#include "client/cli/output/preview.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/files.h"
#include "core/geometry/errors.h"
#include "wire/messages.h"

namespace sinew::cli {
namespace {

bool is_same(const v1::Input& a, const v1::Input& b) {
  return a.node() == b.node() && a.output() == b.output();
}

v1::Output* find_output(client::Rig& rig, const std::string& name) {
  auto& outputs = *rig.message.mutable_outputs();
  const auto found = std::find_if(outputs.begin(), outputs.end(),
                                  [&](const v1::Output& output) { return output.name() == name; });
  return found == outputs.end() ? nullptr : &*found;
}

/// Where the picture's hair is the rig's first output, the wanted one takes that place.
bool can_show(v1::Picture& picture, const v1::Input& first, const v1::Input& wanted) {
  for (v1::Picture::Panel& panel : *picture.mutable_panels()) {
    if (panel.hair_size() == 1 && is_same(panel.hair(0), first)) *panel.mutable_hair(0) = wanted;
  }
  return is_same(first, wanted) ||
         std::ranges::any_of(wire::find_all<v1::Input>(picture),
                             [&](const v1::Input* shown) { return is_same(*shown, wanted); });
}

v1::Input add_plain_picture(client::Rig& rig, const v1::Output& output, Kind kind) {
  std::string name = "preview";
  while (rig.has_node(name)) name += '_';
  v1::Picture::Panel& panel = *rig.node(name).mutable_picture()->add_panels();
  panel.set_caption(output.name());
  *(kind == Kind::kCurves ? panel.add_hair() : panel.add_bodies()) = output.from();
  return client::input(name);
}

void require_attribute(const Geometry& geometry, const std::string& output,
                       const std::string& name) {
  if (name.empty() || geometry.point_count() == 0 || geometry.find_attribute(name) != nullptr)
    return;
  std::string names;
  for (const Attribute& attribute : geometry.attributes)
    names += (names.empty() ? "" : ", ") + attribute.name;
  throw InputError(
      formats::printable(fmt::format("The output {} has no attribute {} to show. It has: {}.",
                                     output, name, names.empty() ? "none" : names)));
}

}  // namespace

void arrange_preview(client::Rig& rig, const std::string& output, const Value& value,
                     const std::string& attribute) {
  const v1::Output wanted = *find_output(rig, output);
  if (find_output(rig, "preview") == nullptr) rig.add_output("preview", wanted.from());
  v1::Input& shown = *find_output(rig, "preview")->mutable_from();
  if (const auto* geometry = std::get_if<Geometry>(&value)) {
    require_attribute(*geometry, output, attribute);
    v1::Node& own = rig.node(shown.node());
    if (!own.has_picture() ||
        !can_show(*own.mutable_picture(), rig.message.outputs(0).from(), wanted.from()))
      shown = add_plain_picture(rig, wanted, geometry->kind);
  }
  v1::Node& node = rig.node(shown.node());
  if (attribute.empty() || !node.has_picture()) return;
  auto& panels = *node.mutable_picture()->mutable_panels();
  const auto shows_wanted = [&](const v1::Picture::Panel& panel) {
    return std::ranges::any_of(wire::find_all<v1::Input>(panel), [&](const v1::Input* input) {
      return is_same(*input, wanted.from());
    });
  };
  const bool is_anywhere = std::any_of(panels.begin(), panels.end(), shows_wanted);
  for (v1::Picture::Panel& panel : panels) {
    if (!is_anywhere || shows_wanted(panel)) panel.set_attribute(attribute);
  }
}

}  // namespace sinew::cli
