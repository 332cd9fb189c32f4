#include "client/formats/gltf/images.h"

#include <array>

#include "client/formats/formats.h"
#include "client/formats/side_files.h"

namespace sinew::formats::gltf {

std::optional<ImageType> image_type(std::string_view bytes) {
  constexpr std::array<ImageType, 6> kTypes = {{{"image/png", ".png"},
                                                {"image/jpeg", ".jpg"},
                                                {"image/webp", ".webp"},
                                                {"image/ktx2", ".ktx2"},
                                                {"image/avif", ".avif"},
                                                {"image/vnd-ms.dds", ".dds"}}};
  const std::string_view extension = image_extension(bytes, {});
  for (const ImageType& type : kTypes) {
    if (extension == type.extension) return type;
  }
  return std::nullopt;
}

std::optional<std::string> image_bytes(const Document& document, int image) {
  const Json& source = document.item("images", image);
  if (const int view = index_in(source, "bufferView"); view >= 0)
    return std::string(document.bytes_of(document.item("bufferViews", view)));
  const std::string_view uri = text_in(source, "uri");
  if (uri.starts_with("data:")) return data_in_uri(uri);
  constexpr std::uintmax_t kMostImageBytes = std::uintmax_t{1} << 30;
  return read_image_file(document.path().parent_path() / path_in_uri(uri), kMostImageBytes);
}

std::string image_stem(const Document& document, int image) {
  const Json& source = document.item("images", image);
  const std::string_view uri = text_in(source, "uri");
  const bool is_file = !uri.empty() && !uri.starts_with("data:");
  const std::filesystem::path path = path_in_uri(is_file ? uri : text_in(source, "name"));
  const std::string extension = extension_of(path);
  const bool has_type =
      is_file || extension == ".png" || extension == ".jpg" || extension == ".jpeg";
  return portable_stem(has_type ? path.stem() : path.filename(), fmt::format("image_{}", image));
}

}  // namespace sinew::formats::gltf
