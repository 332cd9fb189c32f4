#include "client/formats/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

using Writer = std::string (*)(const Geometry&, AttributeSource&, const std::string&);

const std::map<std::string, Writer>& writers() {
  static const std::map<std::string, Writer> by_extension = {{".obj", write_obj},
                                                             {".hair", write_hair}};
  return by_extension;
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
  const std::string bytes = read_file(path);
  Geometry geometry;
  if (extension == ".obj") {
    geometry = parse_obj(without_byte_order_mark(bytes), name, preferred, warnings);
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
        fmt::format("{}: Sinew reads .obj, .tfx and .hair files, and landmarks from .csv, .txt and "
                    ".json. Export it as one of those.",
                    name));
  }
  validate(geometry);
  return geometry;
}

std::vector<std::string> writable_extensions() {
  std::vector<std::string> extensions;
  for (const auto& [extension, writer] : writers()) extensions.push_back(extension);
  return extensions;
}

std::string encode_geometry(const Geometry& geometry, const std::filesystem::path& path,
                            Warnings& warnings) {
  const std::string name = printable(path.string());
  const auto writer = writers().find(extension_of(path));
  if (writer == writers().end()) {
    throw InputError(fmt::format("{}: Sinew writes geometry as {}.", name,
                                 fmt::join(writable_extensions(), ", ")));
  }
  AttributeSource attributes(geometry);
  std::string bytes = writer->second(geometry, attributes, name);
  std::vector<std::string> lost;
  for (const Attribute& attribute : geometry.attributes) {
    // What Sinew itself derived from the result can be derived again, so it is no loss.
    const bool is_derived = geometry.find_attribute("root_face") != nullptr &&
                            (attribute.name == "root_face" || attribute.name == "root_uv" ||
                             attribute.name == "rest_position");
    if (!attributes.was_taken(attribute.name) && !is_derived)
      lost.push_back(printable(attribute.name));
  }
  if (!lost.empty()) {
    warnings.push_back(
        fmt::format("{}: this format cannot hold the attributes {}.", name, fmt::join(lost, ", ")));
  }
  return bytes;
}

}  // namespace sinew::formats
