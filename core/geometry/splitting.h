#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace sinew {

/// The pieces between separators, but for empty ones.
[[nodiscard]] inline std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

}  // namespace sinew
