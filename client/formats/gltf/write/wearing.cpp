#include <numeric>

#include "client/formats/gltf/write/edits.h"
#include "client/formats/gltf/write/encoding.h"
#include "client/formats/gltf/write/references.h"
#include "client/formats/gltf/write/rigging.h"

namespace sinew::formats::gltf {
namespace {

struct KeptObject {
  Json node;
  Json mesh;
  NewObject object;
};

/// Those of a node or a mesh that say nothing of where it is, or of how it moves.
Json labels_of(const Json& item) {
  Json labels = Json::object();
  for (const char* key : {"name", "extras"}) {
    if (item.contains(key)) labels[key] = item[key];
  }
  if (labels.contains("extras") && labels["extras"].is_object())
    labels["extras"].erase("targetNames");
  return labels;
}

/// One for each node, with the primitives that were read, in the order of their points.
std::vector<KeptObject> objects_of(const Document& document, const Contents& contents) {
  std::vector<KeptObject> kept;
  for (int last_node = -1; const VertexRun& run : contents.vertex_runs) {
    if (run.count == 0) continue;
    if (std::exchange(last_node, run.node) != run.node) {
      kept.push_back({labels_of(document.item("nodes", run.node)),
                      labels_of(mesh_of(document, run.node)),
                      {.first = run.first}});
    }
    auto& [node, mesh, object] = kept.back();
    NewObject::Vertices& vertices = object.vertices.emplace_back();
    vertices.points.resize(run.count);
    std::iota(vertices.points.begin(), vertices.points.end(), object.count);
    object.count += run.count;
    for (const int index : run.primitives) {
      vertices.primitives.push_back(
          append_to(mesh, "primitives", primitive_of(document, run.node, index)));
    }
  }
  return kept;
}

}  // namespace

void unrig_primitive(Json& primitive) {
  primitive.erase("targets");
  std::erase_if(primitive["attributes"].get_ref<Json::object_t&>(), [](const auto& attribute) {
    return attribute.first.starts_with("JOINTS_") || attribute.first.starts_with("WEIGHTS_");
  });
}

void replace_rig(Document& document, const Contents& contents, const Character& character,
                 const Asset& asset, const Writing& writing) {
  constexpr const char* kLights = "KHR_lights_punctual";
  Json& json = document.json;
  std::vector<KeptObject> kept = objects_of(document, contents);
  if (count_in(json, "cameras") > 0 || has_extension(json, kLights))
    warn(writing, "it drops the input's cameras and lights");
  erase_extension(json, kLights);
  for (const char* list : {"scenes", "nodes", "meshes", "skins", "animations", "cameras"})
    json.erase(list);
  add_scene(document);
  const int joint_count = add_joints(document, character);
  std::vector<NewObject> objects;
  objects.reserve(kept.size());
  for (auto& [node, mesh, object] : kept) {
    node["mesh"] = object.mesh = append_to(json, "meshes", std::move(mesh));
    object.node = add_root(document, std::move(node));
    objects.push_back(std::move(object));
  }
  add_rig(document, character, asset, objects, joint_count);
  for (const char* list : {"materials", "textures", "images", "samplers"})
    keep_items(json, list, used_items(json, list));
}

}  // namespace sinew::formats::gltf
