#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "client/formats/files.h"
#include "client/usd/openusd.h"

namespace sinew::usd {

/// A file in the making, and the files that it names. Those of a .usdz go inside it. Any other
/// names them where they are, unless they are in a package, or exist only in memory.
class Bundle {
 public:
  /// It is made at `output`, and must work once it is moved to `path`.
  Bundle(const std::string& path, std::string output);

  /// A copy to edit, which finds its assets as `anchor` would. By default that is `source`.
  [[nodiscard]] SdfLayerRefPtr take(const SdfLayerHandle& source, SdfLayerHandle anchor = {});
  /// The asset path for a file that exists.
  [[nodiscard]] std::string refer_to(const std::string& file);
  /// The asset path for an image that does not.
  [[nodiscard]] std::string add_image(const std::string& name, const std::string& bytes);
  /// From its folder to a file, or to a member of a package.
  [[nodiscard]] std::string path_to(const std::string& file) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// For a file that can have no companions.
  void leave_packages_closed() { opens_packages_ = false; }

  /// Returns the files that must be written beside it.
  std::vector<formats::OutputFile> save(const SdfLayerHandle& layer);

 private:
  void relocate(const SdfLayerHandle& layer, const std::filesystem::path& own_folder);
  [[nodiscard]] std::optional<std::string> bring(const std::string& asset);
  [[nodiscard]] std::optional<std::string> bring_layer(const std::string& asset);
  [[nodiscard]] std::optional<std::string> bring_tiles(const std::string& asset);
  [[nodiscard]] std::string name_for(const std::string& asset, const char* sort, std::size_t hash);
  void bring_unnamed_members(const std::string& package);
  void write_package(const SdfLayerHandle& layer) const;

  std::filesystem::path path_;
  std::filesystem::path folder_;
  std::string output_;
  bool is_package_;
  bool opens_packages_ = true;
  std::set<std::string> anchored_;              // Absolute paths that were, or are to be, relative.
  std::map<std::string, std::string> brought_;  // The member's name for each asset.
  std::map<std::string, std::string> members_;  // The bytes for each name.
  std::set<std::string> names_;
  std::set<std::string> packages_;  // Those that have been taken.
};

}  // namespace sinew::usd
