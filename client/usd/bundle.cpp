#include "client/usd/bundle.h"

#include <utime.h>

#include <ctime>
#include <fstream>

#include "client/formats/image_files.h"
#include "client/usd/images.h"
#include "client/usd/messages.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPackageRoot = "stage.usdc";
constexpr const char* kTileMark = "<UDIM>";

void require_stored(bool is_stored) {
  if (!is_stored) throw std::runtime_error("a temporary file failed: make room in TMPDIR");
}

/// With a dot first, as USD would otherwise look for it on the search path too.
std::string dotted(const fs::path& relative) {
  return relative.string().starts_with("../") ? relative.string() : "./" + relative.string();
}

void change_asset_paths(const SdfLayerHandle& layer, const UsdUtilsModifyAssetPathFn& change) {
  // A sublayer that is renamed loses its offset.
  const SdfLayerOffsetVector offsets = layer->GetSubLayerOffsets();
  UsdUtilsModifyAssetPaths(
      layer, [&](const std::string& path) { return path.empty() ? path : change(path); },
      /*keepEmptyPathsInArrays=*/true);
  for (std::size_t k = 0; k < std::min(offsets.size(), layer->GetNumSubLayerPaths()); ++k)
    layer->SetSubLayerOffset(offsets[k], static_cast<int>(k));
}

/// The hash keeps it from taking the place of another file, as with any companion.
std::string hashed_name(const char* folder, const fs::path& name, std::size_t hash) {
  std::string plain = fmt::format("{}-{:012x}{}", formats::without_hash(name.stem()), hash >> 16,
                                  name.extension().string());
  const auto is_awkward = [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '.' && c != '-';
  };
  const std::size_t mark = plain.find(kTileMark);
  std::ranges::replace_if(plain, is_awkward, '_');
  if (mark != std::string::npos) plain.replace(mark, std::strlen(kTileMark), kTileMark);
  return fmt::format("{}/{}", folder, plain);
}

std::size_t hash_of(const std::string& bytes) { return std::hash<std::string>{}(bytes); }

}  // namespace

Bundle::Bundle(const std::string& path, std::string output)
    : path_(path),
      folder_(fs::weakly_canonical(fs::absolute(path).parent_path())),
      output_(std::move(output)),
      is_package_(output_.ends_with(".usdz")),
      names_{kPackageRoot} {}

SdfLayerRefPtr Bundle::take(const SdfLayerHandle& source, SdfLayerHandle anchor) {
  if (!anchor) anchor = source;
  SdfLayerRefPtr copy = SdfLayer::CreateAnonymous();
  copy->TransferContent(source);
  if (source->GetFileFormat()->IsPackage()) packages_.insert(source->GetRealPath());
  change_asset_paths(copy, [&](const std::string& path) {
    if (path.starts_with('/')) return path;
    if (path.starts_with('`')) {
      warn(fmt::format("the asset path {} is an expression, so it is left as it is.", path));
      return path;
    }
    // A pattern is the name of no file, so it would be taken for one on the search path.
    const bool is_pattern =
        path.find_first_of("<#") != std::string::npos && path.find(':') == std::string::npos;
    const std::string whole =
        SdfComputeAssetPathRelativeToLayer(anchor, is_pattern ? "./" + path : path);
    return whole.starts_with('/') ? *anchored_.insert(whole).first : path;
  });
  return copy;
}

std::string Bundle::refer_to(const std::string& file) {
  const fs::path whole = fs::absolute(file);
  return *anchored_.insert(fs::weakly_canonical(whole.parent_path()) / whole.filename()).first;
}

std::string Bundle::add_image(const std::string& name, const std::string& bytes) {
  const std::string member =
      hashed_name("textures", TfStringReplace(name, kTileMark, "_"), hash_of(bytes));
  members_.try_emplace(member, bytes);
  return dotted(member);
}

// Files that are links stay links.
std::string Bundle::path_to(const std::string& file) const {
  const auto [outer, inner] = ArSplitPackageRelativePathOuter(file);
  const fs::path whole = fs::absolute(outer);
  std::error_code error;
  const fs::path folder = fs::weakly_canonical(whole.parent_path(), error);
  if (error) return file;
  return ArJoinPackageRelativePath(dotted((folder / whole.filename()).lexically_relative(folder_)),
                                   inner);
}

std::string Bundle::name_for(const std::string& asset, const char* sort, std::size_t hash) {
  const fs::path own =
      ArIsPackageRelativePath(asset) ? ArSplitPackageRelativePathInner(asset).second : asset;
  if (is_package_ && own.is_relative() && !own.string().starts_with("..") &&
      names_.insert(own).second)
    return brought_[asset] = own;
  while (!names_.insert(hashed_name(sort, own.filename(), hash)).second) hash += 1U << 16;
  return brought_[asset] = hashed_name(sort, own.filename(), hash);
}

std::optional<std::string> Bundle::bring_layer(const std::string& asset) {
  const std::optional<std::string> bytes = read_resolved(asset);
  const TfErrorMark mark;
  const SdfLayerRefPtr layer = bytes ? SdfLayer::FindOrOpen(asset) : SdfLayerRefPtr();
  mark.Clear();
  if (!bytes || !layer) return std::nullopt;
  // What becomes of a package's layer depends on the other members too.
  const std::string outer = ArSplitPackageRelativePathOuter(asset).first;
  const std::size_t around = outer == asset ? 0 : hash_of(read_resolved(outer).value_or(""));
  std::string name = name_for(asset, "layers", hash_of(*bytes) ^ around);
  if (layer->GetFileFormat()->IsPackage()) {
    members_[name] = *bytes;
    return name;
  }
  const SdfLayerRefPtr copy = take(layer);
  relocate(copy, fs::path(name).parent_path());
  const std::string draft = output_ + ".member" + fs::path(name).extension().string();
  require_stored(copy->Export(draft));
  const std::optional<std::string> moved = read_resolved(draft);
  require_stored(moved.has_value());
  members_[name] = moved.value_or("");
  return name;
}

