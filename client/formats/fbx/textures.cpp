#include "client/formats/fbx/textures.h"

#include <google/protobuf/stubs/strutil.h>

#include <algorithm>
#include <fstream>
#include <numbers>

#include "client/formats/fbx/surfaces.h"
#include "client/formats/files.h"
#include "client/formats/formats.h"

namespace sinew::formats::fbx {
namespace {

namespace fs = std::filesystem;

/// The usual extension for a picture that starts so, or else none. A file must not be able to have
/// just any other copied into an output.
std::string picture_extension(std::string_view start, const fs::path& name) {
  using namespace std::string_view_literals;
  for (const auto& [mark, extension] : {std::pair{"\x89PNG\r\n"sv, ".png"},
                                        {"\xFF\xD8\xFF"sv, ".jpg"},
                                        {"II*\0"sv, ".tif"},
                                        {"MM\0*"sv, ".tif"},
                                        {"DDS |"sv, ".dds"},
                                        {"v/1\x01"sv, ".exr"},
                                        {"8BPS\0"sv, ".psd"}}) {
    if (start.starts_with(mark)) return extension;
  }
  constexpr std::size_t kTgaHeaderBytes = 18;
  if (start.size() < kTgaHeaderBytes) return {};
  if (start.starts_with("RIFF") && start.substr(8).starts_with("WEBP")) return ".webp";
  // These two have too little of a mark to go by alone.
  std::string own = extension_of(name);
  const bool is_tga = (start[1] & ~1) == 0 && start[2] != 0 && (start[2] & ~11) == 0;
  if ((own == ".bmp" && start.starts_with("BM")) || (own == ".tga" && is_tga)) return own;
  return {};
}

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

/// Paths are usually those of the artist's machine, so the bare name is sought near the file too.
std::vector<fs::path> places_of(const Document& document, const Object& texture) {
  const fs::path folder = document.path().parent_path();
  std::vector<fs::path> places;
  for (const fs::path& path : stated_paths(texture)) {
    places.push_back(folder / path);
    for (const fs::path& near : {folder, fs::path(document.path()).replace_extension(".fbm"),
                                 folder / "textures", folder / "Textures"})
      places.push_back(near / path.filename());
  }
  return places;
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

/// Of several Videos of one file, only one holds it.
std::string embedded_picture(Document& document, const Object& texture) {
  const std::vector<const Object*> videos = texture.sources_of("Video");
  if (videos.empty()) return {};
  if (std::string own = content_of(document, *videos[0]); !own.empty()) return own;
  document.claim(static_cast<double>(document.objects().size()));
  for (const Object& other : document.objects()) {
    if (other.type != "Video" || stated_paths(other) != stated_paths(*videos[0])) continue;
    if (std::string own = content_of(document, other); !own.empty()) return own;
  }
  return {};
}

std::string picture_beside(const Document& document, const Object& texture) {
  constexpr std::uintmax_t kMostPictureBytes = std::uintmax_t{1} << 30;
  for (const fs::path& path : places_of(document, texture)) {
    std::error_code error;
    if (!is_regular_file(path, error) || file_size(path, error) > kMostPictureBytes) continue;
    std::string start(32, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (!picture_extension(start, path).empty()) return read_file(path);
  }
  return {};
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

std::optional<Texture> read_texture(Document& document, const Object& texture,
                                    const Object& geometry) {
  const Object& own = texture_with_file(texture);
  const fs::path name = picture_name(texture);
  if (texture.sources_of("Texture").size() > 1)
    document.leave_out("texture layers but the first", texture.name);
  Texture map{.bytes = embedded_picture(document, own)};
  if (map.bytes.empty()) map.bytes = picture_beside(document, own);
  const std::string extension = picture_extension(map.bytes, name);
  if (extension.empty()) {
    document.leave_out("missing textures", name);
    return std::nullopt;
  }
  document.claim(static_cast<double>(map.bytes.size()) / sizeof(double));
  constexpr std::size_t kLongestStem = 100;
  std::string stem = printable(name.stem().string());
  std::ranges::replace_if(
      stem, [](char c) { return std::string_view("\\\"*:<>?|@#").find(c) != std::string::npos; },
      '_');
  stem.erase(0, stem.find_first_not_of('.'));
  map.name = (stem.empty() || stem.size() > kLongestStem ? "texture" : stem) + extension;

  const std::vector<const Record*> sets = layers_of(geometry, "LayerElementUV", "UV");
  const auto set = std::ranges::find(sets, own.property("UVSet").text(Object::kFirstValue),
                                     [](const Record* layer) { return (*layer)["Name"].text(); });
  if (set != sets.end()) map.uv_set = static_cast<int>(set - sets.begin());
  map.repeats = own.number("WrapModeU") == 0 || own.number("WrapModeV") == 0;
  const Vec3 scale = own.vector("Scaling", 1);
  const Vec3 degrees = own.vector("Rotation");
  const Vec3 offset = own.vector("Translation");
  if (!(scale + degrees + offset).allFinite())
    document.refuse("a texture's placement is not finite");
  map.uv_scale = scale.head<2>();
  map.uv_radians = degrees.z() * std::numbers::pi / 180;
  map.uv_offset = offset.head<2>();
  return map;
}

std::vector<fs::path> texture_paths(const fs::path& path) {
  const Document document(path);
  std::vector<fs::path> paths;
  for (const Object& object : document.objects()) {
    if (object.type == "Texture")
      std::ranges::move(places_of(document, object), std::back_inserter(paths));
  }
  return paths;
}

}  // namespace sinew::formats::fbx
