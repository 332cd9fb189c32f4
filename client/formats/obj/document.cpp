#include "client/formats/obj/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "client/formats/binary_file.h"
#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/input_limits.h"
#include "client/formats/obj/spelling.h"
#include "client/formats/obj/statements.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

double number_or_nan(std::string_view word) {
  return number_in_word(word).value_or(std::numeric_limits<double>::quiet_NaN());
}

std::vector<double> numbers_or_nans(std::span<const std::string_view> words) {
  std::vector<double> numbers(words.size());
  std::ranges::transform(words, numbers.begin(), number_or_nan);
  return numbers;
}

/// OpenSubdiv's `t crease I/F/S` and `t corner I/F/S` have I vertices, counting from 0, and then F
/// sharpnesses. A crease's vertices are pairs, or a chain if their count is odd.
bool add_sharpness_tag(std::span<const std::string_view> words, Creases& creases) {
  constexpr double kInfinitelySharp = 10;
  if (words.size() < 4) return false;
  const std::size_t count =
      number_in_word<std::size_t>(words[1].substr(0, words[1].find('/'))).value_or(0);
  const bool is_crease = words[0] == "crease";
  if (count < (is_crease ? 2 : 1) || count > words.size() - 3) return false;
  std::vector<std::int32_t> vertices(count);
  for (std::size_t k = 0; k < count; ++k)
    vertices[k] = number_in_word<std::int32_t>(words[2 + k]).value_or(-1);
  const std::vector<double> given = numbers_or_nans(words.subspan(2 + count));
  if (std::ranges::any_of(given, [](double own) { return std::isnan(own); })) return false;
  const std::size_t step = is_crease && count % 2 == 0 ? 2 : 1;
  for (std::size_t k = 0; k + (is_crease ? 1 : 0) < count; k += step) {
    const double value = given[std::min(k / step, given.size() - 1)];
    const auto sharpness = static_cast<float>(std::clamp(value, 0.0, kInfinitelySharp));
    if (is_crease) {
      creases.indices.insert(creases.indices.end(), {vertices[k], vertices[k + 1]});
      creases.lengths.push_back(2);
      creases.sharpnesses.push_back(sharpness);
    } else {
      creases.corner_indices.push_back(vertices[k]);
      creases.corner_sharpnesses.push_back(sharpness);
    }
  }
  return true;
}

class ObjParser {
 public:
  ObjParser(std::string_view text, const std::string& name)
      : statements_(text), file_{.name = name} {
    check_obj_start(text, name);
    // Room that stays unused costs no memory, whereas growing copies everything.
    constexpr std::size_t kLettersPerNumber = 8;
    file_.positions.reserve(text.size() / kLettersPerNumber);
    file_.has_fixed_numbers = has_polypaint(text);
    for (std::size_t k = 0; k < 3; ++k) label_of(k, "");
  }

