#include "client/formats/obj/patch.h"

#include <cmath>

#include "client/formats/obj/spelling.h"
#include "client/formats/obj/statements.h"
#include "client/formats/obj/writer.h"

namespace sinew::formats {
namespace {

/// The `vt` or the `vn` statements of a patched file. Each takes the value of the first corner that
/// uses it, and a corner that needs another value gets a new statement.
class PatchedPool {
 public:
  PatchedPool(const ObjDocument& file, const ObjPatch& patch, std::size_t sort)
      : is_normal_(sort == 2),
        width_(is_normal_ ? 3 : 2),
        old_values_(is_normal_ ? file.normals : file.uvs),
        corner_values_(patch.corner_values[sort - 1]),
        values_(old_values_),
        is_kept_(file.count_of(sort), !patch.is_cut) {
    if (is_normal_) {
      auto normals = Points::Map(values_.data(), 3, file.count_of(sort));
      normals = (patch.turn.cast<float>() * normals).eval();
    }
    // Corners are visited backwards, so a value that several share is that of the first.
    for_each_kept_corner(file.faces, patch.keeps_face, sort, [&](std::size_t corner, int index) {
      is_kept_[index] = true;
      if (!corner_values_.empty())
        std::copy_n(&corner_values_[width_ * corner], width_, &values_[width_ * index]);
    });
    for_each_kept_corner(file.lines, patch.keeps_line, sort,
                         [&](std::size_t /*corner*/, int index) { is_kept_[index] = true; });
  }

  /// Passes the next statement. False if it is left out. `changed` gets its numbers if they differ.
  bool pass_statement(std::string& changed) {
    const std::size_t index = numbers_.size();
    numbers_.push_back(is_kept_[index] ? ++count_ : 0);
    if (value_in(values_, index) != value_in(old_values_, index))
      append_value(value_in(values_, index), changed);
    return is_kept_[index];
  }

  /// The number for a corner whose index was `index`, or 0 for none. Any new statement is appended
  /// to `added`, which must go before the corner, and after the statements that have been passed.
  int number_for(int index, std::optional<std::size_t> face_corner, std::string_view line_end,
                 std::string& added) {
    const bool has_own = face_corner && !corner_values_.empty();
    if (!has_own && index < 0) return 0;
    const ObjValue wanted =
        has_own ? value_in(corner_values_, *face_corner) : value_in(values_, index);
    if (index >= 0 && index < std::ssize(numbers_) && is_near(wanted, value_in(values_, index)))
      return numbers_[index];
    const auto [entry, is_new] = added_numbers_.try_emplace(wanted, count_ + 1);
    if (is_new) {
      ++count_;
      added += is_normal_ ? "vn" : "vt";
      append_value(wanted, added);
      added += line_end;
    }
    return entry->second;
  }

  [[nodiscard]] bool has_added() const { return !added_numbers_.empty(); }

 private:
  template <class Visit>
  static void for_each_kept_corner(const ObjElements& elements, const std::vector<bool>& keeps,
                                   std::size_t sort, const Visit& visit) {
    for (int element = elements.count() - 1; element >= 0; --element) {
      for (int k = elements.offsets[element + 1] - 1; k >= elements.offsets[element]; --k) {
        if (keeps[element] && elements.indices[sort][k] >= 0) visit(k, elements.indices[sort][k]);
      }
    }
  }

  [[nodiscard]] ObjValue value_in(const std::vector<float>& values, std::size_t index) const {
    ObjValue value{};
    std::copy_n(&values[width_ * index], width_, value.begin());
    return value;
  }

  /// Normals that turn together differ by rounding, and stay one. This is 0.03 degrees.
  [[nodiscard]] bool is_near(const ObjValue& a, const ObjValue& b) const {
    constexpr float kSameNormal = 5e-4F;
    return is_normal_ ? std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) <= kSameNormal : a == b;
  }

  void append_value(const ObjValue& value, std::string& out) const {
    for (std::size_t k = 0; k < width_; ++k) append_obj_number(' ', value[k] + 0.0F, out);
  }

