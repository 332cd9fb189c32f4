#include "client/usd/images.h"

#include <algorithm>
#include <filesystem>

#include "client/formats/image_files.h"
#include "client/usd/openusd.h"

namespace sinew::usd {
namespace {

constexpr std::size_t kMostAssetBytes = std::size_t{4} << 30;
constexpr std::size_t kImageHeaderBytes = 32;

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

}  // namespace

std::optional<std::string> read_resolved(const std::string& path) {
  return read_start(path, kMostAssetBytes);
}

std::optional<std::string> read_image(const std::string& path) {
  const std::optional<std::string> start = read_start(path, kImageHeaderBytes);
  if (!start ||
      formats::image_extension(*start, "image." + ArGetResolver().GetExtension(path)).empty())
    return std::nullopt;
  return read_resolved(path);
}

}  // namespace sinew::usd
