#include "client/formats/ply/textures.h"

#include <fmt/format.h>

#include "client/formats/losses.h"
#include "client/formats/names.h"
#include "client/formats/obj/statements.h"

namespace sinew::formats {
namespace {

using FaceNumbers = std::vector<std::int32_t>;

const FaceNumbers* numbers_of_faces(const Geometry& mesh, const char* name) {
  const Attribute* found = mesh.find_attribute(name);
  const bool fits = found != nullptr && found->domain == Domain::kElement && found->width == 1;
  return fits ? std::get_if<FaceNumbers>(&found->values) : nullptr;
}

std::vector<std::string> names_after_textures(const std::vector<std::string>& textures) {
  std::vector<std::string> names;
  names.reserve(textures.size());
  UniqueNames unique;
  for (const std::string& texture : textures) {
    const std::string file = texture.substr(texture.find_last_of("/\\") + 1);
    names.push_back(unique.take(file.substr(0, file.rfind('.')), "texture"));
  }
  return names;
}

}  // namespace

std::string_view texture_in_comment(std::string_view comment) {
  ObjStatements line(comment);
  if (!line.next() || line.words().size() < 2 ||
      lower_case(std::string(line.words()[1])) != "texturefile")
    return {};
  const std::string_view rest(line.words()[1].end(), comment.end());
  const std::size_t first = rest.find_first_not_of(" \t");
  return first == std::string_view::npos
             ? std::string_view()
             : rest.substr(first, rest.find_last_not_of(" \t") + 1 - first);
}

std::vector<std::string> textures_named_in(const PlyTables& tables) {
  std::vector<std::string> names;
  for (const std::string& comment : tables.comments) {
    if (const std::string_view name = texture_in_comment(comment); !name.empty())
      names.emplace_back(name);
  }
  return names;
}

std::vector<int> label_by_textures(const std::vector<std::string>& textures, Geometry& mesh) {
  if (textures.empty() || mesh.kind != Kind::kMesh) return {};
  const int count = static_cast<int>(textures.size());
  const FaceNumbers* given = numbers_of_faces(mesh, kPlyTextureProperty);
  FaceNumbers of_faces = given != nullptr ? *given : FaceNumbers(mesh.element_count());
  std::ranges::replace_if(
      of_faces, [&](int texture) { return texture < 0 || texture >= count; }, count);
  if (mesh.find_attribute("material") == nullptr) {
    Attribute made{"material", Domain::kElement, 1, of_faces, names_after_textures(textures)};
    made.labels.emplace_back();
    mesh.set_attribute(std::move(made));
  }
  validate(mesh);
  const FaceNumbers* labels = numbers_of_faces(mesh, "material");
  std::vector<int> of_labels(mesh.find_attribute("material")->labels.size(), -1);
  if (labels == nullptr || of_labels.empty()) return {};
  for (std::size_t face = 0; face < of_faces.size(); ++face) {
    if (of_faces[face] < count) of_labels[(*labels)[face]] = of_faces[face];
  }
  std::erase_if(mesh.attributes,
                [](const Attribute& own) { return own.name == kPlyTextureProperty; });
  return of_labels;
}

PlyTextures ply_textures_of(const Geometry& geometry, const Asset& asset, SideFiles& files,
                            const Writing& writing) {
  const FaceNumbers* labels = numbers_of_faces(geometry, "material");
  const Attribute* attribute = geometry.find_attribute("material");
  if (attribute == nullptr || asset.materials.empty()) return {};
  const bool takes_textures =
      labels != nullptr && geometry.kind == Kind::kMesh && geometry.find_attribute("uv") != nullptr;
  std::map<std::string, const Material*> defined;
  for (const Material& material : asset.materials) defined.try_emplace(material.name, &material);
  PlyTextures textures;
  ExtraNames lost;
  std::vector<int> of_labels(attribute->labels.size(), -1);
  for (std::size_t label = 0; label < of_labels.size(); ++label) {
    const auto found = defined.find(attribute->labels[label]);
    if (found == defined.end()) continue;
    const Material& material = *found->second;
    const Texture* map = material.color_map ? &*material.color_map : nullptr;
    const bool is_kept = takes_textures && map != nullptr && map->uv_set == 0 &&
                         map->uv_radians == 0 && map->uv_scale.isOnes(0) &&
                         map->uv_offset.isZero(0);
    lost[is_kept ? "materials but for their colour textures" : "materials"].insert(material.name);
    for (const Texture* own : material.maps()) {
      if (!is_kept || own->name != map->name) lost["textures"].insert(own->name);
    }
    if (!is_kept) continue;
    const std::string file = files.add(*map);
    const auto place = std::ranges::find(textures.files, file);
    of_labels[label] = static_cast<int>(place - textures.files.begin());
    if (place == textures.files.end()) textures.files.push_back(file);
  }
  warn_of_losses(geometry, {.extras = as_extras(lost)}, RigFate::kKept, writing);
  if (textures.files.empty() || labels == nullptr) return {};
  textures.of_faces.reserve(labels->size());
  for (const int label : *labels) textures.of_faces.push_back(of_labels[label]);
  return textures;
}

std::vector<std::filesystem::path> files_named_by_ply(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files;
  for (const std::string& name : textures_named_in(read_ply_header(path))) {
    if (const auto found = find_named_file(path.parent_path(), name)) files.push_back(*found);
  }
  return files;
}

}  // namespace sinew::formats
