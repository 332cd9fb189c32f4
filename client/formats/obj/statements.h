#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/text.h"

namespace sinew::formats {

/// The statements of a file, as words: any line ends, with comments and continuations.
class ObjStatements {
 public:
  explicit ObjStatements(std::string_view text) : text_(text) {}

  bool next() {
    words_.clear();
    while (at_ < text_.size() && words_.empty()) {
      line_ = next_line_;
      start_ = at_;
      read_line();
      while (!words_.empty() && words_.back().ends_with('\\') && at_ < text_.size() &&
             !names_material_or_file()) {
        words_.back().remove_suffix(1);
        if (words_.back().empty()) words_.pop_back();
        read_line();
      }
    }
    return !words_.empty();
  }

  /// As `next`, but it first passes quickly over any lines that begin as the last statement did.
  /// Lines are then no longer counted.
  bool next_of_another_sort() {
    const std::string_view start = words_.empty() ? "" : text_.substr(start_, words_[0].size() + 1);
    while (!start.empty() && at_ < text_.size() && text_.substr(at_).starts_with(start)) {
      at_ = std::ranges::find_if(text_.substr(at_), is_line_end) - text_.begin();
      at_ += text_.substr(at_).starts_with("\r\n") ? 2 : 1;
    }
    return next();
  }

  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  /// Its first word, in lower case.
  [[nodiscard]] std::string keyword() const { return lower_case(std::string(words_[0])); }
  [[nodiscard]] std::span<const std::string_view> arguments() const {
    return std::span(words_).subspan(1);
  }
  /// Its arguments, with one space between them.
  [[nodiscard]] std::string name() const {
    std::string joined;
    for (const std::string_view word : arguments()) (joined += joined.empty() ? "" : " ") += word;
    return joined;
  }
  /// All of its lines, with their ends.
  [[nodiscard]] std::string_view whole() const { return text_.substr(start_, at_ - start_); }
  /// Whether the file stops in this statement, with no line end after it.
  [[nodiscard]] bool is_unfinished() const { return at_ > text_.size(); }

  /// Whether a material's statement names a texture.
  static bool is_map(std::string_view keyword) {
    return (keyword.starts_with("map_") && keyword != "map_aat") || keyword == "bump" ||
           keyword == "norm" || keyword == "disp" || keyword == "decal" || keyword == "refl";
  }

 private:
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  // Ctrl-Z ends some files that were written on Windows.
  static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\x1a'; }

  static bool is_in_word(char c) {
    return static_cast<unsigned char>(c) > ' ' || !(is_line_end(c) || is_space(c));
  }

  [[nodiscard]] bool names_material_or_file() const {
    const std::string word = keyword();
    return word == "mtllib" || word == "usemtl" || word == "newmtl" || is_map(word);
  }

  /// Names such as "Material #25" are common, so in a name a comment needs a space after its sign.
  [[nodiscard]] bool is_sign_in_name(const char* after, const char* end) const {
    return !words_.empty() && after != end && is_in_word(*after) && *after != '#' &&
           (keyword() == "o" || keyword() == "g" || names_material_or_file());
  }

  void read_line() {
    const char* at = text_.data() + at_;
    const char* const end = text_.data() + text_.size();
    while (at != end && !is_line_end(*at)) {
      const char* const start = at++;
      if (*start == '#' && !is_sign_in_name(at, end)) {
        while (at != end && !is_line_end(*at)) ++at;
      } else if (!is_space(*start)) {
        while (at != end && is_in_word(*at)) ++at;
        words_.emplace_back(start, at);
      }
    }
    at_ = at - text_.data();
    at_ += text_.substr(at_).starts_with("\r\n") ? 2 : 1;
    ++next_line_;
  }

  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t at_ = 0;
  int line_ = 0;
  int next_line_ = 1;
  std::vector<std::string_view> words_;
};

/// The text from the first of some words to the last, with its own spaces.
[[nodiscard]] inline std::string_view text_of_words(std::span<const std::string_view> words) {
  return words.empty() ? std::string_view()
                       : std::string_view(words.front().begin(), words.back().end());
}

/// Nothing unless the whole word is a number.
template <class Number = double>
[[nodiscard]] std::optional<Number> number_in_word(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  Number number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc() && end == word.end() ? std::optional(number) : std::nullopt;
}

}  // namespace sinew::formats
