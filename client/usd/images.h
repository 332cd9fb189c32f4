#pragma once

#include <optional>
#include <string>

namespace sinew::usd {

/// The bytes of a file, or of a member of a package. Nothing if it is missing, or over 4 GiB.
[[nodiscard]] std::optional<std::string> read_resolved(const std::string& path);

/// The same, but nothing unless it starts as an image does. So a stage cannot have just any file
/// of the machine copied into an output.
[[nodiscard]] std::optional<std::string> read_image(const std::string& path);

}  // namespace sinew::usd
