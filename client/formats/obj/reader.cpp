#include <Eigen/Geometry>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "client/formats/binary_file.h"
#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/obj/statements.h"
#include "client/formats/text.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

/// The faces, the lines or the points of a file.
struct Elements {
  std::vector<std::int32_t> offsets = {0};
  std::array<std::vector<std::int32_t>, 3> indices;  // Of position, UV and normal; -1 for none.
  std::array<std::vector<std::int32_t>, 3> labels;   // Of object, group and material.
  std::array<int, 3> highest_index = {-1, -1, -1};
  std::array<int, 3> line_of_highest{};

  [[nodiscard]] int count() const { return static_cast<int>(offsets.size()) - 1; }
};

constexpr std::array<std::string_view, 3> kLabelKeywords = {"o", "g", "usemtl"};
constexpr std::array<const char*, 3> kLabelAttributes = {"object", "group", "material"};

class ObjParser {
 public:
  ObjParser(std::string_view text, const std::string& name, Warnings& warnings)
      : statements_(text), name_(name), warnings_(warnings) {
    check_obj_start(text, name);
    // Room that stays unused costs no memory, whereas growing copies everything.
    constexpr std::size_t kLettersPerNumber = 8;
    positions_.reserve(text.size() / kLettersPerNumber);
    while (statements_.next()) read_statement();
  }

  Geometry finish(Kind preferred) {
    if (vertex_count() == 0) {
      throw InputError(fmt::format("{}: it holds no vertices. Export it again as OBJ.", name_));
    }
    require_indices_in_range(faces_);
    require_indices_in_range(lines_);
    if (skipped_faces_ > 0)
      warn(fmt::format("{} faces have under three corners and are left out", skipped_faces_));

    Geometry geometry{.source = name_};
    // A few loose edges do not turn hair cards into curves.
    const bool wants_lines =
        preferred == Kind::kCurves && 50 * lines_.offsets.back() > faces_.offsets.back();
    if (lines_.count() > 0 && (wants_lines || faces_.count() == 0)) {
      if (!curve_fault_.empty()) {
        throw InputError(
            fmt::format("{}: {}. Export polylines, or Bézier curves or B-splines of degree 3.",
                        name_, curve_fault_));
      }
      geometry.kind = Kind::kCurves;
      geometry.basis = basis_;
      join_edges();
    } else if (faces_.count() > 0) {
      geometry.kind = Kind::kMesh;
    }
    Elements& elements = geometry.kind == Kind::kCurves ? lines_ : faces_;
    if (geometry.kind == Kind::kCurves && faces_.count() > 0) {
      warn(fmt::format("it holds both lines and faces; its {} faces are left out", faces_.count()));
      drop_unused_vertices(elements);
    }
    geometry.set_positions(Positions::Map(positions_.data(), 3, vertex_count()));
    geometry.offsets = std::move(elements.offsets);
    geometry.corners = std::move(elements.indices[0]);
    add_attributes(elements, geometry);
    check_unused_vertices(geometry);
    return geometry;
  }

 private:
  [[noreturn]] void fail(std::string_view cause, int line = 0) const {
    throw InputError(fmt::format("{}: line {}: {}. Repair that line, or export the file again.",
                                 name_, line > 0 ? line : statements_.line(), cause));
  }
  void warn(std::string_view text) { warnings_.push_back(fmt::format("{}: {}.", name_, text)); }
  static std::string quoted(std::string_view word) {
    return '"' + printable(word.substr(0, 40)) + '"';
  }
  [[nodiscard]] int vertex_count() const { return static_cast<int>(positions_.size() / 3); }
  [[nodiscard]] int count_of(std::size_t sort) const {
    return sort == 0 ? vertex_count()
                     : static_cast<int>(sort == 1 ? uvs_.size() / 2 : normals_.size() / 3);
  }