std::optional<std::string> Bundle::bring_tiles(const std::string& asset) {
  std::map<std::string, std::string> tiles;
  std::size_t hash = 0;
  for (int tile = 1001; tile < 2000; ++tile) {
    const std::string number = std::to_string(tile);
    if (auto bytes = read_image(TfStringReplace(asset, kTileMark, number))) {
      hash = hash * 31 + hash_of(*bytes) + tile;
      tiles[number] = std::move(*bytes);
      anchored_.insert(TfStringReplace(asset, kTileMark, number));
    }
  }
  if (tiles.empty()) return std::nullopt;
  std::string name = name_for(asset, "textures", hash);
  for (auto& [number, bytes] : tiles)
    members_[TfStringReplace(name, kTileMark, number)] = std::move(bytes);
  return name;
}

std::optional<std::string> Bundle::bring(const std::string& asset) {
  if (const auto known = brought_.find(asset); known != brought_.end()) return known->second;
  if (TfStringContains(asset, kTileMark)) return bring_tiles(asset);
  if (SdfFileFormat::FindByExtension(asset)) return bring_layer(asset);
  // A package holds only what was meant to go with it.
  std::optional<std::string> bytes =
      is_package_ && ArIsPackageRelativePath(asset) ? read_resolved(asset) : read_image(asset);
  if (!bytes) return std::nullopt;
  std::string name = name_for(asset, "textures", hash_of(*bytes));
  members_[name] = std::move(*bytes);
  return name;
}

void Bundle::relocate(const SdfLayerHandle& layer, const fs::path& own_folder) {
  change_asset_paths(layer, [&](const std::string& asset) -> std::string {
    if (!anchored_.contains(asset) && !(is_package_ && asset.starts_with('/'))) return asset;
    if (is_package_ || (opens_packages_ && ArIsPackageRelativePath(asset))) {
      if (const auto name = bring(asset))
        return dotted(("/" / fs::path(*name)).lexically_relative("/" / own_folder));
    }
    if (!is_package_)
      return dotted(("." / fs::path(path_to(asset)))
                        .lexically_normal()
                        .lexically_relative(own_folder.empty() ? "." : own_folder));
    if (TfStringContains(TfGetBaseName(asset), "#") && SdfFileFormat::FindByExtension(asset))
      throw InputError(
          "a package cannot hold value clips that are named by a template. Write it as .usdc.");
    warn(fmt::format("{} is missing, or is neither USD nor an image, so it is not in the package.",
                     asset));
    return path_to(asset);
  });
}

// Such as a thumbnail or a licence. The first member is the root layer.
void Bundle::bring_unnamed_members(const std::string& package) {
  const SdfZipFile zip = SdfZipFile::Open(package);
  for (auto member = zip.begin(); member != zip.end(); ++member) {
    const std::string asset = ArJoinPackageRelativePath(package, *member);
    if (member == zip.begin() || member->ends_with('/') || anchored_.contains(asset)) continue;
    std::optional<std::string> bytes = is_package_ ? read_resolved(asset) : std::nullopt;
    if (bytes) {
      members_[name_for(asset, "other", hash_of(*bytes))] = *bytes;
    } else {
      warn(fmt::format("it drops the input's {}, which no layer names.", *member));
    }
  }
}

void Bundle::write_package(const SdfLayerHandle& layer) const {
  SdfZipFileWriter package = SdfZipFileWriter::CreateNew(output_);
  const std::string draft = output_ + ".usdc";
  const auto add_draft = [&](const std::string& name) {
    // A package records its members' local times, which would make every one differ.
    std::tm date{.tm_mday = 1, .tm_year = 100, .tm_isdst = -1};
    const std::time_t fixed = std::mktime(&date);
    const utimbuf times{fixed, fixed};
    utime(draft.c_str(), &times);
    require_stored(!package.AddFile(draft, name).empty());
  };
  std::uintmax_t size = 0;
  require_stored(layer->Export(draft));
  size += fs::file_size(draft);
  for (const auto& [name, bytes] : members_) size += bytes.size() + 1024;
  if (size >= std::uintmax_t{1} << 32)
    throw InputError("a package holds at most 4 GiB. Write it as .usdc.");
  add_draft(kPackageRoot);
  for (const auto& [name, bytes] : members_) {
    require_stored((std::ofstream(draft, std::ios::binary) << bytes << std::flush).good());
    add_draft(name);
  }
  require_stored(package.Save());
}

std::vector<formats::OutputFile> Bundle::save(const SdfLayerHandle& layer) {
  SdfLayerRefPtr moved = layer;
  if (!anchored_.empty() || is_package_) {
    // A stage that has the layer open would go looking for its assets under their new names.
    moved = SdfLayer::CreateAnonymous();
    moved->TransferContent(layer);
    relocate(moved, {});
  }
  for (const std::string& package : packages_) {
    if (opens_packages_) bring_unnamed_members(package);
  }
  if (is_package_) {
    write_package(moved);
    return {};
  }
  require_stored(moved->Export(output_));
  std::vector<formats::OutputFile> companions;
  companions.reserve(members_.size());
  for (auto& [name, bytes] : members_)
    companions.push_back({path_.parent_path() / name, std::move(bytes)});
  return companions;
}

}  // namespace sinew::usd
