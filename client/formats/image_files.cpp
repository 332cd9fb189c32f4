#include "client/formats/image_files.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "client/formats/text.h"

namespace sinew::formats {
namespace {

/// TGA has no signature, so its extension and its header must do.
bool starts_as_targa(std::string_view bytes, const std::filesystem::path& path) {
  const auto is_among = [&](std::size_t at, std::initializer_list<char> allowed) {
    return std::ranges::count(allowed, bytes[at]) > 0;
  };
  return lower_case(path.extension()) == ".tga" && bytes.size() > 18 && is_among(1, {0, 1}) &&
         is_among(2, {1, 2, 3, 9, 10, 11}) && is_among(16, {8, 15, 16, 24, 32});
}

/// Empty if it is no image.
std::string_view extension_by_signature(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 16> kSignatures = {{
      {"\x89PNG\r\n\x1a\n", ".png"},
      {"\xff\xd8\xff", ".jpg"},
      {"II*\0"sv, ".tif"},
      {"MM\0*"sv, ".tif"},
      {"II+\0"sv, ".tif"},
      {"MM\0+"sv, ".tif"},
      {"Ptex\1\0"sv, ".ptx"},
      {"v/1\x01", ".exr"},
      {"DDS |\0"sv, ".dds"},
      {"GIF87a", ".gif"},
      {"GIF89a", ".gif"},
      {"8BPS\0"sv, ".psd"},
      {"\xabKTX 11", ".ktx"},
      {"\xabKTX 20", ".ktx2"},
      {"#?RADIANCE", ".hdr"},
      {"#?RGBE", ".hdr"},
  }};
  for (const auto& [signature, extension] : kSignatures) {
    if (bytes.starts_with(signature)) return extension;
  }
  if (bytes.size() < 18) return {};
  if (bytes.starts_with("BM") && bytes.substr(15, 3) == "\0\0\0"sv) return ".bmp";
  if (bytes.substr(4, 8) == "ftypavif") return ".avif";
  return bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP" ? ".webp" : "";
}

}  // namespace

std::string_view image_extension(std::string_view start, const std::filesystem::path& name) {
  const std::string_view known = extension_by_signature(start);
  return known.empty() && starts_as_targa(start, name) ? ".tga" : known;
}

std::string portable_stem(std::string stem, const std::string& otherwise) {
  constexpr std::size_t kLongest = 100;
  std::ranges::replace_if(
      stem, [](unsigned char c) { return c < ' ' || std::strchr("\\\"*:<>?|@#", c) != nullptr; },
      '_');
  stem.erase(0, stem.find_first_not_of('.'));
  return stem.empty() || stem.size() > kLongest ? otherwise : stem;
}

std::string without_hash(const std::string& stem) {
  constexpr std::size_t kHashLetters = 12;
  const std::size_t dash = stem.find_last_not_of("0123456789abcdef");
  const bool has_hash =
      dash != std::string::npos && stem[dash] == '-' && stem.size() - dash - 1 == kHashLetters;
  return has_hash ? stem.substr(0, dash) : stem;
}

}  // namespace sinew::formats
