#include <algorithm>

#include "client/formats/gltf/contents.h"
#include "client/formats/gltf/nodes.h"

namespace sinew::formats::gltf {
namespace {

/// Each sort in the order in which it was first seen, with each name once.
class ExtraList {
 public:
  void add(const std::string& sort, std::string_view name = {}) {
    auto found = std::ranges::find(extras_, sort, &Extra::sort);
    Extra& extra = found != extras_.end() ? *found : extras_.emplace_back(Extra{sort});
    if (!name.empty() && seen_.emplace(sort, name).second) extra.names.emplace_back(name);
  }

  void add_each(const std::string& sort, std::span<const Json> items) {
    for (const Json& item : items) add(sort, text_in(item, "name"));
  }

  std::vector<Extra> take() && { return std::move(extras_); }

 private:
  std::vector<Extra> extras_;
  std::set<std::pair<std::string, std::string>> seen_;
};

void add_extension_extras(const Document& document, ExtraList& extras) {
  // What these say is in the geometry, the materials or another extra.
  const std::set<std::string_view> understood = {
      kTextureTransform,     kPointer,
      "KHR_lights_punctual", "KHR_materials_variants",
      "KHR_node_visibility", "EXT_texture_webp",
      "KHR_texture_basisu",  "KHR_materials_emissive_strength"};
  const Json& own = member(document.json, "extensions");
  extras.add_each("lights", list_in(member(own, "KHR_lights_punctual"), "lights"));
  extras.add_each("material variants", list_in(member(own, "KHR_materials_variants"), "variants"));
  for (const std::string& name : extensions_in(document.json)) {
    if (name == kInstancing) {
      extras.add("instancing");
    } else if (!understood.contains(name)) {
      extras.add(is_of_vrm(name) ? "VRM metadata" : "extensions", name);
    }
  }
}

void add_mesh_extras(const Document& document, const Skeleton& skeleton, ExtraList& extras) {
  std::set<int> shown;
  for (const int node : skeleton.mesh_nodes)
    shown.insert(index_in(document.item("nodes", node), "mesh"));
  for (int index = 0; index < count_in(document.json, "meshes"); ++index) {
    const Json& mesh = document.item("meshes", index);
    if (!shown.contains(index)) {
      extras.add("meshes that its scene does not show", text_in(mesh, "name"));
      continue;
    }
    for (const Json& primitive : list_in(mesh, "primitives")) {
      for (const auto& entry : entries_in(primitive, "attributes")) {
        const std::string& semantic = entry.first;
        if (semantic == "TANGENT") {
          extras.add("tangents");
        } else if (name_of_semantic(semantic).empty() && semantic != "POSITION" &&
                   !semantic.starts_with("JOINTS_") && !semantic.starts_with("WEIGHTS_")) {
          extras.add("vertex attributes", semantic);
        }
      }
      for (const Json& target : list_in(primitive, "targets")) {
        for (auto entry = target.begin(); target.is_object() && entry != target.end(); ++entry) {
          if (entry.key() != "POSITION") extras.add("morphed attributes", entry.key());
        }
      }
    }
  }
}

void add_custom_properties(const Document& document, ExtraList& extras) {
  for_each_member(document.json, [&](const std::string& key, const Json& value) {
    if (key != "extras" || value.empty()) return;
    if (!value.is_object()) return extras.add("custom properties");
    for (auto entry = value.begin(); entry != value.end(); ++entry) {
      if (entry.key() != "targetNames" && entry.key() != kVrmMark)
        extras.add("custom properties", entry.key());
    }
  });
}

}  // namespace

std::vector<Extra> read_extras(const Document& document, const Skeleton& skeleton, bool has_rig) {
  const Json& json = document.json;
  ExtraList extras;
  extras.add_each("cameras", list_in(json, "cameras"));
  add_mesh_extras(document, skeleton, extras);
  add_extension_extras(document, extras);
  // A rig keeps every node as a joint.
  for (int index = 0; index < count_in(json, "nodes") && !has_rig; ++index) {
    const Json& node = document.item("nodes", index);
    if (skeleton.joint_of_node[index] >= 0 && !node.contains("mesh"))
      extras.add("groups and empty nodes", text_in(node, "name"));
  }
  for (int scene = 0; scene < count_in(json, "scenes"); ++scene) {
    if (scene != index_in(json, "scene", 0))
      extras.add("other scenes", text_in(document.item("scenes", scene), "name"));
  }
  for (const Json& animation : list_in(json, "animations")) {
    if (!std::ranges::all_of(list_in(animation, "channels"),
                             [](const Json& channel) { return target_of(channel).has_value(); }))
      extras.add("animated materials, lights or other properties", text_in(animation, "name"));
  }
  add_custom_properties(document, extras);
  if (!as_text(member(json, "asset", "copyright")).empty()) extras.add("copyright notice");
  if (document.has_further_chunks()) extras.add("further binary chunks");
  return std::move(extras).take();
}

}  // namespace sinew::formats::gltf
