#pragma once

#include <string_view>
#include <vector>

namespace sinew::formats {

/// The statements of a file, as words: any line ends, with comments and continuations.
class ObjStatements {
 public:
  explicit ObjStatements(std::string_view text) : text_(text) {}

  bool next() {
    words_.clear();
    while (at_ < text_.size() && words_.empty()) {
      line_ = next_line_;
      read_line();
      while (!words_.empty() && words_.back().ends_with('\\') && at_ < text_.size() && !is_name()) {
        words_.back().remove_suffix(1);
        if (words_.back().empty()) words_.pop_back();
        read_line();
      }
    }
    return !words_.empty();
  }

  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  /// Whether the file stops in this statement, with no line end after it.
  [[nodiscard]] bool is_unfinished() const { return at_ > text_.size(); }

 private:
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  // Ctrl-Z ends some files that were written on Windows.
  static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\x1a'; }
  [[nodiscard]] bool is_name() const { return words_[0] == "mtllib" || words_[0] == "usemtl"; }

  static bool is_in_word(char c) {
    return static_cast<unsigned char>(c) > ' ' || !(is_line_end(c) || is_space(c));
  }

  void read_line() {
    const char* at = text_.data() + at_;
    const char* const end = text_.data() + text_.size();
    while (at != end && !is_line_end(*at)) {
      const char* const start = at++;
      if (*start == '#') {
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
  std::size_t at_ = 0;
  int line_ = 0;
  int next_line_ = 1;
  std::vector<std::string_view> words_;
};

}  // namespace sinew::formats
