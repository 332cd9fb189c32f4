#include "client/formats/input_limits.h"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "client/formats/files.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

constexpr std::size_t kStartBytes = 1 << 20;

std::string size_in_words(std::uintmax_t bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{:.4g} {}", amount, kUnits[unit]);
}

/// Zero for a file that is not there.
std::uintmax_t size_on_disk(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

}  // namespace

void require_size_within(const std::filesystem::path& path, std::uintmax_t most_bytes,
                         std::string_view kind) {
  const std::uintmax_t size = size_on_disk(path);
  if (size <= most_bytes) return;
  throw InputError(
      fmt::format("{}: it has {} bytes, and the limit for {} is {}. Check that it is the right "
                  "file, or split it.",
                  printable(path.string()), size, kind, size_in_words(most_bytes)));
}

std::string read_within(const std::filesystem::path& path, std::uintmax_t most_bytes,
                        std::string_view kind, const StartCheck& check_start) {
  require_size_within(path, most_bytes, kind);
  if (check_start && size_on_disk(path) > kStartBytes) {
    std::string start(kStartBytes, '\0');
    if (std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)))
      check_start(start, printable(path.string()));
  }
  return read_file(path);
}

}  // namespace sinew::formats
