#include "client/formats/obj/nurbs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "client/formats/files.h"
#include "client/formats/obj/statements.h"
#include "client/formats/text.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

/// Exporters round a surface's range and its trims apart from its knots, by up to this share.
constexpr double kParameterRounding = 1e-4;
constexpr int kHighestObjDegree = 31;

/// A name stays one line of text, with no comment or continuation in it.
std::string surface_label(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < ' ' || c == '#' || c == '\\'; }, '_');
  return name;
}

NurbsSurface with_u_and_v_swapped(const NurbsSurface& surface) {
  NurbsSurface swapped{surface.name,    surface.v_order, surface.u_order,
                       surface.v_knots, surface.u_knots, surface.points};
  for (int v = 0; v < surface.v_count(); ++v) {
    for (int u = 0; u < surface.u_count(); ++u)
      swapped.points.col(u * surface.v_count() + v) = surface.points.col(v * surface.u_count() + u);
  }
  return swapped;
}

/// Boehm's insertion, which keeps the shape. `at` is strictly inside the domain.
void insert_v_knot(NurbsSurface& surface, double at) {
  std::vector<double>& knots = surface.v_knots;
  const Eigen::Index width = surface.u_count();
  const auto above = std::ranges::upper_bound(knots, at) - knots.begin();
  const auto first = above - surface.v_order + 1;
  const Eigen::Matrix4Xd old = surface.points;
  surface.points.conservativeResize(4, old.cols() + width);
  const Eigen::Index moved = old.cols() - (above - 1) * width;
  surface.points.rightCols(moved) = old.rightCols(moved);
  for (Eigen::Index point = first * width; point < above * width; ++point) {
    const Eigen::Index row = point / width;
    const double share = (at - knots[row]) / (knots[row + surface.v_order - 1] - knots[row]);
    const double weight = std::lerp(old(3, point - width), old(3, point), share);
    const double mix = share * old(3, point) / weight;
    surface.points.col(point) = (1 - mix) * old.col(point - width) + mix * old.col(point);
    surface.points(3, point) = weight;
  }
  knots.insert(knots.begin() + above, at);
}

/// Keeps the part from `low` to `high`, where that is less than the knots' own domain.
void cut_along_v(NurbsSurface& surface, double low, double high) {
  std::vector<double>& knots = surface.v_knots;
  const Eigen::Index width = surface.u_count();
  const double begin = knots[surface.v_order - 1];
  const double end = knots[surface.v_count()];
  const double slack = kParameterRounding * (end - begin);
  const auto split_row = [&](double at) {
    while (std::ranges::count(knots, at) < surface.v_order) insert_v_knot(surface, at);
    return std::ranges::lower_bound(knots, at) - knots.begin();
  };
  if (high > begin + slack && high < end - slack) {
    const auto rows = split_row(high);
    knots.resize(rows + surface.v_order);
    surface.points.conservativeResize(4, rows * width);
  }
  if (low > begin + slack && low < end - slack) {
    const auto rows = split_row(low);
    knots.erase(knots.begin(), knots.begin() + rows);
    surface.points = surface.points.rightCols(surface.points.cols() - rows * width).eval();
  }
}

class ObjSurfaceParser {
 public:
  ObjSurfaceParser(std::string_view text, const std::string& name)
      : statements_(text), nurbs_{.source = name} {}

  Nurbs read(std::vector<std::string>* warnings) {
    while (statements_.next()) read_statement();
    if (open_) fail("the last surface has no \"end\", so the file may be cut off");
    validate(nurbs_);
    for (std::size_t k = 0; k < ranges_.size(); ++k) {
      NurbsSurface& surface = nurbs_.surfaces[k];
      for (const int direction : {1, 0}) {
        cut_along_v(surface, ranges_[k](direction, 0), ranges_[k](direction, 1));
        surface = with_u_and_v_swapped(surface);
      }
    }
    if (faces_ > 0 && warnings != nullptr) {
      warnings->push_back(fmt::format("{}: its {} polygons are left out, as it holds NURBS too.",
                                      nurbs_.source, faces_));
    }
    return std::move(nurbs_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause,
                         std::string_view remedy = "Repair that line, or export it again") const {
    throw InputError(
        fmt::format("{}: line {}: {}. {}.", nurbs_.source, statements_.line(), cause, remedy));
  }
  [[nodiscard]] std::size_t word_count() const { return statements_.words().size(); }

  template <class Number = double>
  [[nodiscard]] Number number(std::size_t k) const {
    if (k >= word_count()) fail(fmt::format("\"{}\" has too few numbers", statements_.words()[0]));
    std::string_view word = statements_.words()[k];
    if (word.starts_with('+')) word.remove_prefix(1);
    if constexpr (std::is_integral_v<Number>) word = word.substr(0, word.find('/'));
    Number value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc() || end != word.end() || !std::isfinite(value))
      fail(fmt::format("\"{}\" is not a number that fits here", printable(word.substr(0, 40))));
    return value;
  }