  ObjDocument read() && {
    while (statements_.next()) read_statement();
    const std::size_t count = file_.vertex_count();
    if (count == 0)
      throw InputError(
          fmt::format("{}: it holds no vertices. Export it again as OBJ.", file_.name));
    require_indices_in_range(file_.faces);
    require_indices_in_range(file_.lines);
    if (!file_.weights.empty()) file_.weights.resize(count, 1);
    if (!file_.colours.empty()) file_.colours.resize(3 * count, 1);
    if (!file_.alphas.empty()) file_.alphas.resize(count, 1);
    return std::move(file_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { file_.fail(statements_.line(), cause); }
  static std::string quoted(std::string_view word) {
    return '"' + printable(word.substr(0, 40)) + '"';
  }

  [[nodiscard]] double number(std::size_t k) const {
    const auto& words = statements_.words();
    if (k >= words.size())
      fail(fmt::format("{} has too few numbers, so the file may be cut off", quoted(words[0])));
    if (const std::optional<double> value = number_in_word(words[k])) return *value;
    fail(fmt::format("{} is not a number{}", quoted(words[k]),
                     words[k].find(',') == std::string_view::npos
                         ? ""
                         : " (OBJ has decimal points, and no commas)"));
  }

  /// Exporters write NaN for the normals and UVs of empty faces, where no value matters.
  void read_optional_numbers(std::size_t count, std::vector<float>& values) const {
    for (std::size_t k = 1; k <= count; ++k) {
      const bool is_given = k < statements_.words().size() &&
                            statements_.words()[k].find('#') == std::string_view::npos;
      const auto value = static_cast<float>(is_given ? number(k) : 0);
      values.push_back(std::isfinite(value) ? value : 0);
    }
  }

  void require_at_most(std::uint64_t most, std::size_t count, std::string_view what) const {
    if (count > most)
      throw InputError(fmt::format("{}: it has over {} {}. Split it.", file_.name, most, what));
  }

  void read_vertex() {
    const std::size_t before = file_.positions.size() / 3;
    const auto& words = statements_.words();
    require_at_most(kMostFilePoints, before + 1, "vertices");
    for (std::size_t k = 1; k <= 3; ++k) {
      if (!std::isfinite(file_.positions.emplace_back(number(k)))) {
        fail(fmt::format("vertex {} has the coordinate {}, which is not finite (NaN or infinity)",
                         before + 1, quoted(words[k])));
      }
    }
    if (words.size() == 5) {
      file_.weights.resize(before, 1);
      file_.weights.push_back(number_or_nan(words[4]));
    }
    if (words.size() < 7) return;
    file_.colours.resize(3 * before, 1);
    for (std::size_t k = 4; k <= 6; ++k) file_.colours.push_back(static_cast<float>(number(k)));
    if (words.size() != 8) return;
    file_.alphas.resize(before, 1);
    file_.alphas.push_back(static_cast<float>(number(7)));
  }

  void read_corner(std::string_view word, ObjElements& elements) const {
    std::string_view rest = word;
    for (std::size_t sort = 0; sort < 3; ++sort) {
      if (sort > 0 && rest.empty()) {
        elements.indices[sort].push_back(-1);
        continue;
      }
      const std::string_view digits(rest.begin(), std::ranges::find(rest, '/'));
      rest.remove_prefix(std::min(rest.size(), digits.size() + 1));
      int index = 0;
      const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
      if ((sort == 0 || !digits.empty()) && (error != std::errc() || end != digits.end())) {
        fail(fmt::format("{} is not a vertex number", quoted(word)));
      }
      if ((sort == 0 && index == 0) || index < -file_.count_of(sort)) {
        fail(fmt::format("{} names no vertex, as OBJ counts from 1", quoted(word)));
      }
      index = index < 0 ? index + file_.count_of(sort) : index - 1;
      elements.indices[sort].push_back(index);
      if (index > elements.highest_index[sort]) {
        elements.highest_index[sort] = index;
        elements.line_of_highest[sort] = statements_.line();
      }
    }
  }

  void add_element(std::span<const std::string_view> corners, ObjElements& elements) {
    require_at_most(kMostFileCorners, elements.indices[0].size() + corners.size(), "corners");
    for (const std::string_view corner : corners) read_corner(corner, elements);
    elements.offsets.push_back(static_cast<int>(elements.indices[0].size()));
    for (std::size_t k = 0; k < 3; ++k) elements.labels[k].push_back(current_label_[k]);
  }

  void read_face() {
    if (!is_obj_element(true, statements_.arguments().size())) {
      if (statements_.is_unfinished()) fail("the file is cut off in the middle of a face");
      ++file_.skipped_faces;
      return;
    }
    add_element(statements_.arguments(), file_.faces);
    file_.smoothing_groups.push_back(smoothing_group_);
  }

  int label_of(std::size_t sort, const std::string& name) {
    const auto [entry, is_new] =
        label_numbers_[sort].try_emplace(name, label_numbers_[sort].size());
    if (is_new) file_.label_names[sort].push_back(name);
    return entry->second;
  }

  void read_label(std::size_t sort) {
    const std::string name = statements_.name();
    current_label_[sort] = label_of(sort, name == kNoObjMaterial ? "" : name);
    for (ObjElements* elements : {&file_.faces, &file_.lines})
      elements->label_starts[sort].push_back(elements->count());
  }

  void read_tag(std::span<const std::string_view> words) {
    if (words[0] == "crease" || words[0] == "corner") {
      if (!add_sharpness_tag(words, file_.creases)) file_.unread_tag_line = statements_.line();
    } else if (words[0] == "hole" || words[0].ends_with("edit")) {
      file_.has_fixed_numbers = true;
    }
  }

  /// Passes over a statement of any other sort.
  void read_free_form(std::string_view keyword, std::span<const std::string_view> words) {
    if (keyword == "curv" && words.size() > 2) {
      settings_.element = file_.lines.count();
      settings_.line = statements_.line();
      settings_.range = {number_or_nan(words[0]), number_or_nan(words[1])};
      file_.curves.push_back(settings_);
      add_element(words.subspan(2), file_.lines);
      is_in_curve_ = file_.has_fixed_numbers = true;
    } else if (keyword == "surf" || keyword == "curv2" || keyword == "end") {
      is_in_curve_ = false;
      if (keyword == "surf") file_.has_surfaces = file_.has_fixed_numbers = true;
    } else if (words.empty()) {
      return;
    } else if (keyword == "cstype") {
      settings_.type = words.back();
      settings_.is_rational = words[0] == "rat";
    } else if (keyword == "deg" || keyword == "step") {
      (keyword == "deg" ? settings_.degree : settings_.step) = number_or_nan(words[0]);
    } else if (keyword == "bmat" && words[0] == "u") {
      settings_.basis_matrix =
          std::make_shared<const std::vector<double>>(numbers_or_nans(words.subspan(1)));
    } else if (keyword == "parm" && words[0] == "u" && is_in_curve_) {
      file_.curves.back().knots = numbers_or_nans(words.subspan(1));
    }
  }

  void read_statement() {
    if (statements_.is_unfinished()) file_.unfinished_line = statements_.line();
    if (statements_.words()[0] == "v") return read_vertex();
    const std::string lowered = statements_.keyword();
    const std::string_view keyword = lowered;
    const auto words = statements_.arguments();
    if (keyword == "v") {
      read_vertex();
    } else if (keyword == "vt") {
      read_optional_numbers(2, file_.uvs);
    } else if (keyword == "vn") {
      read_optional_numbers(3, file_.normals);
    } else if (keyword == "f") {
      read_face();
    } else if (keyword == "l" && is_obj_element(false, words.size())) {
      add_element(words, file_.lines);
    } else if (keyword == "s" && !words.empty()) {
      smoothing_group_ = number_in_word<int>(words[0]).value_or(words[0] == "on" ? 1 : 0);
    } else if (keyword == "t" && !words.empty()) {
      read_tag(words);
    } else if (keyword == "p") {
      file_.has_fixed_numbers = true;
    } else if (keyword == "mtllib") {
      file_.libraries.push_back(statements_.name());
    } else if (const auto* label = std::ranges::find(kObjLabelKeywords, keyword);
               label != kObjLabelKeywords.end()) {
      read_label(label - kObjLabelKeywords.begin());
    } else if (std::ranges::all_of(keyword, [](char c) {
                 return (c >= 'a' && c <= 'z') || c == '_' || c == '2';
               })) {
      read_free_form(keyword, words);
    } else {
      fail(fmt::format("{} is not an OBJ statement, so the file is damaged",
                       quoted(statements_.words()[0])));
    }
  }

  void require_indices_in_range(const ObjElements& elements) const {
    if (elements.highest_index[0] < file_.vertex_count()) return;
    file_.fail(elements.line_of_highest[0],
               fmt::format("it names vertex {}, but the file has {}", elements.highest_index[0] + 1,
                           file_.vertex_count()));
  }

  ObjStatements statements_;
  ObjDocument file_;
  ObjCurve settings_;
  bool is_in_curve_ = false;
  int smoothing_group_ = 0;
  std::array<std::map<std::string, int>, 3> label_numbers_;
  std::array<int, 3> current_label_{};
};

}  // namespace

void ObjDocument::fail(int line, std::string_view cause) const {
  throw InputError(fmt::format("{}: line {}: {}. Repair that line, or export the file again.", name,
                               line, cause));
}

void check_obj_start(std::string_view start, const std::string& name) {
  if (start.find('\0') == std::string_view::npos) return;
  throw InputError(
      fmt::format("{}: it is binary, UTF-16 or damaged. Export it as plain-text OBJ.", name));
}

std::string read_obj_text(const std::filesystem::path& path) {
  std::string text = read_within(path, kMostInputBytes, "any file", check_obj_start);
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  return text;
}

ObjDocument parse_obj_document(std::string_view text, const std::string& name) {
  return ObjParser(text, name).read();
}

}  // namespace sinew::formats
