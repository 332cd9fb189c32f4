#pragma once

#include <string>
#include <string_view>

namespace sinew::implicit::glsl {

/// The function that stands for Op::kSmoothMin, under glslang's name for it.
constexpr std::string_view kSmoothMinFunction = "sinew_cubic_blend(f1;f1;f1;";

/// Turns text of any GLSL version, or from Shadertoy, into the one dialect that is compiled: 4.50
/// with the compatibility profile. Lines keep their numbers.
class Dialect {
 public:
  explicit Dialect(std::string_view text);

  [[nodiscard]] std::string text() const;

  /// Supplies what glslang's `error` asks for, if that is a name that hosts predefine or one that
  /// only later versions reserve. Waiting for the error leaves the user's own names alone.
  bool recover_from(std::string_view error);

  /// Undoes the renaming of words, in a name or a message.
  static std::string original(std::string text);

 private:
  void adopt_version();
  void drop_vulkan_layouts();
  bool declare(std::string_view declaration);
  bool rename(std::string_view word);

  std::string preamble_;
  std::string body_;
};

}  // namespace sinew::implicit::glsl
