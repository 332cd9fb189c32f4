#include "client/formats/gltf/write/references.h"

#include <algorithm>
#include <functional>

#include "client/formats/gltf/nodes.h"

namespace sinew::formats::gltf {
namespace {

/// Each may use those after it.
constexpr std::array kPrunedLists = {"meshes",   "skins",  "materials",
                                     "textures", "images", "samplers"};

/// Calls `visit` with what `path` leads to. In it, "*" is each item or member.
void visit_path(Json& value, std::span<const std::string_view> path,
                const std::function<void(Json&)>& visit) {
  if (path.empty()) return visit(value);
  if (path[0] == "*" && value.is_structured()) {
    for (Json& child : value) visit_path(child, path.subspan(1), visit);
  } else if (const auto child = value.find(path[0]); child != value.end()) {
    visit_path(*child, path.subspan(1), visit);
  }
}

using Path = std::vector<std::string_view>;

Path split_path(std::string_view text) {
  Path path;
  for (std::size_t first = 0, end = 0; first < text.size(); first = end + 1) {
    end = std::min(text.find('/', first), text.size());
    path.push_back(text.substr(first, end - first));
  }
  return path;
}

void for_each_reference(Json& json, std::string_view list,
                        const std::function<void(Json&)>& visit) {
  static const std::multimap<std::string_view, std::string_view> kPlaces = {
      {"accessors", "meshes/*/primitives/*/attributes/*"},
      {"accessors", "meshes/*/primitives/*/indices"},
      {"accessors", "meshes/*/primitives/*/targets/*/*"},
      {"accessors", "skins/*/inverseBindMatrices"},
      {"accessors", "animations/*/samplers/*/input"},
      {"accessors", "animations/*/samplers/*/output"},
      {"accessors", "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*"},
      {"meshes", "nodes/*/mesh"},
      {"meshes", "extensions/VRM/blendShapeMaster/blendShapeGroups/*/binds/*/mesh"},
      {"meshes", "extensions/VRM/firstPerson/meshAnnotations/*/mesh"},
      {"skins", "nodes/*/skin"},
      {"materials", "meshes/*/primitives/*/material"},
      {"materials", "meshes/*/primitives/*/extensions/KHR_materials_variants/mappings/*/material"},
      {"images", "textures/*/source"},
      {"images", "textures/*/extensions/*/source"},
      {"samplers", "textures/*/sampler"},
      {"nodes", "nodes/*/children/*"},
      {"nodes", "scenes/*/nodes/*"},
      {"nodes", "skins/*/joints/*"},
      {"nodes", "skins/*/skeleton"},
      {"nodes", "animations/*/channels/*/target/node"}};
  const int count = count_in(json, list);
  const auto visit_valid = [&](Json& index) {
    if (index.is_number() && as_index(index) >= 0 && as_index(index) < count) visit(index);
  };
  for (auto [place, end] = kPlaces.equal_range(list); place != end; ++place)
    visit_path(json, split_path(place->second), visit_valid);
  if (list != "textures") return;
  for (Json& material : items_in(json, "materials")) {
    for_each_member(material, [&](const std::string& key, Json& value) {
      if (key.ends_with("Texture") && value.contains("index")) visit_valid(value["index"]);
    });
  }
}

template <class Test>
void erase_items_if(Json& list, const Test& test) {
  if (list.is_array()) std::erase_if(list.get_ref<Json::array_t&>(), test);
}

/// With the samplers, and the clips, that are then unused.
void erase_channels_if(Json& json, const std::function<bool(const AnimationTarget&)>& test) {
  for (Json& animation : items_in(json, "animations")) {
    const int before = count_in(animation, "channels");
    erase_items_if(animation["channels"], [&](const Json& channel) {
      const std::optional<AnimationTarget> target = target_of(channel);
      return target && test(*target);
    });
    if (count_in(animation, "channels") == before) continue;
    Json samplers = Json::array();
    for (Json& channel : items_in(animation, "channels")) {
      samplers.push_back(sampler_of(animation, channel));
      channel["sampler"] = samplers.size() - 1;
    }
    animation["samplers"] = std::move(samplers);
  }
  if (!json.contains("animations")) return;
  erase_items_if(json["animations"],
                 [](const Json& own) { return count_in(own, "channels") == 0; });
}

/// A VRM's expressions and first-person settings name meshes, or their nodes.
void erase_vrm_links_to_nothing(Json& json) {
  if (!json.contains("extensions")) return;
  std::map<std::string, std::set<int>> shown = {{"node", {}}, {"mesh", {}}};
  for (int node = 0; node < count_in(json, "nodes"); ++node) {
    const int mesh = index_in(list_in(json, "nodes")[node], "mesh");
    if (mesh < 0) continue;
    shown["node"].insert(node);
    shown["mesh"].insert(mesh);
  }
  for (const auto& [name, key] : {std::pair{"VRM", "mesh"}, {"VRMC_vrm", "node"}}) {
    if (!has_extension(json, name)) continue;
    const char* field = key;
    for_each_member(json["extensions"][name], [&](const std::string& list, Json& links) {
      if (list != "binds" && list != "morphTargetBinds" && list != "meshAnnotations") return;
      erase_items_if(links, [&](const Json& link) {
        return link.contains(field) && !shown[field].contains(index_in(link, field));
      });
    });
  }
}

}  // namespace

bool can_renumber(const Json& json, std::string_view list) {
  const bool is_data = list == "accessors" || list == "bufferViews" || list == "skins";
  return std::ranges::all_of(extensions_in(json), [&](const std::string& name) {
    if (name == kPointer) return is_data;
    if (is_of_vrm(name)) return is_data || list == "meshes";
    return name.starts_with("KHR_materials_") || name.starts_with("KHR_texture_") ||
           name.starts_with("EXT_texture_") || name.starts_with("KHR_xmp") ||
           name == "KHR_lights_punctual" || name == "KHR_node_visibility" || name == kInstancing;
  });
}

std::vector<bool> used_items(Json& json, std::string_view list) {
  std::vector<bool> is_used(count_in(json, list));
  for_each_reference(json, list, [&](Json& index) { is_used[as_index(index)] = true; });
  return is_used;
}

void keep_items(Json& json, const char* list, const std::vector<bool>& is_kept) {
  if (std::find(is_kept.begin(), is_kept.end(), false) == is_kept.end()) return;
  std::vector<int> numbers(is_kept.size(), -1);
  int next = 0;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (is_kept[k]) numbers[k] = next++;
  }
  for_each_reference(json, list, [&](Json& index) { index = numbers[as_index(index)]; });
  Json kept = Json::array();
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (is_kept[k]) kept.push_back(std::move(json[list][k]));
  }
  json[list] = std::move(kept);
  for (const char* path : {"nodes/*/children", "scenes/*/nodes"}) {
    visit_path(json, split_path(path), [](Json& nodes) {
      erase_items_if(nodes, [](const Json& node) { return as_index(node) < 0; });
    });
  }
}

