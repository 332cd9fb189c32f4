#include "client/formats/ply/tables.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <utility>

#include "client/formats/binary_file.h"
#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/input_limits.h"
#include "client/formats/obj/statements.h"
#include "client/formats/text.h"

namespace sinew::formats {
namespace {

constexpr std::array<std::string_view, 8> kSizedTypes = {"int8",  "uint8",  "int16",   "uint16",
                                                         "int32", "uint32", "float32", "float64"};
constexpr double kLargestCount = std::numeric_limits<std::int32_t>::max();

bool is_count(double number) { return number >= 0 && number == std::floor(number); }

std::string cited(std::string_view word) { return '"' + printable(word.substr(0, 40)) + '"'; }

class TableReader {
 public:
  TableReader(std::string_view bytes, const std::string& name) : file_{bytes, name}, rest_(bytes) {}

  PlyTables read(std::vector<std::string>& warnings) {
    read_header();
    require_room();
    lines_ = ObjStatements(rest_);
    for (PlyElement& element : tables_.elements) read_rows(element);
    if (is_text() ? lines_.next() : rest_.find_first_not_of("\r\n") != std::string_view::npos) {
      warnings.push_back(fmt::format(
          "{}: it holds more than its header lists, and the rest is left out.", file_.name));
    }
    return std::move(tables_);
  }

  PlyTables header() {
    read_header();
    tables_.notes.clear();
    return std::move(tables_);
  }

  /// Of bytes that may end anywhere, even within a long header.
  void check_start() {
    require_signature();
    const std::size_t end = rest_.rfind("end_header");
    if (end != std::string_view::npos && rest_.find_first_of("\r\n", end) != std::string_view::npos)
      read_header();
  }

 private:
  using Words = std::vector<std::string_view>;

  [[nodiscard]] bool is_text() const { return format_ == "ascii"; }

  [[noreturn]] void fail_in_header(std::string_view cause) const {
    file_.fail(fmt::format("line {} of its header {}", header_lines_, cause));
  }

  Words next_header_line() {
    const std::size_t end = rest_.find_first_of("\r\n");
    if (end == std::string_view::npos && rest_ != "end_header")
      file_.fail("the file is cut off in its header, before end_header");
    header_line_ = rest_.substr(0, end);
    ObjStatements line(header_line_);
    rest_.remove_prefix(std::min(end, rest_.size()));
    // Binary data may start with a line feed, so only the first line can tell CR from CRLF.
    if (++header_lines_ == 1)
      is_lone_return_ = rest_.starts_with('\r') && !rest_.starts_with("\r\n");
    rest_.remove_prefix(rest_.starts_with("\r\n") && !is_lone_return_ ? 2 : rest_.empty() ? 0 : 1);
    line.next();
    return line.words();
  }

  [[nodiscard]] PlyType type_named(std::string_view word) const {
    for (std::size_t k = 0; k < kPlyTypes.size(); ++k) {
      if (word == kPlyTypes[k] || word == kSizedTypes[k]) return static_cast<PlyType>(k);
    }
    fail_in_header(fmt::format("has {}, which is not a PLY type", cited(word)));
  }