  /// What word `k` names, counting from 1, or back from the latest.
  template <class Item>
  [[nodiscard]] const Item& item(std::size_t k, const std::vector<Item>& items,
                                 std::string_view sort) const {
    const auto given = number<std::int64_t>(k);
    const std::int64_t index = given < 0 ? given + std::ssize(items) : given - 1;
    if (index < 0 || index >= std::ssize(items))
      fail(fmt::format("it names {} {}, but {} come before it", sort, given, items.size()));
    return items[index];
  }

  void begin_surface() {
    if (open_) fail("the surface before it has no \"end\"");
    if (basis_ != "bspline" && basis_ != "bezier") {
      fail(fmt::format("the surface's \"cstype\" is \"{}\"", printable(basis_.substr(0, 40))),
           "Export it as bspline or bezier");
    }
    if (std::ranges::any_of(degrees_, [](int d) { return d < 1 || d > kHighestObjDegree; }))
      fail(fmt::format("the surface needs a \"deg\" of two from 1 to {}", kHighestObjDegree));
    Eigen::Matrix2d& range = ranges_.emplace_back();
    for (int k = 0; k < 4; ++k) range(k / 2, k % 2) = number(k + 1);
    if ((range.col(0).array() >= range.col(1).array()).any()) fail("the surface's range is empty");
    NurbsSurface& surface = nurbs_.surfaces.emplace_back();
    surface.name = object_.empty() ? group_ : object_;
    surface.u_order = degrees_[0] + 1;
    surface.v_order = degrees_[1] + 1;
    surface.points.resize(4, std::ssize(statements_.words()) - 5);
    for (Eigen::Index k = 0; k < surface.points.cols(); ++k)
      surface.points.col(k) = item(k + 5, vertices_, "vertex");
    if (!is_rational_) surface.points.row(3).setOnes();
    if (basis_ == "bezier") {
      set_knots(0, {range(0, 0), range(0, 1)});
      set_knots(1, {range(1, 0), range(1, 1)});
    }
    open_ = true;
  }

  /// A Bézier surface gives only the borders of its patches.
  void set_knots(int direction, const std::vector<double>& given) {
    NurbsSurface& surface = nurbs_.surfaces.back();
    std::vector<double>& knots = direction == 0 ? surface.u_knots : surface.v_knots;
    const int order = direction == 0 ? surface.u_order : surface.v_order;
    knots.clear();
    for (std::size_t k = 0; k < given.size(); ++k) {
      const bool is_end = k == 0 || k + 1 == given.size();
      knots.insert(knots.end(), basis_ != "bezier" ? 1 : is_end ? order : order - 1, given[k]);
    }
  }

  void read_knots() {
    std::vector<double> given(std::max<std::size_t>(word_count(), 4) - 2);
    for (std::size_t k = 0; k < given.size(); ++k) given[k] = number(k + 2);
    const std::string_view direction = statements_.words()[1];
    if (direction != "u" && direction != "v") fail("\"parm\" is along neither u nor v");
    set_knots(direction == "u" ? 0 : 1, given);
  }

  /// Rhino gives every surface a trim, which for a whole one runs round its border.
  void require_whole_surface() const {
    const Eigen::Matrix2d& range = ranges_.back();
    const Eigen::Array22d slack =
        kParameterRounding * (range.col(1) - range.col(0)).replicate(1, 2);
    const auto sides = [&](const Eigen::Vector2d& point) -> Eigen::Array<bool, 2, 2> {
      return (range.colwise() - point).array().abs() <= slack;
    };
    bool is_whole = statements_.words()[0] == "trim";
    for (std::size_t k = 3; k < word_count(); k += 3) {
      const std::vector<Eigen::Vector2d>& curve = item(k, trim_curves_, "trimming curve");
      for (std::size_t point = 1; point < curve.size(); ++point)
        is_whole = is_whole && (sides(curve[point - 1]) && sides(curve[point])).any();
    }
    if (is_whole) return;
    const std::string& name = nurbs_.surfaces.back().name;
    fail(fmt::format("surface \"{}\" is trimmed",
                     name.empty() ? std::to_string(ranges_.size()) : printable(name)),
         "Untrim it, or export it as polygons");
  }

