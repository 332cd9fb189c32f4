#pragma once

#include <array>
#include <charconv>

namespace sinew {

/// The shortest decimal that gives the same float: 0.01, and not 0.009999999776.
[[nodiscard]] inline double as_decimal(float number) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), number).ptr;
  double decimal = number;
  std::from_chars(text.data(), end, decimal);
  return decimal;
}

}  // namespace sinew
