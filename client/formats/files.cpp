#include "client/formats/files.h"

#include <fmt/format.h>

#include <deque>
#include <fstream>
#include <functional>
#include <optional>
#include <set>

#include "client/formats/drafts.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostBytes = std::uintmax_t{16} << 30;
constexpr std::size_t kPieceBytes = 1 << 18;

/// Such as /dev/null or a pipe, which a rename would put a plain file in place of.
void write_to_device(const OutputFile& file) {
  if (!(std::ofstream(file.path, std::ios::binary) << file.bytes << std::flush))
    throw std::system_error(errno, std::generic_category());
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

bool read_in_pieces(const fs::path& path, const TakePiece& take) {
  if (std::error_code error; !fs::is_regular_file(path, error)) return false;
  std::ifstream file(path, std::ios::binary);
  std::string piece(kPieceBytes, '\0');
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
    take({piece.data(), static_cast<std::size_t>(file.gcount())});
  return file.eof() && !file.bad();
}

void OutputFile::for_each_piece(const TakePiece& take) const {
  if (!streamed) return take(bytes);
  if (!read_in_pieces(streamed->draft_path(), take))
    throw write_error(path, std::make_error_code(std::errc::io_error));
}

WriteError write_error(const fs::path& path, std::error_code cause) {
  return WriteError{fmt::format("{}: cannot be written ({}). Check the folder and its free space.",
                                printable(path.string()), cause.message())};
}

OutputFile companion_of(const fs::path& owner, const fs::path& relative, std::string bytes) {
  const std::string name =
      fmt::format("{}-{:012x}{}", relative.stem().string(), std::hash<std::string>{}(bytes) >> 16,
                  relative.extension().string());
  return {owner.parent_path() / relative.parent_path() / name, std::move(bytes)};
}

void write_files(const std::vector<OutputFile>& owners) {
  // Companions go first, so that a file that can be seen has them.
  std::vector<std::reference_wrapper<const OutputFile>> files;
  std::set<fs::path> companions;
  for (const OutputFile& owner : owners) {
    for (const OutputFile& companion : owner.companions) {
      if (std::error_code error;
          !fs::exists(companion.path, error) && companions.insert(companion.path).second)
        files.emplace_back(companion);
    }
  }
  files.insert(files.end(), owners.begin(), owners.end());
  std::deque<std::optional<Draft>> drafts(files.size());
  const fs::path* current = nullptr;
  try {
    for (std::size_t k = 0; k < files.size(); ++k) {
      current = &files[k].get().path;
      if (fs::is_directory(*current))
        throw std::system_error(std::make_error_code(std::errc::is_a_directory));
      if (const auto& streamed = files[k].get().streamed) {
        streamed->sync();
      } else if (!fs::is_other(*current)) {
        drafts[k].emplace(files[k]).write();
      }
    }
    for (std::size_t k = 0; k < files.size(); ++k) {
      current = &files[k].get().path;
      if (std::optional<Draft>& draft = drafts[k]) {
        draft->publish();
      } else if (const auto& streamed = files[k].get().streamed) {
        streamed->publish();
      } else {
        write_to_device(files[k]);
      }
    }
  } catch (const std::system_error& error) {
    throw write_error(*current, error.code());
  }
}

}  // namespace sinew::formats
