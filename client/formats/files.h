#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sinew::formats {

/// A result could not be stored.
class WriteError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `text` with control characters and invalid UTF-8 escaped, so that it is safe in a message.
[[nodiscard]] std::string printable(std::string_view text);

/// Throws InputError if the file is missing, unreadable, empty or over 16 GiB.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

using TakePiece = std::function<void(std::string_view)>;

/// Gives a file of any size to `take`, a piece at a time. False unless it could be read to its end.
bool read_in_pieces(const std::filesystem::path& path, const TakePiece& take);

class StreamedFile;

struct OutputFile {
  std::filesystem::path path;
  std::string bytes;
  /// The files that it names, such as textures. Each is made by `companion_of`.
  std::vector<OutputFile> companions;
  /// In place of `bytes`, for a file that grew on disk.
  std::shared_ptr<StreamedFile> streamed;

  /// Gives its contents to `take`, wherever they are. Throws WriteError if they are lost.
  void for_each_piece(const TakePiece& take) const;
};

/// That `path` cannot be written, and why.
[[nodiscard]] WriteError write_error(const std::filesystem::path& path, std::error_code cause);

/// A file for the one at `owner` to name, at `relative` to its folder but with a hash of `bytes`
/// before the extension. So frames share it, and it never takes the place of another file.
[[nodiscard]] OutputFile companion_of(const std::filesystem::path& owner,
                                      const std::filesystem::path& relative, std::string bytes);

/// Writes each file beside its place, creating folders, and renames them only once all are whole.
/// A symbolic link is written through, a file keeps its mode, and a companion that exists stays.
/// Throws WriteError, and then leaves no partial file.
void write_files(const std::vector<OutputFile>& owners);

}  // namespace sinew::formats
