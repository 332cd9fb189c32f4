#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

// Refuses what is too large, or damaged at its very start, before time or memory goes into it.
namespace sinew::formats {

constexpr std::uintmax_t kMostInputBytes = std::uintmax_t{16} << 30;
constexpr std::uintmax_t kMostGltfBytes = (std::uintmax_t{4} << 30) - 1;
constexpr std::uintmax_t kMostPngBytes = std::uintmax_t{4} << 30;
constexpr std::uintmax_t kMostJobBytes = std::uintmax_t{1} << 30;
constexpr std::uintmax_t kMostLandmarkBytes = std::uintmax_t{16} << 20;
constexpr std::uintmax_t kMostGlslBytes = std::uintmax_t{256} << 10;

/// Throws InputError if the file is larger. `kind` is what the limit is for, such as "glTF". A
/// missing file is left for its reader to name.
void require_size_within(const std::filesystem::path& path, std::uintmax_t most_bytes,
                         std::string_view kind);

/// Throws InputError if the first bytes of a file rule it out. `name` is for its messages.
using StartCheck = std::function<void(std::string_view start, const std::string& name)>;

/// As `read_file`, once the size has passed, and for a large file its start too.
[[nodiscard]] std::string read_within(const std::filesystem::path& path, std::uintmax_t most_bytes,
                                      std::string_view kind, const StartCheck& check_start = {});

}  // namespace sinew::formats
