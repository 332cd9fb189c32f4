#include "client/farm/quoting.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace sinew::farm {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("+,-./:=_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  const auto needs_code = [](unsigned char c) { return c != '\n' && (c < ' ' || c > '~'); };
  std::string word = "'";
  for (std::size_t k = 0; k < text.size();) {
    if (needs_code(text[k])) {
      word += R"('"$(printf ')";
      while (k < text.size() && needs_code(text[k]))
        word += fmt::format("\\{:03o}", static_cast<unsigned char>(text[k++]));
      word += R"sh(')"')sh";
      continue;
    }
    const char c = text[k++];
    if ((c == '{' || c == '}') && word.back() == c) word += "''";
    word += c == '\n' ? R"('"$newline"')" : c == '\'' ? R"('\'')" : std::string(1, c);
  }
  return word + "'";
}

std::string shell_words(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return fmt::to_string(fmt::join(quoted, " "));
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    if (c == '\n') {
      quoted += 'n';
    } else if (static_cast<unsigned char>(c) < ' ') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

}  // namespace sinew::farm
