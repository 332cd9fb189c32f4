#pragma once

#include <cctype>
#include <charconv>
#include <string>
#include <string_view>

namespace sinew::formats {

[[nodiscard]] inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

[[nodiscard]] inline std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

[[nodiscard]] inline std::string percent_decoded(std::string_view uri) {
  std::string name;
  while (!uri.empty()) {
    unsigned char byte = 0;
    const bool is_escape = uri.size() > 2 && uri[0] == '%' &&
                           std::from_chars(&uri[1], &uri[2] + 1, byte, 16).ptr == &uri[2] + 1;
    name += is_escape ? static_cast<char>(byte) : uri[0];
    uri.remove_prefix(is_escape ? 3 : 1);
  }
  return name;
}

}  // namespace sinew::formats
