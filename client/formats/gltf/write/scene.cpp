#include "client/formats/gltf.h"
#include "client/formats/gltf/nodes.h"
#include "client/formats/gltf/write/encoding.h"
#include "client/formats/gltf/write/primitives.h"
#include "client/formats/gltf/write/rigging.h"
#include "client/formats/gltf/write/writers.h"

// Writes a document anew.
namespace sinew::formats {
namespace gltf {
namespace {

/// Many exporters of OBJ name their meshes by groups alone, and glTF has no subsets.
std::vector<NamedSubset> meshes_named_by_groups(const Geometry& geometry,
                                                AttributeSource& attributes) {
  const Attribute* groups = geometry.find_attribute("group");
  if (groups == nullptr || geometry.kind != Kind::kMesh) return {};
  Geometry renamed = geometry;
  renamed.attributes = {*groups};
  renamed.attributes[0].name = "object";
  std::vector<NamedSubset> meshes = separate_objects(renamed);
  if (!meshes.empty()) attributes.mark_taken("group");
  return meshes;
}

std::vector<NewObject> add_objects(Document& document, const Geometry& geometry,
                                   AttributeSource& attributes, const Asset& asset,
                                   const Writing& writing) {
  std::vector<NewObject> objects;
  if (geometry.point_count() == 0) return objects;
  MaterialWriter materials(document, asset, writing);
  const auto add = [&](const Geometry& own, const std::string& name, int first) {
    NewMesh mesh = add_primitives(document, own, attributes, materials);
    document.item("meshes", mesh.index)["name"] = name;
    objects.push_back({add_root(document, {{"name", name}, {"mesh", mesh.index}}),
                       mesh.index,
                       first,
                       own.point_count(),
                       {{std::move(mesh.points)}}});
  };
  const Attribute* labels = geometry.find_attribute("object");
  const bool is_one = labels != nullptr && labels->labels.size() == 1;
  std::vector<NamedSubset> parts;
  if (geometry.kind == Kind::kMesh && !is_one) parts = separate_objects(geometry);
  if (is_one || !parts.empty()) attributes.mark_taken("object");
  if (labels == nullptr) parts = meshes_named_by_groups(geometry, attributes);
  if (parts.empty()) add(geometry, is_one ? labels->labels[0] : "mesh", 0);
  for (const auto& [name, subset] : parts)
    add(restricted(geometry, subset), name, subset.points[0]);
  return objects;
}

}  // namespace

OutputFile write_geometry(const Geometry& geometry, AttributeSource& attributes, const Asset& asset,
                          const Writing& writing) {
  Document document;
  add_scene(document);
  for (const NewObject& object : add_objects(document, geometry, attributes, asset, writing))
    set_transform(document.item("nodes", object.node), {.translation = geometry.origin});
  return encode(document, writing);
}

OutputFile write_character(const Character& character, AttributeSource& attributes,
                           const Asset& asset, const Writing& writing) {
  validate(character);
  Document document;
  add_scene(document);
  const int joint_count = add_joints(document, character);
  const auto objects = add_objects(document, character.mesh, attributes, asset, writing);
  add_rig(document, character, asset, objects, joint_count);
  return encode(document, writing);
}

}  // namespace gltf

std::string encode_character(const Character& character) {
  AttributeSource attributes(character.mesh);
  Warnings ignored;
  return gltf::write_character(character, attributes, {}, {"character.glb", ignored}).bytes;
}

}  // namespace sinew::formats
