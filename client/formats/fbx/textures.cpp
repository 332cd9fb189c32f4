#include "client/formats/fbx/textures.h"

#include <google/protobuf/stubs/strutil.h>

#include <algorithm>
#include <numbers>

#include "client/formats/fbx/surfaces.h"
#include "client/formats/names.h"

namespace sinew::formats::fbx {
namespace {

namespace fs = std::filesystem;

/// The relative one first, as Linux spells them.
std::vector<fs::path> stated_paths(const Object& texture) {
  std::vector<fs::path> paths;
  for (const char* key : {"RelativeFilename", "FileName", "Filename"}) {
    std::string path(texture[key].text());
    std::ranges::replace(path, '\\', '/');
    if (!path.empty() && path.find('\0') == std::string::npos) paths.emplace_back(path);
  }
  return paths;
}

/// Paths are usually those of the artist's machine, so its name is also sought where exporters and
/// asset stores put textures.
std::optional<fs::path> file_of(const Document& document, const Object& texture) {
  const fs::path folder = document.path().parent_path();
  for (const fs::path& path : stated_paths(texture)) {
    for (const fs::path& name :
         {path, document.path().filename().replace_extension(".fbm") / path.filename(),
          "textures" / path.filename()}) {
      if (std::optional<fs::path> found = find_named_file(folder, name.native())) return found;
    }
  }
  return std::nullopt;
}

/// Text holds it in base 64, in pieces.
std::string content_of(const Document& document, const Object& video) {
  const Record& content = video["Content"];
  std::string bytes;
  for (std::size_t k = 0; k < content.fields.size(); ++k) {
    const std::string_view piece = content.text(k);
    std::string decoded;
    if (document.is_text() &&
        !google::protobuf::Base64Unescape({piece.data(), piece.size()}, &decoded))
      return {};
    bytes += document.is_text() ? std::string_view(decoded) : piece;
  }
  return bytes;
}

/// A layered texture, or a node such as 3ds Max's Normal Bump, has no file of its own.
const Object& texture_with_file(const Object& texture) {
  constexpr int kDeepestNetwork = 8;
  const Object* own = &texture;
  for (int depth = 0; depth < kDeepestNetwork && stated_paths(*own).empty(); ++depth) {
    const std::vector<const Object*> inputs = own->sources_of("Texture");
    if (!inputs.empty()) own = inputs.front();
  }
  return *own;
}

}  // namespace

std::string picture_name(const Object& texture) {
  const std::vector<fs::path> paths = stated_paths(texture_with_file(texture));
  return paths.empty() ? texture.name : paths.front().filename().string();
}

SharedBytes TextureReader::content(const Object& video) {
  const auto [known, is_new] = contents_.try_emplace(&video);
  if (is_new) known->second = SharedBytes(content_of(document_, video));
  return known->second;
}

// Of several Videos of one file, only one holds it.
SharedBytes TextureReader::embedded_picture(const Object& texture) {
  const std::vector<const Object*> videos = texture.sources_of("Video");
  if (videos.empty()) return {};
  if (SharedBytes own = content(*videos[0]); !own->empty()) return own;
  document_.claim(static_cast<double>(document_.objects().size()));
  for (const Object& other : document_.objects()) {
    if (other.type != "Video" || stated_paths(other) != stated_paths(*videos[0])) continue;
    if (SharedBytes own = content(other); !own->empty()) return own;
  }
  return {};
}

SharedBytes TextureReader::picture_beside(const Object& texture) {
  const std::optional<fs::path> path = file_of(document_, texture);
  if (!path) return {};
  return files_.read(path->parent_path(), path->filename().native()).value_or(Texture()).bytes;
}

std::optional<Texture> TextureReader::read(const Object& texture, const Object& geometry) {
  const Object& own = texture_with_file(texture);
  const fs::path name = picture_name(texture);
  if (texture.sources_of("Texture").size() > 1)
    document_.leave_out("texture layers but the first", texture.name);
  Texture map{.bytes = embedded_picture(own)};
  if (map.bytes->empty()) map.bytes = picture_beside(own);
  const std::string extension(image_extension(*map.bytes, name));
  if (extension.empty()) {
    document_.leave_out(kUnreadTextures, name);
    return std::nullopt;
  }
  map.name = portable_stem(legible(name.stem().string()), "texture") + extension;

  const std::vector<const Record*> sets = layers_of(geometry, "LayerElementUV", "UV");
  const auto set = std::ranges::find(sets, own.property("UVSet").text(Object::kFirstValue),
                                     [](const Record* layer) { return (*layer)["Name"].text(); });
  if (set != sets.end()) map.uv_set = static_cast<int>(set - sets.begin());
  map.repeats = own.number("WrapModeU") == 0 || own.number("WrapModeV") == 0;
  const Vec3 scale = own.vector("Scaling", 1);
  const Vec3 degrees = own.vector("Rotation");
  const Vec3 offset = own.vector("Translation");
  if (!(scale + degrees + offset).allFinite())
    document_.refuse("a texture's placement is not finite");
  map.uv_scale = scale.head<2>();
  map.uv_radians = degrees.z() * std::numbers::pi / 180;
  map.uv_offset = offset.head<2>();
  return map;
}

std::vector<fs::path> texture_paths(const fs::path& path) {
  const Document document(path);
  std::vector<fs::path> paths;
  for (const Object& object : document.objects()) {
    if (object.type != "Texture") continue;
    if (std::optional<fs::path> own = file_of(document, object)) paths.push_back(std::move(*own));
  }
  return paths;
}

}  // namespace sinew::formats::fbx
