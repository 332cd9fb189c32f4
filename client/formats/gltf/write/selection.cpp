#include <algorithm>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/write/edits.h"

namespace sinew::formats::gltf {
namespace {

/// `primitives` share their `count` vertices.
void drop_unused_vertices(Document& document, const std::vector<Json*>& primitives, int count) {
  std::vector<std::vector<int>> lists;
  lists.reserve(primitives.size());
  std::vector<int> places(count, -1);
  for (const Json* primitive : primitives) {
    for (const int vertex : lists.emplace_back(indices_of(document, *primitive, count)))
      places[vertex] = 0;
  }
  std::vector<int> used;
  for (int vertex = 0; vertex < count; ++vertex) {
    if (places[vertex] < 0) continue;
    places[vertex] = static_cast<int>(used.size());
    used.push_back(vertex);
  }
  if (std::ssize(used) == count || used.empty()) return;
  const auto cut = [&](Json& attributes) {
    for (Json& accessor : attributes) {
      const int old = as_index(accessor);
      accessor =
          add_elements(document, read_elements(document, old, "vertices", -1, count).at(used),
                       storage_of(document, old));
    }
  };
  Json& first = *primitives.front();
  cut(first["attributes"]);
  std::ranges::for_each(items_in(first, "targets"), cut);
  for (std::size_t k = 0; k < lists.size(); ++k) {
    Json& primitive = *primitives[k];
    for (int& vertex : lists[k]) vertex = places[vertex];
    primitive["indices"] = add_elements(document, integer_elements(lists[k], 1, kUint32));
    primitive["attributes"] = Json(first["attributes"]);
    if (first.contains("targets")) primitive["targets"] = Json(first["targets"]);
  }
}

struct NodeCut {
  std::set<int> dropped;  ///< Primitives.
  /// For each run of vertices: their count, and the primitives that stay.
  std::vector<std::pair<int, std::vector<int>>> runs;
};

void add_cuts(const Contents& contents, const PartSelection& parts, std::map<int, NodeCut>& cuts) {
  const Geometry& geometry = contents.character.mesh;
  const Subset subset = parts.select(geometry);
  const bool has_elements = geometry.element_count() > 0;
  if (has_elements && std::ssize(subset.elements) == geometry.element_count()) return;
  for (const ElementRun& elements : contents.element_runs) {
    const VertexRun& run = contents.vertex_runs[elements.vertex_run];
    const bool is_selected = has_elements
                                 ? elements.end > elements.first &&
                                       std::ranges::binary_search(subset.elements, elements.first)
                                 : std::ranges::binary_search(subset.points, run.first);
    if (!is_selected) cuts[run.node].dropped.insert(elements.primitive);
  }
  // A mesh that stays whole is left alone, so that its nodes may still share it.
  std::vector<bool> is_used(geometry.point_count());
  for (const int point : subset.points) is_used[point] = true;
  for (const VertexRun& run : contents.vertex_runs) {
    const auto first = is_used.begin() + run.first;
    if (run.instance > 0 || !has_elements ||
        std::count(first, first + run.count, true) == run.count)
      continue;
    NodeCut& cut = cuts[run.node];
    std::vector<int> kept = run.primitives;
    std::erase_if(kept, [&](int primitive) { return cut.dropped.contains(primitive); });
    if (!kept.empty()) cut.runs.emplace_back(run.count, std::move(kept));
  }
}

void cut_mesh(Document& document, int node, const NodeCut& cut) {
  Json& mesh = document.item("meshes", index_in(document.item("nodes", node), "mesh"));
  const std::span<Json> primitives = items_in(mesh, "primitives");
  for (const auto& [count, indices] : cut.runs) {
    std::vector<Json*> sharers;
    sharers.reserve(indices.size());
    for (const int index : indices) sharers.push_back(&primitives[index]);
    drop_unused_vertices(document, sharers, count);
  }
  Json kept = Json::array();
  for (int index = 0; index < std::ssize(primitives); ++index) {
    if (!cut.dropped.contains(index)) kept.push_back(std::move(primitives[index]));
  }
  mesh["primitives"] = std::move(kept);
}

}  // namespace

void unshare_meshes(Document& document, const std::set<int>& nodes) {
  std::map<int, int> users;
  for (const Json& node : list_in(document.json, "nodes")) ++users[index_in(node, "mesh")];
  // Backwards, so that the first node to use a mesh keeps it, and later ones get copies.
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    Json& owner = document.item("nodes", *node);
    if (--users[index_in(owner, "mesh")] > 0)
      owner["mesh"] = append_to(document.json, "meshes", mesh_of(document, *node));
  }
}

void keep_parts(Document& document, const PartSelection& parts) {
  if (parts.selects_all()) return;
  std::map<int, NodeCut> cuts;
  for (const Kind kind : {Kind::kMesh, Kind::kCurves, Kind::kPoints}) {
    Warnings ignored;
    const Contents contents = read_contents(document, Use::kGeometry, kind, ignored);
    if (contents.character.mesh.kind == kind) add_cuts(contents, parts, cuts);
  }
  std::set<int> changed;
  for (const auto& [index, cut] : cuts) {
    if (std::ssize(cut.dropped) < count_in(mesh_of(document, index), "primitives")) {
      changed.insert(index);
      continue;
    }
    Json& node = document.item("nodes", index);
    for (const char* key : {"mesh", "skin", "weights"}) node.erase(key);
    erase_extension(node, kInstancing);
  }
  unshare_meshes(document, changed);
  document.forget_claims();
  for (const int node : changed) cut_mesh(document, node, cuts[node]);
}

}  // namespace sinew::formats::gltf
