#include "client/job/file_values.h"

#include "client/formats/files.h"
#include "client/formats/gltf.h"
#include "client/formats/obj_nurbs.h"
#include "client/job/job.h"
#include "wire/messages.h"

namespace sinew::job {

std::map<std::string, Use> uses_of_nodes(const v1::Rig& rig) {
  std::map<std::string, Use> uses;
  wire::for_each_message(rig,
                         [&](const google::protobuf::Message& message, const std::string& path) {
                           const auto* input = dynamic_cast<const v1::Input*>(&message);
                           if (input == nullptr) return;
                           if (path.ends_with(".glsl_field.source"))
                             uses[input->node()] = Use::kGlsl;
                           if (path.ends_with(".checkpoint"))
                             uses[input->node()] = Use::kCheckpoint;
                           if (path.ends_with(".character")) uses[input->node()] = Use::kCharacter;
                           if (path.find(".beneath[") != std::string::npos)
                             uses[input->node()] = Use::kSurfaces;
                         });
  return uses;
}

Value read_value(const v1::File& file, const std::string& path, Use use,
                 formats::Warnings& warnings) {
  const std::string name = formats::printable(path);
  const std::string extension = formats::extension_of(path);
  if (use == Use::kGlsl) return Document{name, Document::Format::kGlsl, formats::read_file(path)};
  if (use == Use::kCheckpoint)
    return Document{name, Document::Format::kCheckpoint, formats::read_file(path)};
  if (extension == ".png") return formats::read_png(path);
  const Axes axes = parse_axes(file.up(), file.forward());
  if (use == Use::kCharacter) {
    Character character = formats::read_character(path, file.clip(), warnings);
    character.mesh.axes = axes;
    return character;
  }
  if (use == Use::kSurfaces && extension == ".obj") {
    if (auto nurbs = formats::parse_nurbs(
            formats::without_byte_order_mark(formats::read_file(path)), name, &warnings))
      return std::move(*nurbs);
  }
  const bool has_kind = file.kind() != v1::Geometry::KIND_UNSPECIFIED;
  Geometry geometry = formats::read_geometry(
      path, has_kind ? static_cast<Kind>(file.kind() - 1) : Kind::kMesh, warnings);
  geometry.axes = axes;
  return geometry;
}

}  // namespace sinew::job
