#include "client/formats/fbx/surfaces.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "client/formats/assimp/import.h"
#include "client/formats/fbx/binary_writer.h"
#include "client/formats/files.h"

namespace sinew::formats::fbx {
namespace {

struct LayerType {
  std::string_view record;
  std::string_view values;
  std::string_view indices;
  std::size_t most = 0;  // That assimp takes.
  const char* sort = nullptr;
};

constexpr LayerType kNormalLayers{"LayerElementNormal", "Normals", "NormalsIndex", 1, "normals"};
constexpr LayerType kUvLayers{"LayerElementUV", "UV", "UVIndex", 8, "UV sets"};
constexpr LayerType kColorLayers{"LayerElementColor", "Colors", "ColorIndex", 8, "colour sets"};

/// Each object is named by its id here, by which it is known again in assimp's answer.
class SurfaceFile {
 public:
  explicit SurfaceFile(Document& document) : document_(document) {
    out_.open("FBXHeaderExtension");
    out_.leaf("FBXVersion", BinaryWriter::kVersion);
    out_.close();
    // To list all materials, assimp reads this record as it does an object.
    out_.open("Objects", std::int64_t{0}, "", "");
  }

  void add_mesh(const Instance& mesh) {
    const std::int64_t geometry = open_object("Geometry", mesh.geometry, "Mesh");
    out_.leaf("Vertices", std::vector(mesh.points.data(), mesh.points.data() + mesh.points.size()));
    std::vector<int> corners = mesh.corners;
    for (const int end : std::span(mesh.offsets).subspan(1)) corners[end - 1] = ~corners[end - 1];
    out_.leaf("PolygonVertexIndex", corners);
    std::vector<std::pair<std::string_view, int>> listed;
    for (const LayerType& type : {kNormalLayers, kUvLayers, kColorLayers}) {
      const std::vector<const Record*> layers = layers_of(*mesh.geometry, type.record, type.values);
      for (std::size_t k = 0; k < std::min(layers.size(), type.most); ++k) {
        add_layer(mesh, type, *layers[k], static_cast<int>(k));
        listed.emplace_back(type.record, k);
      }
    }
    out_.open("Layer", 0);
    out_.leaf("Version", 100);
    for (const auto& [type, index] : listed) {
      out_.open("LayerElement");
      out_.leaf("Type", type);
      out_.leaf("TypedIndex", index);
      out_.close();
    }
    out_.close();
    out_.close();
    const std::int64_t model = open_object("Model", nullptr, "Mesh");
    out_.close();
    links_.push_back({geometry, model});
    links_.push_back({model, 0});
  }

  void add_material(const Object& material) {
    const std::int64_t id = open_object("Material", &material, "");
    out_.leaf("ShadingModel", "phong");
    out_.open("Properties70");
    auto properties = material.properties;
    if (material.defaults != nullptr)
      properties.insert(material.defaults->properties.begin(), material.defaults->properties.end());
    document_.claim(16 * static_cast<double>(properties.size()));
    for (const auto& [key, property] : properties) add_property(key, *property);
    out_.close();
    out_.close();
    for (const auto& [texture, key] : material.sources) {
      if (key.empty() || !texture->type.ends_with("Texture")) continue;
      const std::int64_t own = open_object("Texture", texture, "");
      out_.leaf("RelativeFilename", std::to_string(own));
      out_.close();
      links_.push_back({own, id, key});
    }
  }

  std::string finish() {
    out_.close();
    out_.open("Connections");
    for (const auto& [source, destination, key] : links_) {
      out_.open("C", key.empty() ? "OO" : "OP", source, destination);
      if (!key.empty()) out_.add(key);
      out_.close();
    }
    out_.close();
    return out_.finish();
  }

  [[nodiscard]] const Object* object_named(std::string_view name) const {
    std::size_t id = 0;
    std::from_chars(name.data(), name.data() + name.size(), id);
    return id < objects_.size() ? objects_[id] : nullptr;
  }

 private:
  struct Connection {
    std::int64_t source = 0;
    std::int64_t destination = 0;
    std::string_view key;
  };

  std::int64_t open_object(std::string_view type, const Object* object, std::string_view subtype) {
    const std::int64_t id = std::ssize(objects_);
    objects_.push_back(object);
    out_.open(type, id, fmt::format("{}{}\1{}", id, '\0', type), subtype);
    out_.leaf("Version", 100);
    return id;
  }

