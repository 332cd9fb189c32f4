#include "client/formats/gltf/images.h"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "client/formats/formats.h"

namespace sinew::formats::gltf {
namespace {

/// So that a document cannot have any other file copied into an output.
bool is_image_file(const std::filesystem::path& path) {
  constexpr std::uintmax_t kMostImageBytes = std::uintmax_t{1} << 30;
  std::error_code error;
  if (!is_regular_file(path, error) || file_size(path, error) > kMostImageBytes) return false;
  std::string start(16, '\0');
  if (!std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start))) return false;
  // glTF allows neither of these, but converters name them. TGA has only a type code to know it by.
  const bool is_tga = extension_of(path) == ".tga" && (start[1] & ~1) == 0 && start[2] != 0 &&
                      (start[2] & ~11) == 0;
  return image_type(start) || is_tga || (extension_of(path) == ".bmp" && start.starts_with("BM"));
}

}  // namespace

std::optional<ImageType> image_type(std::string_view bytes) {
  const auto has = [&](std::size_t offset, std::string_view mark) {
    return bytes.size() > offset && bytes.substr(offset).starts_with(mark);
  };
  if (has(0, "\x89PNG\r\n")) return ImageType{"image/png", ".png"};
  if (has(0, "\xFF\xD8\xFF")) return ImageType{"image/jpeg", ".jpg"};
  if (has(0, "RIFF") && has(8, "WEBP")) return ImageType{"image/webp", ".webp"};
  if (has(0, "\xABKTX 20")) return ImageType{"image/ktx2", ".ktx2"};
  if (has(4, "ftypavif")) return ImageType{"image/avif", ".avif"};
  if (has(0, "DDS |")) return ImageType{"image/vnd-ms.dds", ".dds"};
  return std::nullopt;
}

std::optional<std::string> image_bytes(const Document& document, int image) {
  const Json& source = document.item("images", image);
  if (const int view = index_in(source, "bufferView"); view >= 0)
    return std::string(document.bytes_of(document.item("bufferViews", view)));
  const std::string_view uri = text_in(source, "uri");
  if (uri.starts_with("data:")) return data_in_uri(uri);
  const std::filesystem::path path = document.path().parent_path() / path_in_uri(uri);
  if (!is_image_file(path)) return std::nullopt;
  return read_file(path);
}

std::string image_stem(const Document& document, int image) {
  constexpr std::size_t kLongest = 100;
  const Json& source = document.item("images", image);
  const std::string_view uri = text_in(source, "uri");
  const bool is_file = !uri.empty() && !uri.starts_with("data:");
  const std::filesystem::path path = path_in_uri(is_file ? uri : text_in(source, "name"));
  const std::string extension = extension_of(path);
  const bool has_type =
      is_file || extension == ".png" || extension == ".jpg" || extension == ".jpeg";
  std::string stem = has_type ? path.stem() : path.filename();
  std::ranges::replace_if(
      stem, [](unsigned char c) { return c < ' ' || std::strchr("\"*:<>?|@#", c) != nullptr; },
      '_');
  stem.erase(0, stem.find_first_not_of('.'));
  return stem.empty() || stem.size() > kLongest ? fmt::format("image_{}", image) : stem;
}

}  // namespace sinew::formats::gltf
