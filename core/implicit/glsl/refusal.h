#pragma once

#include <fmt/format.h>

#include <string>

namespace sinew::implicit::glsl {

/// A fault in the user's text. It is thrown, and becomes an InputError where the source is known.
struct Diagnostic {
  int line = 0;  ///< 0 for the text as a whole.
  std::string reason;

  [[nodiscard]] std::string message(const std::string& source) const {
    return line > 0 ? fmt::format("{}:{}: {}", source, line, reason)
                    : fmt::format("{}: {}", source, reason);
  }
};

}  // namespace sinew::implicit::glsl