  bool is_normal_;
  std::size_t width_;
  const std::vector<float>& old_values_;
  const std::vector<float>& corner_values_;
  std::vector<float> values_;
  std::vector<bool> is_kept_;
  std::vector<int> numbers_;  // Of the statements that have been passed.
  ObjValueNumbers added_numbers_;
  int count_ = 0;
};

class ObjPatcher {
 public:
  ObjPatcher(std::string_view text, const ObjDocument& file, const ObjPatch& patch)
      : text_(text),
        file_(file),
        patch_(patch),
        statements_(text),
        copied_(text.begin()),
        pools_{PatchedPool(file, patch, 1), PatchedPool(file, patch, 2)} {
    const std::size_t first_end = std::min(text.find_first_of("\r\n"), text.size());
    if (text.substr(first_end).starts_with("\r\n")) line_end_ = "\r\n";
    vertex_numbers_.reserve(patch.keeps_vertex.size());
    for (int count = 0; const bool is_kept : patch.keeps_vertex)
      vertex_numbers_.push_back(is_kept ? ++count : 0);
    out_.reserve(text.size() + text.size() / 4);
  }

  std::string finish() && {
    while (statements_.next()) pass_statement();
    insert_added(text_.end());
    if (patch_.is_cut) append_creases();
    return std::move(out_);
  }

 private:
  void copy_up_to(const char* end) {
    out_.append(copied_, end);
    copied_ = end;
  }

  void drop_statement() {
    copy_up_to(statements_.whole().begin());
    copied_ = statements_.whole().end();
  }

  /// Puts `new_words_`, each with a space before it, in place of up to `count` words.
  void replace_words(std::size_t first, std::size_t count) {
    const auto& words = statements_.words();
    copy_up_to(words[first - 1].end());
    out_ += new_words_;
    copied_ = words[std::min(first + count, words.size()) - 1].end();
  }

  /// New UVs and normals go after the last vertex data that came before the faces that need them.
  void insert_added(const char* here) {
    copy_up_to(here);
    out_.insert(place_for_added_, added_);
    added_.clear();
  }

  void pass_statement() {
    new_words_.clear();
    const std::string lowered = statements_.keyword();
    const std::string_view keyword = lowered;
    const auto words = statements_.arguments();
    if (keyword == "v" || keyword == "vt" || keyword == "vn") {
      if (!added_.empty()) insert_added(statements_.whole().begin());
      keyword == "v" ? pass_vertex() : pass_value(keyword == "vt" ? 0 : 1);
      place_for_added_ = out_.size() + (statements_.whole().end() - copied_);
    } else if ((keyword == "f" || keyword == "l") && is_obj_element(keyword == "f", words.size())) {
      pass_element(keyword == "f");
    } else if (keyword == "curv" && words.size() > 2) {
      ++next_line_;
    } else if (keyword == "mtllib" && patch_.libraries && !words.empty()) {
      new_words_ = ' ' + patch_.libraries(words);
      replace_words(1, words.size());
    } else if (patch_.is_cut && is_left_over(keyword)) {
      drop_statement();
    }
  }

  void pass_vertex() {
    const std::size_t vertex = next_vertex_++;
    if (!patch_.keeps_vertex[vertex]) return drop_statement();
    const Vec3 position = patch_.positions.col(static_cast<Eigen::Index>(vertex));
    const Vec3 old = Vec3::Map(&file_.positions[3 * vertex]);
    const bool has_moved =
        patch_.has_float_precision ? position.cast<float>() != old.cast<float>() : position != old;
    if (!has_moved && patch_.colours.empty()) return;
    for (const double number : position) {
      if (patch_.has_float_precision) {
        append_obj_number(' ', static_cast<float>(number), new_words_);
      } else {
        // Fifteen digits hide the rounding of a change of units.
        fmt::format_to(std::back_inserter(new_words_), " {:.15g}", number + 0.0);
      }
    }
    if (patch_.colours.empty()) return replace_words(1, 3);
    for (const float number : std::span(patch_.colours).subspan(3 * vertex, 3))
      append_obj_number(' ', number, new_words_);
    replace_words(1, 6);
  }

