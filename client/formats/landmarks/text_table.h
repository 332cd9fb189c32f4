#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A table of text as spreadsheets, scripts and people write it, before it is given any meaning.
namespace sinew::formats {

struct TableCell {
  std::string text;              ///< Without its quotes, or the spaces around it.
  std::optional<double> number;  ///< Finite. Its decimal mark may be a point or a comma.
  bool is_quoted = false;
};

struct TableRow {
  int line = 0;
  std::string_view text;
  bool is_comment = false;  ///< It starts with # or //, which its cells leave out.
  bool has_open_quote = false;
  std::vector<TableCell> cells;  ///< At least one, and the last is not empty.

  [[nodiscard]] int number_count() const;
};

struct TextTable {
  char separator = ' ';  ///< A space stands for any run of spaces and tabs.
  std::vector<TableRow> rows;
};

/// Splits at semicolons, tabs, commas, bars or spaces: whichever gives the most rows at least
/// `least_numbers` numbers. Empty rows are left out. The rows point into `text`.
[[nodiscard]] TextTable split_table(std::string_view text, int least_numbers);

}  // namespace sinew::formats
