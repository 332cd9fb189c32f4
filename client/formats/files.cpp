#include "client/formats/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <memory>
#include <random>

#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostBytes = std::uintmax_t{16} << 30;

void write_whole(const fs::path& path, std::string_view bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wbx"),
                                                             std::fclose);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string read_file(const fs::path& path) {
  const auto fail = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: {}", printable(path.string()), cause));
  };
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) fail(fmt::format("cannot be read ({}). Check the path.", error.message()));
  if (size == 0) fail("the file is empty. Export it again.");
  if (size > kMostBytes)
    fail(fmt::format("it has {} bytes, and the limit is {}. Split it.", size, kMostBytes));
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    fail("cannot be read. Check its permissions.");
  }
  return bytes;
}

void write_files(const std::vector<OutputFile>& files) {
  std::vector<fs::path> drafts;
  const fs::path* current = nullptr;
  try {
    for (const OutputFile& file : files) {
      current = &file.path;
      if (fs::is_directory(file.path))
        throw std::system_error(std::make_error_code(std::errc::is_a_directory));
      if (file.path.has_parent_path()) fs::create_directories(file.path.parent_path());
      std::random_device random;
      drafts.push_back(file.path.parent_path() /
                       fmt::format(".sinew-{:08x}{:08x}.tmp", random(), random()));
      write_whole(drafts.back(), file.bytes);
    }
    for (std::size_t k = 0; k < files.size(); ++k) {
      current = &files[k].path;
      fs::rename(drafts[k], files[k].path);
    }
  } catch (const std::system_error& error) {
    std::error_code ignored;
    for (const fs::path& draft : drafts) fs::remove(draft, ignored);
    throw WriteError(fmt::format("{}: cannot be written ({}). Check the folder and its free space.",
                                 printable(current->string()), error.code().message()));
  }
}

}  // namespace sinew::formats