  /// assimp knows only some of FBX's mappings, so all are given by corner.
  void add_layer(const Instance& mesh, const LayerType& type, const Record& layer, int index) {
    const std::string_view mapping = layer["MappingInformationType"].text();
    std::vector<int> indices;
    if (layer["ReferenceInformationType"].text() != "Direct")
      indices = document_.integers(layer[type.indices]);
    const bool is_by_point = mapping.starts_with("ByVert") || mapping == "ByControlPoint";
    if (is_by_point || mapping == "ByPolygon" || mapping == "AllSame") {
      document_.claim(static_cast<double>(mesh.corners.size()));
      std::vector<int> by_corner(mesh.corners.size());
      for (int corner = 0, face = 0; corner < std::ssize(by_corner); ++corner) {
        if (corner == mesh.offsets[face + 1]) ++face;
        const int own = is_by_point ? mesh.corners[corner] : mapping == "AllSame" ? 0 : face;
        by_corner[corner] = own < std::ssize(indices) ? indices[own] : own;
      }
      indices = std::move(by_corner);
    }
    out_.open(type.record, index);
    out_.leaf("MappingInformationType", "ByPolygonVertex");
    out_.leaf("ReferenceInformationType", indices.empty() ? "Direct" : "IndexToDirect");
    out_.leaf(type.values, document_.numbers(layer[type.values]));
    if (!indices.empty()) out_.leaf(type.indices, indices);
    out_.close();
  }

  /// Only numbers, as the types that assimp expects.
  void add_property(std::string_view key, const Record& property) {
    constexpr std::size_t kFirst = Object::kFirstValue;
    if (property.fields.size() <= kFirst ||
        std::holds_alternative<std::string_view>(property.fields[kFirst]))
      return;
    const std::string_view type = property.text(1);
    if (property.fields.size() >= kFirst + 3) {
      out_.leaf("P", key, "Color", "", "", property.number(kFirst), property.number(kFirst + 1),
                property.number(kFirst + 2));
    } else if (type == "int" || type == "Integer" || type == "enum") {
      out_.leaf("P", key, "int", "", "", static_cast<std::int32_t>(property.integer(kFirst)));
    } else {
      out_.leaf("P", key, "double", "", "", property.number(kFirst));
    }
  }

  Document& document_;
  BinaryWriter out_;
  std::vector<const Object*> objects_ = {nullptr};
  std::vector<Connection> links_;
};

void require_whole(Document& document, const Instance& mesh, const assimp::Mesh& read) {
  // assimp skips a mesh that it cannot read.
  if (read.positions.size() != 3 * mesh.corners.size())
    document.refuse(fmt::format("the mesh \"{}\" has damaged normals, UVs or colours",
                                printable(mesh.model->name)));
  for (const auto& [type, count] : {std::pair{kNormalLayers, std::min(read.normals.size(), 1UL)},
                                    {kUvLayers, read.uv_sets.size()},
                                    {kColorLayers, read.color_sets.size()}}) {
    if (count < layers_of(*mesh.geometry, type.record, type.values).size())
      document.leave_out(fmt::format("surplus or damaged {}", type.sort), mesh.model->name);
  }
}

}  // namespace

std::vector<const Record*> layers_of(const Object& geometry, std::string_view type,
                                     std::string_view values) {
  std::vector<const Record*> layers;
  for (const Record& layer : geometry.record->children) {
    if (layer.name != type || layer[values].fields.empty()) continue;
    const auto* array = std::get_if<Array>(&layer[values].fields[0]);
    if (array == nullptr || array->count > 0) layers.push_back(&layer);
  }
  std::ranges::stable_sort(layers, {}, [](const Record* layer) { return layer->integer(); });
  return layers;
}

Surfaces read_surfaces(Document& document, std::span<const Instance> meshes) {
  if (meshes.empty()) return {};
  SurfaceFile file(document);
  std::set<const Object*> added;
  for (const Instance& mesh : meshes) {
    if (added.insert(mesh.geometry).second) file.add_mesh(mesh);
    for (const Object* material : mesh.model->sources_of("Material")) {
      if (added.insert(material).second) file.add_material(*material);
    }
  }
  assimp::Scene scene = assimp::import_scene(file.finish(), "fbx", document.name());
  Surfaces surfaces;
  for (assimp::Mesh& mesh : scene.meshes) {
    const Object* geometry = file.object_named(mesh.name);
    surfaces.meshes[geometry] = std::move(mesh);
  }
  for (const assimp::Material& material : scene.materials) {
    Surfaces::Shading& shading = surfaces.materials[file.object_named(material.name)] = {material};
    for (const std::string& map : material.maps) shading.maps.push_back(file.object_named(map));
  }
  for (const Instance& mesh : meshes) require_whole(document, mesh, surfaces.meshes[mesh.geometry]);
  return surfaces;
}

}  // namespace sinew::formats::fbx
