#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The tree of named records that an FBX file is, whether as binary or as text. Records point into
// the file's bytes. `name` is what messages call the file.
namespace sinew::formats::fbx {

constexpr int kDeepestRecord = 64;
constexpr std::string_view kBinaryMark{"Kaydara FBX Binary  \0\x1a", 22};

/// Numbers that have not been decoded.
struct Array {
  static constexpr char kText = 't';

  char type = kText;  ///< Or, in a binary file, one of "bcilfd".
  std::uint64_t count = 0;
  bool is_deflated = false;
  std::string_view bytes;
};

using Field = std::variant<std::int64_t, double, std::string_view, Array>;

struct Record {
  std::string_view name;
  std::vector<Field> fields;
  std::vector<Record> children;

  /// The first of that name, or else an empty record.
  [[nodiscard]] const Record& operator[](std::string_view child) const;
  [[nodiscard]] bool exists() const { return !name.empty(); }

  // Each gives `otherwise`, or no text, for a field that is missing or of another type.
  [[nodiscard]] double number(std::size_t field = 0, double otherwise = 0) const;
  [[nodiscard]] std::int64_t integer(std::size_t field = 0, std::int64_t otherwise = 0) const;
  [[nodiscard]] std::string_view text(std::size_t field = 0) const;
};

/// Throws InputError, with the remedy for a damaged file.
[[noreturn]] void refuse_damaged(const std::string& name, std::string_view cause);

// Each gives a nameless root, and throws InputError if the file is damaged.
[[nodiscard]] Record parse_binary(std::string_view bytes, const std::string& name);
[[nodiscard]] Record parse_text(std::string_view text, const std::string& name);

// An array's numbers, which are exact up to 2^53.
[[nodiscard]] std::vector<double> decode_binary(const Array& array, const std::string& name);
[[nodiscard]] std::vector<double> decode_text(const Array& array, const std::string& name);

}  // namespace sinew::formats::fbx