  void read_statement() {
    const auto& words = statements_.words();
    const std::string_view keyword = words[0];
    if (keyword == "v") {
      // More numbers than four are a colour.
      const Vec3 position{number(1), number(2), number(3)};
      vertices_.emplace_back(position.x(), position.y(), position.z(),
                             word_count() == 5 ? number(4) : 1);
    } else if (keyword == "vp") {
      trim_points_.emplace_back(number(1), word_count() > 2 ? number(2) : 0);
    } else if (keyword == "o" || keyword == "g") {
      (keyword == "o" ? object_ : group_) =
          fmt::format("{}", fmt::join(std::span(words).subspan(1), " "));
    } else if (keyword == "cstype") {
      basis_ = words.back();
      is_rational_ = word_count() > 2 && words[1] == "rat";
    } else if (keyword == "deg") {
      degrees_ = {number<int>(1), word_count() > 2 ? number<int>(2) : 0};
    } else if (keyword == "curv2") {
      auto& curve = trim_curves_.emplace_back(word_count() - 1);
      for (std::size_t k = 0; k < curve.size(); ++k)
        curve[k] = item(k + 1, trim_points_, "parameter vertex");
    } else if (keyword == "surf") {
      begin_surface();
    } else if (keyword == "parm" && open_) {
      read_knots();
    } else if ((keyword == "trim" || keyword == "hole") && open_) {
      require_whole_surface();
    } else if (keyword == "end") {
      open_ = false;
    } else if (keyword == "f") {
      ++faces_;
    }
  }

  ObjStatements statements_;
  Nurbs nurbs_;
  std::vector<Eigen::Matrix2d> ranges_;  // Of each surface: a row for u and one for v.
  std::vector<Eigen::Vector4d> vertices_;
  std::vector<Eigen::Vector2d> trim_points_;
  std::vector<std::vector<Eigen::Vector2d>> trim_curves_;
  std::string object_;
  std::string group_;
  std::string_view basis_;
  bool is_rational_ = false;
  std::array<int, 2> degrees_{};
  bool open_ = false;
  int faces_ = 0;
};

bool has_surface_statement(std::string_view text) {
  if (text.find("surf") == std::string_view::npos) return false;
  for (ObjStatements statements(text); statements.next();) {
    if (statements.words()[0] == "surf") return true;
  }
  return false;
}

}  // namespace

std::string encode_nurbs(const Nurbs& nurbs) {
  validate(nurbs);
  fmt::memory_buffer text;
  const fmt::appender out(text);
  Eigen::Index written = 0;
  for (std::size_t k = 0; k < nurbs.surfaces.size(); ++k) {
    const NurbsSurface& surface = nurbs.surfaces[k];
    const std::string label = surface_label(surface.name);
    const bool is_blank = label.find_first_not_of(' ') == std::string::npos;
    fmt::format_to(out, "o {}\n", is_blank ? fmt::format("surface{}", k + 1) : label);
    for (const auto point : surface.points.colwise())
      fmt::format_to(out, "v {} {} {} {}\n", point[0], point[1], point[2], point[3]);
    fmt::format_to(out, "cstype rat bspline\ndeg {} {}\nsurf {} {} {} {}", surface.u_order - 1,
                   surface.v_order - 1, surface.u_knots[surface.u_order - 1],
                   surface.u_knots[surface.u_count()], surface.v_knots[surface.v_order - 1],
                   surface.v_knots[surface.v_count()]);
    for (Eigen::Index point = 0; point < surface.points.cols(); ++point)
      fmt::format_to(out, " {}", ++written);
    fmt::format_to(out, "\nparm u {}\nparm v {}\nend\n", fmt::join(surface.u_knots, " "),
                   fmt::join(surface.v_knots, " "));
  }
  return fmt::to_string(text);
}

std::optional<Nurbs> parse_nurbs(std::string_view text, const std::string& name,
                                 std::vector<std::string>* warnings) {
  text = without_byte_order_mark(text);
  if (!has_surface_statement(text)) return std::nullopt;
  return ObjSurfaceParser(text, name).read(warnings);
}

}  // namespace sinew::formats
