#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "client/formats/files.h"

// Files that must not outlive the process. Each is locked while it is in use, which tells it from
// what a killed process left.
namespace sinew::formats {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Where a write to `path` lands: at the end of its symbolic links, whether or not a file is there.
[[nodiscard]] std::filesystem::path link_target(std::filesystem::path path);

/// A file under a hidden name beside its place, with the mode and the group of the file that it
/// will replace. Its functions throw std::system_error.
class Draft {
 public:
  /// Keeps a reference to `file`, and creates its folder.
  explicit Draft(const OutputFile& file);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// The lock lasts as long as the result.
  OpenFile write();
  void publish();

 private:
  friend class StreamedFile;

  OpenFile create();
  std::error_code rename();

  const OutputFile& file_;
  std::filesystem::path place_;
  std::filesystem::path path_;
};

/// A draft that grows as its contents are made, so that they need not be in memory. Unless
/// `write_files` publishes it, it is removed with the object. Its functions throw WriteError.
class StreamedFile {
 public:
  explicit StreamedFile(const std::filesystem::path& path);

  void append(std::string_view bytes);
  /// Writes over its first bytes. It can then be read at `draft_path`.
  void finish_with_header(std::string_view header);
  [[nodiscard]] const std::filesystem::path& draft_path() const { return draft_->path_; }

  void sync();
  void publish();

 private:
  void require(bool has_worked) const;

  OutputFile empty_;
  std::unique_ptr<Draft> draft_;
  OpenFile stream_{nullptr, std::fclose};
};

/// A private folder in TMPDIR, which is removed with the object.
class ScratchFolder {
 public:
  /// Throws WriteError if it cannot be made.
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
  OpenFile lock_{nullptr, std::fclose};
};

/// Removes the drafts and scratch folders that killed processes left in a folder, and does no harm
/// to live ones. It looks once in a process's life, and making either calls it.
void remove_dead_drafts(const std::filesystem::path& folder);

/// For a process about to end: removes its drafts and scratch folders, and blocks its writers for
/// good.
void abandon_writes();

}  // namespace sinew::formats
