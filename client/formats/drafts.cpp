#include "client/formats/drafts.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <random>
#include <set>

namespace sinew::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftPrefix = ".sinew-";

struct DraftRegistry {
  std::mutex mutex;
  std::set<fs::path> drafts;
  std::set<fs::path> swept_folders;
};

/// Never destroyed, since a signal may come during the exit.
DraftRegistry& draft_registry() {
  static auto* const registry = new DraftRegistry;
  return *registry;
}

std::string new_draft_name() {
  std::random_device random;
  return fmt::format("{}{:08x}{:08x}.tmp", kDraftPrefix, random(), random());
}

bool is_draft_name(const std::string& name) {
  return name.starts_with(kDraftPrefix) && name.ends_with(".tmp") &&
         name.size() == kDraftPrefix.size() + 20;
}

/// A program that is still at work in a folder may add a file while it is emptied.
void remove_draft(const fs::path& path) {
  std::error_code error;
  for (int attempt = 0; attempt < 5 && (attempt == 0 || error); ++attempt)
    fs::remove_all(path, error);
}

void forget_draft(const fs::path& path) {
  const std::scoped_lock lock(draft_registry().mutex);
  if (draft_registry().drafts.erase(path) > 0) remove_draft(path);
}

std::system_error last_error() { return {errno, std::generic_category()}; }

}  // namespace

fs::path link_target(fs::path path) {
  constexpr int kMostLinks = 40;  // As in Linux. Past that, opening it fails.
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

Draft::Draft(const OutputFile& file)
    : file_(file), place_(link_target(file.path)), path_(place_.parent_path() / new_draft_name()) {
  if (place_.has_parent_path()) fs::create_directories(place_.parent_path());
  remove_dead_drafts(place_.parent_path());
}

Draft::~Draft() { forget_draft(path_); }

OpenFile Draft::write() {
  OpenFile stream = create();
  flock(fileno(stream.get()), LOCK_EX);
  if (std::fwrite(file_.bytes.data(), 1, file_.bytes.size(), stream.get()) != file_.bytes.size() ||
      std::fflush(stream.get()) != 0 || fsync(fileno(stream.get())) != 0)
    throw last_error();
  return stream;
}

// While it waited, unlocked, another process may have taken it for dead.
void Draft::publish() {
  std::error_code error = rename();
  for (int attempt = 0; error == std::errc::no_such_file_or_directory && attempt < 5; ++attempt) {
    const OpenFile locked = write();
    error = rename();
  }
  if (error) throw std::system_error(error);
}

OpenFile Draft::create() {
  struct stat old {};
  const bool replaces = stat(place_.c_str(), &old) == 0;
  // A rename would pass over the protection of a file that nobody may write.
  if (replaces && (old.st_mode & 0222) == 0 && access(place_.c_str(), W_OK) != 0)
    throw last_error();
  const std::scoped_lock lock(draft_registry().mutex);
  const int file =
      open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (file < 0) throw last_error();
  draft_registry().drafts.insert(path_);
  if (replaces) {
    // Only root may give a file away, and some file systems have no modes.
    std::ignore = fchown(file, geteuid() == 0 ? old.st_uid : geteuid(), old.st_gid);
    fchmod(file, old.st_mode & 0777);
  }
  return {fdopen(file, "wb"), std::fclose};
}

std::error_code Draft::rename() {
  const std::scoped_lock lock(draft_registry().mutex);
  std::error_code error;
  fs::rename(path_, place_, error);
  if (!error) draft_registry().drafts.erase(path_);
  return error;
}

StreamedFile::StreamedFile(const fs::path& path) : empty_{path} {
  try {
    draft_ = std::make_unique<Draft>(empty_);
    // Until it is locked, another process may take it for dead.
    for (int attempt = 0; attempt < 5 && !fs::exists(draft_path()); ++attempt)
      stream_ = draft_->write();
  } catch (const std::system_error& error) {
    throw write_error(path, error.code());
  }
}

void StreamedFile::require(bool has_worked) const {
  if (!has_worked) throw write_error(empty_.path, last_error().code());
}

void StreamedFile::append(std::string_view bytes) {
  if (bytes.empty()) return;
  require(std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
}

void StreamedFile::finish_with_header(std::string_view header) {
  require(std::fseek(stream_.get(), 0, SEEK_SET) == 0);
  append(header);
  require(std::fflush(stream_.get()) == 0);
}

void StreamedFile::sync() {
  require(std::fflush(stream_.get()) == 0 && fsync(fileno(stream_.get())) == 0);
}

void StreamedFile::publish() {
  if (const std::error_code error = draft_->rename()) throw write_error(empty_.path, error);
}

ScratchFolder::ScratchFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (!error) remove_dead_drafts(parent);
  const std::scoped_lock lock(draft_registry().mutex);
  // Until it is locked, another process may take it for dead.
  for (int attempt = 0; !error && attempt < 5; ++attempt) {
    path_ = parent / new_draft_name();
    if (mkdir(path_.c_str(), 0700) != 0) break;
    lock_.reset(std::fopen(path_.c_str(), "re"));
    if (lock_) flock(fileno(lock_.get()), LOCK_EX);
    if (!fs::exists(path_, error)) continue;
    draft_registry().drafts.insert(path_);
    return;
  }
  throw WriteError("A temporary folder cannot be made. Set TMPDIR to one that can be written.");
}

ScratchFolder::~ScratchFolder() { forget_draft(path_); }

void remove_dead_drafts(const fs::path& folder) {
  if (const std::scoped_lock lock(draft_registry().mutex);
      !draft_registry().swept_folders.insert(folder).second)
    return;
  std::error_code error;
  for (fs::directory_iterator entry(folder / ".", error), end; !error && entry != end;
       entry.increment(error)) {
    if (!is_draft_name(entry->path().filename())) continue;
    // TMPDIR is open to all, so a folder there may be another user's lure.
    struct stat own {};
    if (lstat(entry->path().c_str(), &own) != 0 ||
        !(S_ISREG(own.st_mode) || (S_ISDIR(own.st_mode) && own.st_uid == geteuid())))
      continue;
    const OpenFile draft(std::fopen(entry->path().c_str(), S_ISDIR(own.st_mode) ? "re" : "r+e"),
                         std::fclose);
    if (draft && flock(fileno(draft.get()), LOCK_EX | LOCK_NB) == 0) remove_draft(entry->path());
  }
}

void abandon_writes() {
  draft_registry().mutex.lock();
  for (const fs::path& draft : draft_registry().drafts) remove_draft(draft);
}

}  // namespace sinew::formats
