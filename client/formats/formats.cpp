#include "client/formats/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/gltf.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

/// What Sinew itself derived from the result can be derived again, so it is no loss.
bool is_derived(const Attribute& attribute, const Geometry& geometry) {
  const std::string& name = attribute.name;
  if (name == "voxel_size" || name == "rest_thickness")
    return attribute.domain == Domain::kConstant;
  return geometry.find_attribute("root_face") != nullptr &&
         (name == "root_face" || name == "root_uv" || name == "rest_position");
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  return extension;
}

Geometry read_geometry(const std::filesystem::path& path, Kind preferred, Warnings& warnings) {
  const std::string name = printable(path.string());
  const std::string extension = extension_of(path);
  if (extension == ".glb" || extension == ".gltf") return read_gltf(path, preferred, warnings);
  const std::string bytes = read_file(path);
  Geometry geometry;
  if (extension == ".obj") {
    geometry = parse_obj(without_byte_order_mark(bytes), name, preferred, warnings);
  } else if (extension == ".ply") {
    geometry = parse_ply(without_byte_order_mark(bytes), name, preferred, warnings);
  } else if (extension == ".tfx") {
    geometry = parse_tfx(bytes, name);
  } else if (extension == ".hair") {
    geometry = parse_hair(bytes, name);
  } else if (preferred == Kind::kPoints && (extension == ".txt" || extension == ".csv")) {
    geometry = parse_landmark_table(without_byte_order_mark(bytes), name);
  } else if (preferred == Kind::kPoints && extension == ".json") {
    geometry = parse_landmark_json(without_byte_order_mark(bytes), name);
  } else {
    throw InputError(
        fmt::format("{}: Sinew reads .obj, .ply, .glb, .gltf, .tfx and .hair files, and landmarks "
                    "from .csv, .txt and .json. Export it as one of those.",
                    name));
  }
  validate(geometry);
  return geometry;
}

std::vector<std::string> writable_extensions() {
  return {".glb", ".gltf", ".hair", ".obj", ".ply"};
}

std::string encode_geometry(const Geometry& geometry, const std::filesystem::path& path,
                            Warnings& warnings, const EncodeOptions& options) {
  const std::string name = printable(path.string());
  const std::string extension = extension_of(path);
  AttributeSource attributes(geometry);
  std::string bytes;
  if (extension == ".obj") {
    bytes = write_obj(geometry, attributes, name);
  } else if (extension == ".ply") {
    bytes = write_ply(geometry, attributes, options.as_text);
  } else if (extension == ".hair") {
    bytes = write_hair(geometry, attributes, name);
  } else if (extension == ".glb" || extension == ".gltf") {
    bytes = write_gltf(geometry, attributes, name, /*is_binary=*/extension == ".glb");
  } else {
    throw InputError(fmt::format("{}: Sinew writes geometry as {}.", name,
                                 fmt::join(writable_extensions(), ", ")));
  }
  std::vector<std::string> lost;
  for (const Attribute& attribute : geometry.attributes) {
    if (!attributes.was_taken(attribute.name) && !is_derived(attribute, geometry))
      lost.push_back(printable(attribute.name));
  }
  if (!lost.empty()) {
    warnings.push_back(
        fmt::format("{}: this format cannot hold the attributes {}.", name, fmt::join(lost, ", ")));
  }
  return bytes;
}

}  // namespace sinew::formats