  void read_declaration(const Words& words) {
    auto& elements = tables_.elements;
    if (words[0] == "format" && words.size() >= 2) {
      format_ = words[1];
      if (!is_text() && format_ != "binary_little_endian" && format_ != "binary_big_endian")
        fail_in_header(fmt::format("has {}, which is not a PLY format", cited(format_)));
    } else if (words[0] == "element" && words.size() == 3) {
      const double rows = number_in_word(words[2]).value_or(-1);
      if (!is_count(rows) || rows > kLargestCount)
        fail_in_header(fmt::format("claims {} rows", cited(words[2])));
      elements.push_back({std::string(words[1]), static_cast<std::size_t>(rows)});
    } else if (words[0] == "property" && !elements.empty() && words.size() == 3) {
      elements.back().properties.push_back({std::string(words[2]), type_named(words[1])});
    } else if (words[0] == "property" && !elements.empty() && words.size() == 5 &&
               words[1] == "list") {
      elements.back().properties.push_back(
          {std::string(words[4]), type_named(words[3]), type_named(words[2])});
    } else if (words[0] == "comment" || words[0] == "obj_info") {
      tables_.comments.emplace_back(words[0].begin(), header_line_.end());
      if (words.size() > 3 && words[0] == "comment" && words[1] == "sinew")
        tables_.notes.emplace_back(words.begin() + 2, words.end());
    } else if (words[0] == "property") {
      fail_in_header("needs an element above it, then a type and a name with no spaces");
    } else if (elements.empty() && !format_.empty() && words[0] != "element") {
      // Old versions of Blender leave the keyword off their comment.
      tables_.comments.push_back(fmt::format("comment {}", header_line_));
    } else {
      fail_in_header(fmt::format("starts with {}, and is not a PLY declaration", cited(words[0])));
    }
  }

  void require_signature() const {
    const std::size_t start = std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size());
    if (!rest_.substr(start).starts_with("ply"))
      file_.fail("it does not start with \"ply\", so it is not a PLY file");
  }

  void read_header() {
    require_signature();
    while (next_header_line().empty()) {
    }
    for (Words words; words.empty() || words[0] != "end_header"; words = next_header_line()) {
      if (!words.empty()) read_declaration(words);
    }
    if (format_.empty()) file_.fail("its header names no format");
    is_big_endian_ = format_ == "binary_big_endian";
    for (const PlyElement& element : tables_.elements) {
      if (element.name == "vertex") file_.require_point_count(element.rows);
      if (element.name == "face" && 3 * element.rows > kMostFileCorners) {
        file_.fail(fmt::format("its header claims {} faces, and the limit is {} corners",
                               element.rows, kMostFileCorners));
      }
    }
  }

  void require_room() const {
    std::size_t room = rest_.size() + (is_text() ? 1 : 0);  // The last line needs no end.
    for (const PlyElement& element : tables_.elements) {
      std::size_t least = 0;
      for (const PlyProperty& property : element.properties)
        least += is_text() ? 2 : size_of(property.length_type.value_or(property.type));
      if (least > 0 && element.rows > room / least) {
        file_.fail(fmt::format(
            "the file is cut off or damaged: its header claims {} rows of {}, which its {} bytes "
            "cannot hold",
            element.rows, cited(element.name), file_.bytes.size()));
      }
      room -= least * element.rows;
    }
  }

  [[noreturn]] void fail_in_row(std::string_view cause) const {
    const std::string line =
        is_text() ? fmt::format(" at line {},", header_lines_ + lines_.line()) : "";
    file_.fail(fmt::format("{}{} in row {} of the {} of {}", cause, line, row_ + 1, element_->rows,
                           cited(element_->name)));
  }

  double next_word() {
    if (word_ == lines_.words().size())
      fail_in_row(lines_.is_unfinished() ? "the file is cut off" : "a number is missing");
    const std::string_view word = lines_.words()[word_++];
    const std::optional<double> number = number_in_word(word);
    if (!number) fail_in_row(fmt::format("{} is not a number", cited(word)));
    return *number;
  }

  template <class Number>
  [[nodiscard]] double number_at(const char* bytes) const {
    std::array<char, sizeof(Number)> raw{};
    std::memcpy(raw.data(), bytes, raw.size());
    if (!is_big_endian_) return std::bit_cast<Number>(raw);
    std::ranges::reverse(raw);
    return std::bit_cast<Number>(raw);
  }

  /// Appends `count` numbers that lie `stride` bytes apart.
  void append_numbers(const char* bytes, std::size_t count, std::size_t stride,
                      PlyProperty& property) const {
    with_ply_type(property.type, [&](auto zero) {
      for (std::size_t k = 0; k < count; ++k)
        property.numbers.push_back(number_at<decltype(zero)>(bytes + k * stride));
    });
  }

