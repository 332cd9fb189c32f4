#include "client/formats/format.h"

#include "client/formats/ply/reader.h"
#include "client/formats/ply/textures.h"
#include "client/formats/ply/write_back.h"

namespace sinew::formats {
namespace {

/// Those that the reader passes over when it takes faces, or else curves.
void name_unread_elements(const PlyTables& header, ExtraNames& extras) {
  const auto has = [&](const char* name) {
    const PlyElement* table = find_in_ply(header.elements, name);
    return table != nullptr && table->rows > 0;
  };
  const bool has_faces = has("face") || has("tristrips");
  const bool is_noted = std::ranges::count(header.comments, "comment sinew kind curves") > 0;
  for (const PlyElement& table : header.elements) {
    const std::string& name = table.name;
    const bool is_curves = name == "edge" || (name == "curve" && is_noted) ||
                           (name == "strand" && find_in_ply(table.properties, "nsegs") != nullptr);
    if (table.rows == 0 || name == "vertex" || name == "face" || name == "tristrips") continue;
    if (has_faces || !is_curves) {
      extras["elements"].insert(name);
    } else if (name == "edge") {
      for (const PlyProperty& own : table.properties) {
        if (own.name != "vertex1" && own.name != "vertex2")
          extras["edge properties"].insert(own.name);
      }
    }
  }
}

std::vector<Material> read_ply_materials(const Source& source,
                                         const std::vector<std::string>& names,
                                         ExtraNames& extras) {
  const std::string name = printable(source.path.string());
  const std::string bytes = read_ply_bytes(source.path);
  Warnings told_by_reader;
  const PlyTables tables = read_ply_tables(bytes, name, told_by_reader);
  const PlyShape shape = shape_of(tables, name, Kind::kMesh, told_by_reader);
  if (shape.textures.empty()) extras["textures"].insert(names.begin(), names.end());
  std::vector<Material> materials;
  TextureFiles files;
  for (std::size_t label = 0; label < shape.textures.size(); ++label) {
    if (shape.textures[label] < 0) continue;
    const std::string& file = names.at(shape.textures[label]);
    Material& material = materials.emplace_back();
    material.name = shape.geometry.find_attribute("material")->labels[label];
    material.is_double_sided = true;
    material.color_map = files.read(source.path.parent_path(), file);
    if (!material.color_map) extras[kUnreadTextures].insert(file);
  }
  return materials;
}

Asset read_ply_asset(const Source& source, Warnings& /*warnings*/) {
  const PlyTables header = read_ply_header(source.path);
  ExtraNames extras;
  name_unread_elements(header, extras);
  Asset asset;
  if (const std::vector<std::string> names = textures_named_in(header); !names.empty())
    asset.materials = read_ply_materials(source, names, extras);
  asset.extras = as_extras(extras);
  return asset;
}

OutputFile write_ply_with_textures(const Geometry& geometry, AttributeSource& attributes,
                                   const Asset& asset, const Writing& writing) {
  SideFiles files(writing.path);
  const PlyTextures textures = ply_textures_of(geometry, asset, files, writing);
  return std::move(files).finish(write_ply(geometry, attributes, writing.as_text, textures));
}

}  // namespace

Format ply_format() {
  return {
      .name = "PLY",
      .extensions = {".ply"},
      .holds_materials = true,  // Only their colour maps, and its writer names the rest.
      .holds_bezier_handles = true,
      .read =
          [](const std::filesystem::path& path, Kind preferred, Warnings& warnings) {
            return parse_ply(read_ply_bytes(path), printable(path.string()), preferred, warnings);
          },
      .read_asset = read_ply_asset,
      .write = write_ply_with_textures,
      .write_back = write_ply_back,
      .copy = copy_ply,
  };
}

}  // namespace sinew::formats
