#include <fmt/format.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <optional>
#include <span>

#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/landmarks/text_table.h"
#include "client/formats/text.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

Geometry named_points(const std::string& file, const std::vector<double>& numbers,
                      std::vector<std::string> names) {
  Geometry landmarks{.source = file};
  landmarks.set_positions(Positions::Map(numbers.data(), 3, std::ssize(names)));
  if (std::ranges::count(names, "") == std::ssize(names)) return landmarks;
  std::vector<std::int32_t> indices(names.size());
  std::iota(indices.begin(), indices.end(), 0);
  landmarks.set_attribute({"name", Domain::kPoint, 1, std::move(indices), std::move(names)});
  return landmarks;
}

using Cells = std::span<const TableCell>;
using Titles = std::vector<std::string>;
using AxisColumns = std::array<std::size_t, 3>;

/// What stands beside x, y and z in the titles of a position, and not of a normal or a rotation.
constexpr auto kPositionWords = std::to_array<std::string_view>(
    {"", "p", "t", "co", "pos", "position", "translate", "translation", "loc", "location", "point",
     "coord", "coordinate", "world", "worldpos", "worldposition"});
/// The likeliest first.
constexpr auto kNameTitles = std::to_array<std::string_view>(
    {"name", "landmarkname", "pointname", "markername", "label", "landmark", "marker", "locator"});

/// Its letters and digits in lower case, without a unit in brackets: "P.x (mm)" gives "px".
std::string plain_title(const std::string& title) {
  std::string plain;
  bool is_in_brackets = false;
  for (std::size_t k = 0; k < title.size(); ++k) {
    const char letter = title[k];
    if (letter == '(' || letter == '[') {
      const std::size_t axis = std::string_view("xyzXYZ012").find(title[k + 1]);
      if (axis != std::string::npos && title.find_first_of(")]", k) == k + 2)
        plain += "xyz"[axis % 3];
      is_in_brackets = true;
    }
    if (!is_in_brackets && std::isalnum(static_cast<unsigned char>(letter)) != 0) plain += letter;
    if (letter == ')' || letter == ']') is_in_brackets = false;
  }
  return lower_case(plain);
}

Titles titles_of(const TableRow& row, char separator) {
  Titles titles;
  for (const TableCell& cell : row.cells) {
    const bool is_unit = separator == ' ' && cell.text.find_first_of("([") == 0;
    if (!is_unit) titles.push_back(plain_title(cell.text));
  }
  return titles;
}

/// Each three columns whose titles differ only by x, y and z, under the rest of those titles.
std::map<std::string, AxisColumns> vectors_in(const Titles& titles) {
  constexpr std::size_t kLongestTitle = 64;
  std::map<std::string, std::size_t> column_of;
  for (std::size_t k = 0; k < titles.size(); ++k) {
    if (titles[k].size() <= kLongestTitle) column_of.emplace(titles[k], k);
  }
  std::map<std::string, AxisColumns> vectors;
  for (const auto& [title, x] : column_of) {
    for (auto at = title.find('x'); at != std::string::npos; at = title.find('x', at + 1)) {
      const auto y = column_of.find(std::string(title).replace(at, 1, "y"));
      const auto z = column_of.find(std::string(title).replace(at, 1, "z"));
      if (y != column_of.end() && z != column_of.end())
        vectors[std::string(title).erase(at, 1)] = {x, y->second, z->second};
    }
  }
  return vectors;
}

bool is_whole_number(const TableCell& cell) {
  return cell.number && cell.text.find_first_not_of("0123456789") == std::string::npos;
}

std::string joined(Cells cells) {
  std::string text;
  for (const TableCell& cell : cells)
    text += text.empty() || cell.text.empty() ? cell.text : " " + cell.text;
  return text;
}

class LandmarkTable {
 public:
  LandmarkTable(std::string_view text, const std::string& file)
      : file_(file), table_(split_table(text, 3)) {}

  Geometry read() && {
    find_header_and_rows();
    if (header_ != nullptr) {
      choose_columns();
      for (const TableRow* row : rows_) read_by_header(*row);
    } else {
      for (const TableRow* row : rows_) read_by_order(*row);
    }
    return named_points(file_, numbers_, std::move(names_));
  }

 private:
  [[noreturn]] void fail(const TableRow& row, std::string_view cause) const {
    throw InputError(fmt::format("{}: line {}, \"{}\": {}", file_, row.line,
                                 printable(row.text.substr(0, 80)), cause));
  }

  [[nodiscard]] Titles titles(const TableRow& row) const {
    return titles_of(row, table_.separator);
  }

  /// A title, a date or a count above the table. A damaged landmark has more numbers than these.
  [[nodiscard]] bool is_caption(const TableRow& row) const {
    return !row.has_open_quote &&
           row.number_count() <= (table_.separator == ' ' || row.cells.size() <= 2 ? 1 : 0);
  }

