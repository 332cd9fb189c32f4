#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace sinew::formats {

/// The usual extension of the image that starts with these bytes. Empty if it is none.
[[nodiscard]] std::string_view image_extension(std::string_view start,
                                               const std::filesystem::path& name);

/// `stem` with nothing that a file system or an address would refuse. `otherwise` if it is empty or
/// very long.
[[nodiscard]] std::string portable_stem(std::string stem, const std::string& otherwise);

/// The stem of a companion, less its hash. A copy of a copy would otherwise gain a second one.
[[nodiscard]] std::string without_hash(const std::string& stem);

}  // namespace sinew::formats
