#include "client/formats/fbx/instances.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/files.h"

namespace sinew::formats::fbx {
namespace {

bool is_hidden(const Object& model) {
  const bool is_keyed = std::ranges::any_of(model.sources, [](const Object::Link& link) {
    return link.property == "Visibility" && !link.object->sources.empty();
  });
  return model.number("Visibility", 1) == 0 && !is_keyed;
}

/// A polygon's last corner is stored as the complement of its point.
void read_polygons(Document& document, Instance& mesh) {
  const auto refuse = [&](std::string_view cause) {
    document.refuse(fmt::format("the mesh \"{}\" {}", printable(mesh.model->name), cause));
  };
  const std::vector<double> numbers = document.numbers((*mesh.geometry)["Vertices"]);
  if (numbers.size() % 3 != 0) refuse("has a point without three numbers");
  mesh.points = Positions::Map(numbers.data(), 3, std::ssize(numbers) / 3);
  mesh.corners = document.integers((*mesh.geometry)["PolygonVertexIndex"]);
  for (int corner = 0; corner < std::ssize(mesh.corners); ++corner) {
    int& point = mesh.corners[corner];
    if (point < 0 || corner + 1 == std::ssize(mesh.corners)) mesh.offsets.push_back(corner + 1);
    if (point < 0) point = ~point;
    if (point >= mesh.points.cols())
      refuse(fmt::format("refers to point {}, but has {}", point, mesh.points.cols()));
  }
}

bool has_faces(const Instance& mesh) {
  return std::ranges::adjacent_find(
             mesh.offsets, [](int from, int to) { return to - from >= 3; }) != mesh.offsets.end();
}

/// Why each node is not shown, or else null.
std::vector<const char*> reasons_unshown(const std::vector<Node>& nodes) {
  std::vector<const char*> reasons(nodes.size());
  bool shows_any = false;
  for (int k = 0; k < std::ssize(nodes); ++k) {
    const auto& [model, parent] = std::tie(*nodes[k].model, nodes[k].parent);
    if (parent >= 0 && nodes[parent].model->subtype == "LodGroup") {
      // It switches its children's visibility itself. The first follows it directly.
      reasons[k] = k == parent + 1 ? reasons[parent] : "lower levels of detail";
    } else if (parent >= 0 && reasons[parent] != nullptr &&
               !nodes[parent].model->subtype.starts_with("Limb") &&
               model.number("Visibility Inheritance", 1) != 0) {
      reasons[k] = reasons[parent];
    } else if (is_hidden(model)) {
      reasons[k] = "hidden meshes";
    }
    shows_any =
        shows_any || (reasons[k] == nullptr && !model.sources_of("Geometry", "Mesh").empty());
  }
  return shows_any ? reasons : std::vector<const char*>(nodes.size());
}

}  // namespace

std::vector<Instance> read_instances(Document& document, const std::vector<Node>& nodes) {
  const std::vector<const char*> reasons = reasons_unshown(nodes);
  std::vector<Instance> instances;
  int point_count = 0;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    const Object& model = *nodes[node].model;
    for (const Object* geometry : model.sources_of("Geometry")) {
      if (geometry->subtype != "Mesh" || reasons[node] != nullptr) {
        document.leave_out(geometry->subtype != "Mesh" ? "lines and NURBS" : reasons[node],
                           model.name);
        continue;
      }
      Instance mesh{node, &model, geometry};
      document.claim(static_cast<double>(geometry->record->children.size()));
      read_polygons(document, mesh);
      if (!has_faces(mesh)) {
        if (mesh.points.cols() > 0) document.leave_out("meshes without faces", model.name);
        continue;
      }
      mesh.first_point = point_count;
      point_count += static_cast<int>(mesh.points.cols());
      instances.push_back(std::move(mesh));
    }
  }
  return instances;
}

}  // namespace sinew::formats::fbx
