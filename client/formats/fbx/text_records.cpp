#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "client/formats/fbx/records.h"
#include "client/formats/files.h"

namespace sinew::formats::fbx {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

bool ends_word(char c) {
  return is_blank(c) || c == ',' || c == ':' || c == ';' || c == '{' || c == '}' || c == '"';
}

/// Windows writes a number that is not finite as 1.#INF or -1.#IND.
std::optional<double> real_in(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double number = NAN;
  const char* stop = std::from_chars(word.data(), word.data() + word.size(), number).ptr;
  if (stop == word.data()) return std::nullopt;
  if (stop == word.data() + word.size()) return number;
  return *stop == '#' ? std::optional<double>(NAN) : std::nullopt;
}

class TextParser {
 public:
  TextParser(std::string_view text, const std::string& name) : text_(text), name_(name) {}

  Record parse() {
    Record root;
    while (!is_at_end()) add_record(root, 0);
    return root;
  }

  std::vector<double> parse_numbers(std::uint64_t count) {
    std::vector<double> numbers;
    numbers.reserve(count);
    if (next_is_name()) at_ = text_.find(':', at_) + 1;
    while (!is_at_end()) {
      const std::string_view word = next_word();
      const std::optional<double> number = real_in(word);
      if (!number) {
        refuse_damaged(name_, fmt::format("an array holds \"{}\", which is no number",
                                          printable(word.substr(0, 40))));
      }
      numbers.push_back(*number);
      skip(',');
    }
    if (numbers.size() == count) return numbers;
    refuse_damaged(name_,
                   fmt::format("an array claims {} numbers, and has {}", count, numbers.size()));
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    refuse_damaged(name_, fmt::format("line {}: it is cut off or damaged, or is not FBX: {}",
                                      1 + std::ranges::count(text_.substr(0, at_), '\n'), cause));
  }

  /// After any blanks and comments.
  bool is_at_end() {
    while (at_ < text_.size() && (is_blank(text_[at_]) || text_[at_] == ';'))
      at_ = text_[at_] == ';' ? std::min(text_.find_first_of("\r\n", at_), text_.size()) : at_ + 1;
    return at_ == text_.size();
  }

  bool next_is(char mark) { return !is_at_end() && text_[at_] == mark; }

  bool skip(char mark) {
    if (!next_is(mark)) return false;
    ++at_;
    return true;
  }

  std::string_view next_word() {
    is_at_end();
    const std::size_t start = at_;
    while (at_ < text_.size() && !ends_word(text_[at_])) ++at_;
    return text_.substr(start, at_ - start);
  }

  bool next_is_name() {
    is_at_end();
    const std::size_t start = at_;
    const bool is_name = !next_word().empty() && next_is(':');
    at_ = start;
    return is_name;
  }

  std::string_view up_to(char mark) {
    const std::size_t start = at_;
    const std::size_t end = text_.find(mark, start);
    if (end == std::string_view::npos) fail(fmt::format("the closing {} is missing", mark));
    at_ = end + 1;
    return text_.substr(start, end - start);
  }

  Field next_field() {
    if (skip('"')) return up_to('"');
    const bool is_array = skip('*');
    const std::string_view word = next_word();
    if (word.empty()) fail("a value is missing");
    std::int64_t whole = 0;
    const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), whole);
    const bool is_whole = error == std::errc() && stop == word.data() + word.size();
    if (is_array) {
      if (!is_whole || !skip('{')) fail("an array lacks its size or its numbers");
      const std::string_view numbers = up_to('}');
      if (whole < 0 || whole > std::ssize(numbers) / 2 + 1)
        fail(fmt::format("an array claims {} numbers in {} bytes", whole, numbers.size()));
      return Array{.count = static_cast<std::uint64_t>(whole), .bytes = numbers};
    }
    if (is_whole) return whole;
    if (const std::optional<double> real = real_in(word)) return *real;
    return word;
  }

  void add_record(Record& parent, int depth) {
    if (depth > kDeepestRecord) fail("records are nested too deeply");
    Record record{next_word()};
    if (!record.exists() || !skip(':')) fail("a name and a colon should follow");
    skip(',');  // An embedded file starts with one.
    while (!is_at_end() && !next_is('{') && !next_is('}') && !next_is_name()) {
      record.fields.push_back(next_field());
      if (!skip(',')) break;
    }
    if (skip('{')) {
      while (!skip('}')) add_record(record, depth + 1);
    }
    parent.children.push_back(std::move(record));
  }

  std::string_view text_;
  const std::string& name_;
  std::size_t at_ = 0;
};

}  // namespace

Record parse_text(std::string_view text, const std::string& name) {
  return TextParser(text, name).parse();
}

std::vector<double> decode_text(const Array& array, const std::string& name) {
  return TextParser(array.bytes, name).parse_numbers(array.count);
}

}  // namespace sinew::formats::fbx