  const char* take_bytes(std::size_t count) {
    if (rest_.size() < count) fail_in_row("the file is cut off");
    return std::exchange(rest_, rest_.substr(count)).data();
  }

  double next_bytes(PlyType type) {
    return with_ply_type(
        type, [&](auto zero) { return number_at<decltype(zero)>(take_bytes(sizeof(zero))); });
  }

  /// Binary rows with no list are all of one size, so they are read a column at a time.
  void read_columns(PlyElement& element) {
    std::size_t stride = 0;
    for (const PlyProperty& property : element.properties) stride += size_of(property.type);
    row_ = rest_.size() / std::max<std::size_t>(stride, 1);  // The one that is cut off, if any is.
    const char* bytes = take_bytes(element.rows * stride);
    for (PlyProperty& property : element.properties) {
      append_numbers(bytes, element.rows, stride, property);
      bytes += element.rows == 0 ? 0 : size_of(property.type);
    }
  }

  void read_rows(PlyElement& element) {
    if (element.properties.empty()) return;
    element_ = &element;
    const bool as_text = is_text();
    const auto next = [&](PlyType type) { return as_text ? next_word() : next_bytes(type); };
    for (PlyProperty& property : element.properties) property.numbers.reserve(element.rows);
    const auto is_list = [](const PlyProperty& own) { return own.length_type.has_value(); };
    if (!as_text && std::ranges::none_of(element.properties, is_list)) return read_columns(element);
    for (row_ = 0; row_ < element.rows; ++row_) {
      if (as_text && !lines_.next()) fail_in_row("the file is cut off");
      word_ = 0;
      for (PlyProperty& property : element.properties) {
        if (!property.length_type) {
          property.numbers.push_back(next(property.type));
          continue;
        }
        const double length = next(*property.length_type);
        if (!is_count(length) || length > kLargestCount)
          fail_in_row(fmt::format("a list claims {} numbers", length));
        const auto count = static_cast<std::size_t>(length);
        if (as_text) {
          for (std::size_t k = 0; k < count; ++k) property.numbers.push_back(next_word());
        } else {
          const std::size_t size = size_of(property.type);
          append_numbers(take_bytes(count * size), count, size, property);
        }
        property.offsets.push_back(property.numbers.size());
      }
      if (as_text && word_ < lines_.words().size())
        fail_in_row("there are more numbers than the header lists");
    }
  }

  BinaryFile file_;
  std::string_view rest_;
  std::string_view format_;
  std::string_view header_line_;
  bool is_big_endian_ = false;
  bool is_lone_return_ = false;
  int header_lines_ = 0;
  PlyTables tables_;
  ObjStatements lines_{""};
  const PlyElement* element_ = nullptr;
  std::size_t row_ = 0;
  std::size_t word_ = 0;
};

}  // namespace

void check_ply_start(std::string_view start, const std::string& name) {
  TableReader(without_byte_order_mark(start), name).check_start();
}

PlyTables read_ply_header(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string start;
  const auto has_end = [&] {
    const std::size_t end = std::min(start.find("\nend_header"), start.find("\rend_header"));
    return end != std::string::npos && start.find_first_of("\r\n", end + 1) != std::string::npos;
  };
  for (std::size_t more = 1 << 16; file && !has_end(); more *= 2) {
    const std::size_t before = start.size();
    start.resize(before + more);
    file.read(&start[before], static_cast<std::streamsize>(more));
    start.resize(before + file.gcount());
    check_ply_start(start, printable(path.string()));
  }
  return TableReader(without_byte_order_mark(start), printable(path.string())).header();
}

std::string read_ply_bytes(const std::filesystem::path& path) {
  std::string bytes = read_within(path, kMostInputBytes, "any file", check_ply_start);
  bytes.erase(0, bytes.size() - without_byte_order_mark(bytes).size());
  return bytes;
}

PlyTables read_ply_tables(std::string_view bytes, const std::string& name,
                          std::vector<std::string>& warnings) {
  return TableReader(bytes, name).read(warnings);
}

}  // namespace sinew::formats
