#include "client/formats/landmarks/text_table.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace sinew::formats {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kMinusSign = "\xE2\x88\x92";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

std::string_view without_padding(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    text.remove_suffix(text.size() - (text.find_last_not_of(kBlanks) + 1));
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

std::optional<double> cell_number(std::string text) {
  if (text.starts_with(kMinusSign)) text.replace(0, kMinusSign.size(), "-");
  if (text.starts_with('+')) text.erase(0, 1);
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

/// Takes the text between the quote that `rest` starts with and its partner, where a doubled quote
/// stands for itself. Nothing if it has no partner.
std::optional<std::string> take_quoted(std::string_view& rest) {
  const char quote = rest.front();
  std::string text;
  for (std::size_t k = 1; k < rest.size(); ++k) {
    if (rest[k] == quote) {
      ++k;
      if (k == rest.size() || rest[k] != quote) {
        rest.remove_prefix(k);
        return text;
      }
    }
    text += rest[k];
  }
  return std::nullopt;
}

TableRow split_row(int line, std::string_view text, char separator) {
  TableRow row{line, text};
  const std::string_view separators = separator == ' ' ? kBlanks : std::string_view(&separator, 1);
  const std::string_view padding = separator == '\t' ? " " : kBlanks;
  std::string_view rest = text;
  const auto skip = [&](std::string_view letters) {
    rest.remove_prefix(std::min(rest.find_first_not_of(letters), rest.size()));
  };
  skip(padding);
  row.is_comment = rest.starts_with('#') || rest.starts_with("//");
  if (row.is_comment) skip("#/");
  for (skip(padding); !rest.empty(); skip(padding)) {
    TableCell& cell = row.cells.emplace_back();
    if (rest.front() == '"' || rest.front() == '\'') {
      const std::optional<std::string> inside = take_quoted(rest);
      cell.is_quoted = inside.has_value();
      cell.text = inside.value_or("");
      row.has_open_quote = row.has_open_quote || (!inside && rest.front() == '"');
    }
    const std::size_t end = std::min(rest.find_first_of(separators), rest.size());
    cell.text = std::string(without_padding(cell.text.append(rest.substr(0, end))));
    cell.number = cell_number(cell.text);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  while (!row.cells.empty() && row.cells.back().text.empty()) row.cells.pop_back();
  return row;
}

TextTable split_at(std::string_view text, char separator) {
  TextTable table{separator};
  for (int line = 1; !text.empty(); ++line) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    TableRow row = split_row(line, text.substr(0, end), separator);
    if (!row.cells.empty()) table.rows.push_back(std::move(row));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  }
  return table;
}

}  // namespace

int TableRow::number_count() const {
  return static_cast<int>(
      std::ranges::count_if(cells, [](const TableCell& cell) { return cell.number.has_value(); }));
}

TextTable split_table(std::string_view text, int least_numbers) {
  TextTable best;
  std::pair best_score{-1, -1};
  for (const char separator : std::string_view(";\t,| ")) {
    TextTable table = split_at(text, separator);
    // Rows that fall short break ties, so that a table with none in order is still split rightly.
    std::pair score{0, 0};
    for (const TableRow& row : table.rows) {
      if (row.is_comment) continue;
      score.first += static_cast<int>(row.number_count() >= least_numbers);
      score.second += std::min(row.number_count(), least_numbers);
    }
    // Spaces split every title and name too, and so win only with more rows in order.
    if (score <= best_score ||
        (separator == ' ' && score.first > 0 && score.first == best_score.first))
      continue;
    best = std::move(table);
    best_score = score;
  }
  return best;
}

}  // namespace sinew::formats