  void find_header_and_rows() {
    const TableRow* commented = nullptr;
    for (const TableRow& row : table_.rows) {
      const bool is_header = row.number_count() < 3 && !vectors_in(titles(row)).empty();
      if (row.is_comment) {
        if (is_header && rows_.empty()) commented = &row;
      } else if (is_header && !has_landmark()) {
        header_ = &row;
        rows_.clear();
      } else if (is_header) {
        if (header_ == nullptr || titles(row) != titles(*header_))
          fail(row, "it is a second table's header. Keep one table in each file.");
      } else if (header_ != nullptr || !rows_.empty() || !is_caption(row)) {
        if (row.has_open_quote) fail(row, "a quote is not closed. Keep each landmark on one line.");
        rows_.push_back(&row);
      }
    }
    if (rows_.empty()) {
      throw InputError(file_ +
                       ": it holds no landmarks. Write rows of a name, x, y and z, with commas "
                       "between them.");
    }
    if (header_ != nullptr || commented == nullptr) return;
    // A comment is a header only if it fits the rows, whose last cells may be empty.
    const auto width = std::ssize(titles(*commented));
    const TableRow& first = *rows_.front();
    if (width == std::ssize(first.cells) ||
        width == 1 + std::ranges::count(first.text, table_.separator))
      header_ = commented;
  }

  [[nodiscard]] bool has_landmark() const {
    return std::ranges::any_of(rows_, [](const TableRow* row) { return row->number_count() >= 3; });
  }

  void choose_columns() {
    Titles own = titles(*header_);
    const auto is_all = [&](const auto& test) { return std::ranges::all_of(rows_, test); };
    // A data frame's header has no title for the names of its rows.
    if (std::ranges::find_first_of(own, kNameTitles) == own.end() &&
        is_all([&](const TableRow* row) {
          return row->cells.size() == own.size() + 1 &&
                 (row->cells[0].is_quoted || !row->cells[0].number);
        }))
      own.insert(own.begin(), "name");
    width_ = own.size();

    std::map<std::string, AxisColumns> vectors = vectors_in(own);
    if (vectors.size() > 1) {
      std::erase_if(vectors, [](const auto& entry) {
        return std::ranges::count(kPositionWords, entry.first) == 0;
      });
    }
    if (vectors.size() != 1 || std::ranges::any_of(vectors.begin()->second, [&](std::size_t k) {
          return std::ranges::count(own, own[k]) > 1;
        })) {
      fail(*header_,
           "several columns could be the position. Call only the right ones x, y and z, and remove "
           "the others.");
    }
    axes_ = vectors.begin()->second;
    name_column_ = find_name_column(own);
  }

