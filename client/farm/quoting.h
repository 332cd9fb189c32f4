#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sinew::farm {

/// Must come before any quoted word in a script.
constexpr const char* kShellPreamble = R"(newline=$(printf '\n.'); newline=${newline%.};)";

/// Any bytes as one word of a POSIX shell. The result is one line of printable ASCII with no
/// doubled brace, so that no scheduler finds a directive or a template in it.
[[nodiscard]] std::string shell_word(std::string_view text);
[[nodiscard]] std::string shell_words(const std::vector<std::string>& words);

/// With its quotes. `text` is UTF-8.
[[nodiscard]] std::string json_string(std::string_view text);

}  // namespace sinew::farm