  [[nodiscard]] double number(std::size_t k) const {
    const auto& words = statements_.words();
    if (k >= words.size())
      fail(fmt::format("{} has too few numbers, so the file may be cut off", quoted(words[0])));
    const std::string_view word = words[k].substr(words[k].starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc() || end != word.end()) {
      fail(fmt::format("{} is not a number{}", quoted(word),
                       word.find(',') == std::string_view::npos
                           ? ""
                           : " (OBJ has decimal points, and no commas)"));
    }
    return value;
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
      throw InputError(fmt::format("{}: it has over {} {}. Split it.", name_, most, what));
  }

  void read_vertex() {
    require_at_most(kMostFilePoints, positions_.size() / 3 + 1, "vertices");
    for (std::size_t k = 1; k <= 3; ++k) {
      if (!std::isfinite(positions_.emplace_back(number(k)))) {
        fail(fmt::format("vertex {} has the coordinate {}, which is not finite (NaN or infinity)",
                         (positions_.size() + 2) / 3, quoted(statements_.words()[k])));
      }
    }
    if (statements_.words().size() < 7) return;
    colours_.resize(positions_.size() - 3, 1);
    for (std::size_t k = 4; k <= 6; ++k) colours_.push_back(static_cast<float>(number(k)));
  }

  void read_corner(std::string_view word, Elements& elements) const {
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
      if ((sort == 0 && index == 0) || index < -count_of(sort)) {
        fail(fmt::format("{} names no vertex, as OBJ counts from 1", quoted(word)));
      }
      index = index < 0 ? index + count_of(sort) : index - 1;
      elements.indices[sort].push_back(index);
      if (index > elements.highest_index[sort]) {
        elements.highest_index[sort] = index;
        elements.line_of_highest[sort] = statements_.line();
      }
    }
  }

  void add_element(std::span<const std::string_view> corners, Elements& elements) {
    if (corners.empty()) return;
    require_at_most(kMostFileCorners, elements.indices[0].size() + corners.size(), "corners");
    for (const std::string_view corner : corners) read_corner(corner, elements);
    elements.offsets.push_back(static_cast<int>(elements.indices[0].size()));
    for (std::size_t k = 0; k < 3; ++k) elements.labels[k].push_back(current_label_[k]);
  }

  void add_free_form_curve(std::span<const std::string_view> corners) {
    const bool is_bezier = curve_type_ == "bezier";
    const bool is_straight = curve_type_.empty() || curve_degree_ == "1";
    if (!is_straight && (curve_degree_ != "3" || !(is_bezier || curve_type_ == "bspline")) &&
        curve_fault_.empty()) {
      curve_fault_ = fmt::format("line {}: the curve has cstype {} and deg {}", statements_.line(),
                                 quoted(curve_type_), quoted(curve_degree_));
    }
    if (!is_straight) basis_ = is_bezier ? Basis::kBezier : Basis::kBSpline;
    add_element(corners, lines_);
  }

  void read_statement() {
    const auto& words = statements_.words();
    ends_unfinished_ = statements_.is_unfinished();
    if (words[0] == "v") return read_vertex();
    const std::string lowered = lower_case(std::string(words[0]));
    const std::string_view keyword = lowered;
    const auto arguments = std::span(words).subspan(1);
    if (keyword == "v") {
      read_vertex();
    } else if (keyword == "vt") {
      read_optional_numbers(2, uvs_);
    } else if (keyword == "vn") {
      read_optional_numbers(3, normals_);
    } else if (keyword == "f" && arguments.size() < 3) {
      if (ends_unfinished_) fail("the file is cut off in the middle of a face");
      ++skipped_faces_;
    } else if (keyword == "f" || keyword == "l") {
      add_element(arguments, keyword == "f" ? faces_ : lines_);
    } else if (keyword == "curv" && arguments.size() > 2) {
      add_free_form_curve(arguments.subspan(2));
    } else if (keyword == "cstype" && !arguments.empty()) {
      curve_type_ = words.back();
    } else if (keyword == "deg" && !arguments.empty()) {
      curve_degree_ = arguments.front();
    } else if (keyword == "mtllib") {
      material_libraries_.push_back(fmt::format("{}", fmt::join(arguments, " ")));
    } else if (const auto* label = std::ranges::find(kLabelKeywords, keyword);
               label != kLabelKeywords.end()) {
      const auto k = label - kLabelKeywords.begin();
      const auto entry = label_numbers_[k].try_emplace(fmt::format("{}", fmt::join(arguments, " ")),
                                                       label_numbers_[k].size());
      current_label_[k] = entry.first->second;
    } else if (!std::ranges::all_of(keyword, [](char c) {
                 return (c >= 'a' && c <= 'z') || c == '_' || c == '2';
               })) {
      fail(fmt::format("{} is not an OBJ statement, so the file is damaged", quoted(words[0])));
    }
  }

  void require_indices_in_range(const Elements& elements) const {
    if (elements.highest_index[0] < vertex_count()) return;
    fail(fmt::format("it names vertex {}, but the file has {}", elements.highest_index[0] + 1,
                     vertex_count()),
         elements.line_of_highest[0]);
  }

  void join_edges() {
    if (lines_.offsets.back() != 2 * lines_.count() ||
        std::ranges::adjacent_find(lines_.offsets, [](int a, int b) { return b - a != 2; }) !=
            lines_.offsets.end()) {
      return;
    }
    const auto chains = chain_edges(lines_.indices[0], vertex_count());
    if (std::ssize(chains) == lines_.count()) return;
    std::vector<int> edge_of_point(vertex_count());
    for (int end = 0; end < lines_.offsets.back(); ++end)
      edge_of_point[lines_.indices[0][end]] = end / 2;
    Elements joined;
    for (const auto& chain : chains) {
      std::ranges::copy(chain, std::back_inserter(joined.indices[0]));
      joined.offsets.push_back(static_cast<int>(joined.indices[0].size()));
      for (std::size_t k = 0; k < 3; ++k)
        joined.labels[k].push_back(lines_.labels[k][edge_of_point[chain[1]]]);
    }
    lines_ = std::move(joined);
  }

  void drop_unused_vertices(Elements& elements) {
    std::vector<int> renumbered(vertex_count(), -1);
    for (const int vertex : elements.indices[0]) renumbered[vertex] = 0;
    if (!colours_.empty()) colours_.resize(positions_.size(), 1);
    int kept = 0;
    for (int vertex = 0; vertex < std::ssize(renumbered); ++vertex) {
      if (renumbered[vertex] < 0) continue;
      std::copy_n(&positions_[3L * vertex], 3, &positions_[3L * kept]);
      if (!colours_.empty()) std::copy_n(&colours_[3L * vertex], 3, &colours_[3L * kept]);
      renumbered[vertex] = kept++;
    }
    positions_.resize(3L * kept);
    for (int& vertex : elements.indices[0]) vertex = renumbered[vertex];
  }

  void add_corner_attribute(const Elements& elements, std::size_t sort, Geometry& geometry) {
    const std::string name = sort == 1 ? "uv" : "normal";
    const int width = sort == 1 ? 2 : 3;
    if (elements.highest_index[sort] < 0) return;
    if (elements.highest_index[sort] >= count_of(sort)) {
      return warn(fmt::format("line {} names a {} that is not there, so all are left out",
                              elements.line_of_highest[sort], name));
    }
    const std::vector<float>& pool = sort == 1 ? uvs_ : normals_;
    std::vector<float> values(elements.indices[sort].size() * width);
    for (std::size_t corner = 0; corner < elements.indices[sort].size(); ++corner) {
      const int index = elements.indices[sort][corner];
      if (index >= 0) std::copy_n(&pool[1L * width * index], width, &values[width * corner]);
    }
    geometry.attributes.push_back({name, Domain::kCorner, width, std::move(values)});
  }

  /// Where only some faces have them, the rest would be left with normals of no length.
  static void fill_in_normals(const std::vector<std::int32_t>& indices, Geometry& mesh) {
    const auto given = std::ranges::find(mesh.attributes, "normal", &Attribute::name);
    if (mesh.kind != Kind::kMesh || given == mesh.attributes.end() ||
        std::ranges::count(indices, -1) == 0)
      return;
    auto& normals = std::get<std::vector<float>>(given->values);
    for (int face = 0; face < mesh.element_count(); ++face) {
      const Points corners = mesh.points(Eigen::all, mesh.element(face));
      Vec3 area = Vec3::Zero();
      for (Eigen::Index k = 2; k < corners.cols(); ++k) {
        const Vec3 before = (corners.col(k - 1) - corners.col(0)).cast<double>();
        area += before.cross((corners.col(k) - corners.col(0)).cast<double>());
      }
      for (int corner = mesh.offsets[face]; corner < mesh.offsets[face + 1]; ++corner) {
        if (indices[corner] < 0)
          Eigen::Vector3f::Map(&normals[3L * corner]) = area.normalized().cast<float>();
      }
    }
  }

  void add_attributes(Elements& elements, Geometry& geometry) {
    if (!colours_.empty()) {
      colours_.resize(positions_.size(), 1);
      geometry.attributes.push_back({"color", Domain::kPoint, 3, std::move(colours_)});
    }
    add_corner_attribute(elements, 1, geometry);
    add_corner_attribute(elements, 2, geometry);
    fill_in_normals(elements.indices[2], geometry);
    for (std::size_t k = 0; k < 3; ++k) {
      if (std::ranges::count(elements.labels[k], 0) == geometry.element_count()) continue;
      std::vector<std::string> names(label_numbers_[k].size());
      for (const auto& [label, index] : label_numbers_[k]) names[index] = label;
      geometry.attributes.push_back({kLabelAttributes[k], Domain::kElement, 1,
                                     std::move(elements.labels[k]), std::move(names)});
    }
    if (!material_libraries_.empty()) {
      geometry.attributes.push_back({"material_library", Domain::kConstant, 1,
                                     std::vector<std::int32_t>{0}, material_libraries_});
    }
  }

  void check_unused_vertices(const Geometry& geometry) {
    if (geometry.kind == Kind::kPoints) return;
    std::vector<bool> is_used(geometry.point_count());
    for (const int point : geometry.corners) is_used[point] = true;
    if (geometry.kind == Kind::kMesh) {
      for (const int point : lines_.indices[0]) is_used[point] = true;
    }
    const auto unused = std::ranges::count(is_used, false);
    if (unused == 0) return;
    if (ends_unfinished_ && unused >= 8) {
      fail(fmt::format("the file stops in mid-line with {} vertices still unused, so it is cut off",
                       unused));
    }
    warn(fmt::format("{} of its {} vertices are in no face or line, the first being vertex {}",
                     unused, is_used.size(),
                     std::ranges::find(is_used, false) - is_used.begin() + 1));
  }

  ObjStatements statements_;
  const std::string& name_;
  Warnings& warnings_;
  std::vector<double> positions_;
  std::vector<float> colours_;
  std::vector<float> uvs_;
  std::vector<float> normals_;
  Elements faces_;
  Elements lines_;
  Basis basis_ = Basis::kLinear;
  std::string curve_type_;
  std::string curve_degree_ = "3";
  std::string curve_fault_;  // It matters only if the curves are what is taken.
  using LabelNumbers = std::map<std::string, int>;
  std::array<LabelNumbers, 3> label_numbers_ = {LabelNumbers{{"", 0}}, LabelNumbers{{"", 0}},
                                                LabelNumbers{{"", 0}}};
  std::array<int, 3> current_label_{};
  std::vector<std::string> material_libraries_;
  int skipped_faces_ = 0;
  bool ends_unfinished_ = false;
};

}  // namespace

void check_obj_start(std::string_view start, const std::string& name) {
  if (start.find('\0') == std::string_view::npos) return;
  throw InputError(
      fmt::format("{}: it is binary, UTF-16 or damaged. Export it as plain-text OBJ.", name));
}

Geometry parse_obj(std::string_view text, const std::string& name, Kind preferred,
                   Warnings& warnings) {
  return ObjParser(text, name, warnings).finish(preferred);
}

}  // namespace sinew::formats
