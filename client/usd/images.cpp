#include "client/usd/images.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "client/formats/text.h"
#include "client/usd/openusd.h"

namespace sinew::usd {
namespace {

constexpr std::size_t kMostAssetBytes = std::size_t{4} << 30;
constexpr std::size_t kImageHeaderBytes = 18;

std::optional<std::string> read_start(const std::string& path, std::size_t most) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(ArSplitPackageRelativePathOuter(path).first, error))
    return std::nullopt;
  const std::shared_ptr<ArAsset> asset = ArGetResolver().OpenAsset(ArResolvedPath(path));
  if (!asset || asset->GetSize() > kMostAssetBytes) return std::nullopt;
  std::string bytes(std::min(asset->GetSize(), most), '\0');
  if (asset->Read(bytes.data(), bytes.size(), 0) != bytes.size()) return std::nullopt;
  return bytes;
}

bool starts_an_image(std::string_view start, const std::string& extension) {
  using namespace std::string_view_literals;
  // PNG, JPEG, OpenEXR, TIFF of both byte orders and sizes, Radiance, GIF, DDS, KTX and Ptex.
  constexpr std::array kSignatures = {
      "\x89PNG"sv,    "\xFF\xD8\xFF"sv, "v/1\x01"sv, "II*\0"sv, "MM\0*"sv,   "II+\0"sv, "MM\0+"sv,
      "#?RADIANCE"sv, "#?RGBE"sv,       "GIF8"sv,    "DDS |"sv, "\xABKTX"sv, "Ptex"sv};
  if (start.size() < kImageHeaderBytes) return false;
  if (std::ranges::any_of(kSignatures, [&](auto own) { return start.starts_with(own); }))
    return true;
  if (start.substr(8, 4) == "WEBP" || start.substr(4, 7) == "ftypavi") return true;
  if (extension == "bmp") return start.starts_with("BM");
  // Targa has no signature, but few values are legal for its palette, its type and its depth.
  return extension == "tga" && (start[1] == 0 || start[1] == 1) &&
         "\1\2\3\11\12\13"sv.find(start[2]) != std::string_view::npos &&
         "\10\17\20\30\40"sv.find(start[16]) != std::string_view::npos;
}

}  // namespace

std::optional<std::string> read_resolved(const std::string& path) {
  return read_start(path, kMostAssetBytes);
}

std::optional<std::string> read_image(const std::string& path) {
  const std::optional<std::string> start = read_start(path, kImageHeaderBytes);
  const std::string extension = formats::lower_case(ArGetResolver().GetExtension(path));
  return start && starts_an_image(*start, extension) ? read_resolved(path) : std::nullopt;
}

}  // namespace sinew::usd