Pruner::Pruner(Json& json) : json_(json) {
  for (const Json& node : list_in(json, "nodes")) had_mesh_.push_back(node.contains("mesh"));
  for (const char* list : kPrunedLists) was_used_[list] = used_items(json, list);
}

void Pruner::prune() {
  prune_nodes();
  for (const char* list : kPrunedLists) {
    const std::vector<bool>& before = was_used_[list];
    std::vector<bool> is_kept = used_items(json_, list);
    bool has_fallen = false;
    for (std::size_t k = 0; k < is_kept.size(); ++k) {
      if (k < before.size() && !before[k]) is_kept[k] = true;
      has_fallen = has_fallen || !is_kept[k];
    }
    if (has_fallen && can_renumber(json_, list)) keep_items(json_, list, is_kept);
  }
}

// A node that has lost its mesh goes too, unless it has some other purpose.
void Pruner::prune_nodes() {
  const Json::array_t& nodes = list_in(json_, "nodes");
  std::set<int> emptied;
  for (int node = 0; node < std::ssize(had_mesh_); ++node) {
    if (had_mesh_[node] && !nodes[node].contains("mesh")) emptied.insert(node);
  }
  if (emptied.empty()) return;
  erase_vrm_links_to_nothing(json_);
  std::vector<bool> is_kept(nodes.size(), true);
  for (const int node : can_renumber(json_, "nodes") ? emptied : std::set<int>()) {
    is_kept[node] = count_in(nodes[node], "children") > 0 || nodes[node].contains("camera") ||
                    nodes[node].contains("extensions");
  }
  const auto keep = [&](Json& node) {
    if (as_index(node) >= 0 && as_index(node) < std::ssize(is_kept)) is_kept[as_index(node)] = true;
  };
  visit_path(json_, split_path("skins/*/joints/*"), keep);
  visit_path(json_, split_path("skins/*/skeleton"), keep);
  erase_channels_if(json_, [&](const AnimationTarget& target) {
    return emptied.contains(target.node) &&
           (target.property == Channel::Target::kMorph || !is_kept[target.node]);
  });
  keep_items(json_, "nodes", is_kept);
}

}  // namespace sinew::formats::gltf