  void pass_value(std::size_t pool) {
    if (!pools_[pool].pass_statement(new_words_)) return drop_statement();
    if (!new_words_.empty()) replace_words(1, pool == 0 ? 2 : 3);
  }

  void pass_element(bool is_face) {
    const ObjElements& elements = is_face ? file_.faces : file_.lines;
    const int element = is_face ? next_face_++ : next_line_++;
    if (!(is_face ? patch_.keeps_face : patch_.keeps_line)[element]) return drop_statement();
    const std::size_t first = elements.offsets[element];
    const std::size_t count = elements.offsets[element + 1] - first;
    const bool is_flipped = is_face && patch_.flips_faces;
    bool is_same = !is_flipped;
    numbers_.resize(count);
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t corner = first + (is_flipped ? (count - k) % count : k);
      numbers_[k][0] = vertex_numbers_[elements.indices[0][corner]];
      for (std::size_t sort = 1; sort < 3; ++sort) {
        numbers_[k][sort] = pools_[sort - 1].number_for(
            elements.indices[sort][corner], is_face ? std::optional(corner) : std::nullopt,
            line_end_, added_);
      }
      for (std::size_t sort = 0; sort < 3; ++sort)
        is_same = is_same && numbers_[k][sort] == elements.indices[sort][corner] + 1;
    }
    // A negative number counts back over statements that may have come or gone.
    const bool has_shifted = patch_.is_cut || pools_[0].has_added() || pools_[1].has_added();
    if (is_same && !(has_shifted && statements_.whole().find('-') != std::string_view::npos))
      return;
    for (const auto& [vertex, uv, normal] : numbers_)
      append_obj_corner(vertex, uv, normal, new_words_);
    replace_words(1, count);
  }

  /// Whether a statement of a cut file has nothing left to apply to, or is written again later.
  bool is_left_over(std::string_view keyword) {
    const auto words = statements_.arguments();
    if (keyword == "t") return !words.empty() && (words[0] == "crease" || words[0] == "corner");
    const auto* label = std::ranges::find(kObjLabelKeywords, keyword);
    if (label == kObjLabelKeywords.end()) return keyword == "f" || keyword == "l";
    const std::size_t sort = label - kObjLabelKeywords.begin();
    const std::size_t run = next_label_[sort]++;
    const auto keeps_any = [&](const ObjElements& elements, const std::vector<bool>& keeps) {
      const std::vector<int>& starts = elements.label_starts[sort];
      const auto end = run + 1 < starts.size() ? keeps.begin() + starts[run + 1] : keeps.end();
      return std::find(keeps.begin() + starts[run], end, true) != end;
    };
    return !keeps_any(file_.faces, patch_.keeps_face) && !keeps_any(file_.lines, patch_.keeps_line);
  }

  void append_creases() {
    Creases creases = patch_.creases;
    for (int& vertex : creases.indices) vertex = vertex_numbers_[vertex] - 1;
    for (int& vertex : creases.corner_indices) vertex = vertex_numbers_[vertex] - 1;
    if (!out_.ends_with('\n') && !out_.ends_with('\r')) out_ += line_end_;
    append_crease_tags(creases, line_end_, out_);
  }

  std::string_view text_;
  const ObjDocument& file_;
  const ObjPatch& patch_;
  ObjStatements statements_;
  const char* copied_;  // The text before it has been dealt with.
  std::array<PatchedPool, 2> pools_;
  std::string_view line_end_ = "\n";
  std::vector<int> vertex_numbers_;
  std::string out_;
  std::string new_words_;
  std::vector<std::array<int, 3>> numbers_;
  std::string added_;
  std::size_t place_for_added_ = 0;
  std::size_t next_vertex_ = 0;
  int next_face_ = 0;
  int next_line_ = 0;
  std::array<std::size_t, 3> next_label_{};
};

}  // namespace

std::string patched_obj(std::string_view text, const ObjDocument& file, const ObjPatch& patch) {
  return ObjPatcher(text, file, patch).finish();
}

}  // namespace sinew::formats