  /// By its title; or else the first of words, or a first column of whole numbers.
  [[nodiscard]] std::optional<std::size_t> find_name_column(const Titles& own) const {
    for (const std::string_view title : kNameTitles) {
      if (const auto found = std::ranges::find(own, title); found != own.end())
        return found - own.begin();
    }
    const auto holds = [&](std::size_t k, const auto& test) {
      return std::ranges::count(axes_, k) == 0 &&
             std::ranges::all_of(rows_, [&](const TableRow* row) {
               return k < row->cells.size() && test(row->cells[k]);
             });
    };
    const auto is_filled = [](const TableCell& cell) { return !cell.text.empty(); };
    const auto is_number = [](const TableCell& cell) { return cell.number.has_value(); };
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (holds(k, is_filled) && !holds(k, is_number)) return k;
    }
    return holds(0, is_whole_number) ? std::optional<std::size_t>(0) : std::nullopt;
  }

  void read_by_header(const TableRow& row) {
    Cells cells = row.cells;
    // Between spaces, a name of several words takes several cells.
    std::size_t words = 1;
    if (cells.size() > width_) cells = without_remark(cells);
    if (table_.separator == ' ' && name_column_ && cells.size() > width_) {
      words += cells.size() - width_;
      if (std::ranges::any_of(cells.subspan(*name_column_ + 1, words - 1),
                              [](const TableCell& cell) { return cell.number.has_value(); }))
        words = 1;
    }
    if (cells.size() > width_ + words - 1) {
      fail(row, fmt::format("it has {} cells, and the header has {}. Put quotes around any name or "
                            "number with a comma or a space in it, or add the missing titles.",
                            cells.size(), width_));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t k = axes_[axis] + (name_column_ < axes_[axis] ? words - 1 : 0);
      if (k >= cells.size() || cells[k].text.empty())
        fail(row, fmt::format("its {} is missing. Fill it in, or delete the row.", "xyz"[axis]));
      if (!cells[k].number) {
        fail(row, fmt::format("its {}, \"{}\", is not a finite number. Write one such as -1.5.",
                              "xyz"[axis], printable(cells[k].text.substr(0, 40))));
      }
      add_number(row, cells[k]);
    }
    names_.push_back(name_column_ && *name_column_ < cells.size()
                         ? joined(cells.subspan(*name_column_, words))
                         : "");
  }

  /// The position is the row's only numbers, but for a name that is one.
  void read_by_order(const TableRow& row) {
    const Cells cells = without_remark(row.cells);
    const auto is_number = [](const TableCell& cell) { return cell.number.has_value(); };
    auto first = std::ranges::find_if(cells, is_number);
    const auto end = std::find_if_not(first, cells.end(), is_number);
    if (first == cells.begin() && end == cells.end() && cells.size() == 4 && are_rows_numbered())
      ++first;
    if (end - first != 3 || std::any_of(end, cells.end(), is_number)) {
      fail(row, std::ranges::count_if(cells, is_number) > 3
                    ? "it has more than three numbers, so its position is in doubt. Add a header "
                      "such as name,x,y,z,weight, and quote any cell with a comma or a space in it."
                    : "it does not have three finite numbers side by side. Write a name, then x, "
                      "y and z.");
    }
    for (const TableCell& cell : Cells(first, end)) add_number(row, cell);
    const std::string before = joined({cells.begin(), first});
    names_.push_back(before.empty() ? joined({end, cells.end()}) : before);
  }

  /// Whether a first column of numbers names the rows, and is not the x before y, z and a weight.
  [[nodiscard]] bool are_rows_numbered() {
    if (!are_rows_numbered_) {
      std::map<std::string, int> counts;
      are_rows_numbered_ = std::ranges::all_of(rows_, [&](const TableRow* row) {
        const TableCell& cell = row->cells.front();
        return (!cell.number || is_whole_number(cell)) && ++counts[cell.text] == 1;
      });
    }
    return *are_rows_numbered_;
  }

  static Cells without_remark(Cells cells) {
    return {cells.begin(), std::ranges::find_if(cells, [](const TableCell& cell) {
              return !cell.is_quoted && cell.text.starts_with('#');
            })};
  }

  /// Beside decimal points, a comma may part thousands.
  void add_number(const TableRow& row, const TableCell& cell) {
    if (const std::size_t at = cell.text.find_first_of(".,"); at != std::string::npos) {
      if (decimal_mark_.value_or(cell.text[at]) != cell.text[at])
        fail(row, "the numbers have both points and commas. Write them with decimal points alone.");
      decimal_mark_ = cell.text[at];
    }
    numbers_.push_back(cell.number.value_or(0));
  }

  const std::string& file_;
  TextTable table_;
  const TableRow* header_ = nullptr;
  std::vector<const TableRow*> rows_;
  std::size_t width_ = 0;
  AxisColumns axes_{};
  std::optional<std::size_t> name_column_;
  std::optional<bool> are_rows_numbered_;
  std::optional<char> decimal_mark_;
  std::vector<double> numbers_;
  std::vector<std::string> names_;
};

void require_plain_text(std::string_view text, const std::string& name) {
  if (text.find('\0') != std::string_view::npos)
    throw InputError(name + ": it is UTF-16, or not text at all. Save it as UTF-8.");
}

}  // namespace

Geometry parse_landmark_table(std::string_view text, const std::string& name) {
  require_plain_text(text, name);
  return LandmarkTable(text, name).read();
}

Geometry parse_landmark_json(std::string_view text, const std::string& name) {
  require_plain_text(text, name);
  const auto fail = [&](std::string_view cause) {
    throw InputError(
        fmt::format(R"({}: {}. Write landmarks as {{"nose": [0, 1.5, 0.1], ...}}.)", name, cause));
  };
  google::protobuf::Struct object;
  if (const auto status = google::protobuf::util::JsonStringToMessage(std::string(text), &object);
      !status.ok()) {
    const std::string said = status.message().ToString();
    fail(fmt::format("it is not a JSON object ({})", printable(said.substr(0, said.find('\n')))));
  }
  if (object.fields().empty()) fail("it holds no landmarks");
  std::vector<double> numbers;
  std::vector<std::string> names;
  for (const auto& [key, value] : std::map<std::string, google::protobuf::Value>(
           object.fields().begin(), object.fields().end())) {
    const auto& list = value.list_value().values();
    if (list.size() != 3 || !std::ranges::all_of(list, &google::protobuf::Value::has_number_value))
      fail(fmt::format("\"{}\" is not a list of three numbers", printable(key.substr(0, 40))));
    for (const auto& number : list) numbers.push_back(number.number_value());
    names.push_back(key);
  }
  return named_points(name, numbers, std::move(names));
}

}  // namespace sinew::formats
