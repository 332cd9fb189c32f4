#include "client/formats/ply/reader.h"

#include "client/formats/binary_file.h"
#include "client/formats/codecs.h"
#include "client/formats/obj/statements.h"
#include "client/formats/ply/strips.h"
#include "client/formats/ply/textures.h"
#include "client/formats/polylines.h"

namespace sinew::formats {
namespace {

class PlyParser {
 public:
  PlyParser(const PlyTables& tables, const std::string& name, Warnings& warnings)
      : file_{{}, name}, warnings_(warnings), tables_(tables), geometry_{.source = name} {}

  PlyShape finish(Kind preferred) && {
    const PlyElement* vertices = element("vertex");
    if (vertices == nullptr) file_.fail("its header lists no vertex element");
    const bool has_controls = note("controls").size() == 3 && has_all(*vertices, note("controls"));
    read_positions(*vertices, has_controls);
    geometry_.kind = static_cast<Kind>(noted_choice("kind", kPlyKinds));
    geometry_.basis = static_cast<Basis>(noted_choice("basis", kPlyBases));
    if (const auto axes = noted_numbers("axes"); axes.size() == 6)
      geometry_.axes = {Vec3(axes.data()), Vec3(&axes[3])};
    read_topology(preferred);
    PlySources sources =
        add_ply_attributes(tables_, *vertices, position_names_, elements_, geometry_, warnings_);
    if (has_controls) check_control_points(*vertices);
    if (!has_controls && !note("controls").empty()) geometry_.basis = Basis::kLinear;
    std::vector<int> textures = label_by_textures(textures_named_in(tables_), geometry_);
    return {std::move(geometry_), std::move(elements_), std::move(strip_faces_), std::move(sources),
            std::move(textures)};
  }

 private:
  void read_topology(Kind preferred) {
    if (has_rows("tristrips")) {
      strip_faces_ = std::make_unique<PlyElement>(
          faces_with_strips(has_rows("face") ? element("face") : nullptr, *element("tristrips"),
                            file_.name, warnings_));
    }
    const PlyElement* faces = strip_faces_ ? strip_faces_.get() : element("face");
    const bool is_noted_mesh = geometry_.kind == Kind::kMesh;
    const bool has_strands =
        has_rows("strand") && find_in_ply(element("strand")->properties, "nsegs") != nullptr;
    const bool has_curves = has_rows("curve") || has_rows("edge") || has_strands;
    if (faces != nullptr &&
        (faces->rows > 0 ? !has_curves || preferred != Kind::kCurves : is_noted_mesh)) {
      geometry_.kind = Kind::kMesh;
      read_elements(*faces, is_noted_mesh ? 1 : 3);
    } else if (geometry_.kind == Kind::kCurves && element("curve") != nullptr) {
      read_elements(*element("curve"), 1);
    } else if (has_strands) {
      geometry_.kind = Kind::kCurves;
      read_strands(*element("strand"));
    } else if (has_rows("edge")) {
      geometry_.kind = Kind::kCurves;
      read_edges(*element("edge"));
    }
  }

  void warn(std::string_view text) {
    warnings_.push_back(fmt::format("{}: {}.", file_.name, text));
  }

  [[nodiscard]] const PlyElement* element(std::string_view name) const {
    return find_in_ply(tables_.elements, name);
  }

  [[nodiscard]] bool has_rows(std::string_view name) const {
    const PlyElement* found = element(name);
    return found != nullptr && found->rows > 0;
  }

  [[nodiscard]] const PlyProperty& property(const PlyElement& table, bool is_list,
                                            std::initializer_list<std::string_view> names) const {
    for (const PlyProperty& found : table.properties) {
      if (found.length_type.has_value() == is_list && std::ranges::count(names, found.name) > 0)
        return found;
    }
    file_.fail(fmt::format("its {} element has no {} named {}", table.name,
                           is_list ? "list" : "property", *names.begin()));
  }

  [[nodiscard]] std::span<const std::string_view> note(std::string_view key) const {
    for (const auto& words : tables_.notes) {
      if (words[0] == key) return std::span(words).subspan(1);
    }
    return {};
  }

  /// The first choice, unless a note names another.
  [[nodiscard]] int noted_choice(std::string_view key,
                                 std::span<const std::string_view> choices) const {
    const auto words = note(key);
    const auto found = words.empty() ? choices.end() : std::ranges::find(choices, words[0]);
    return found == choices.end() ? 0 : static_cast<int>(found - choices.begin());
  }

  [[nodiscard]] std::vector<double> noted_numbers(std::string_view key) const {
    std::vector<double> numbers;
    for (const std::string_view word : note(key)) {
      if (const auto number = number_in_word(word)) numbers.push_back(*number);
    }
    return numbers;
  }

  static bool has_all(const PlyElement& table, std::span<const std::string_view> names) {
    return std::ranges::all_of(names, [&](std::string_view name) {
      return find_in_ply(table.properties, name) != nullptr;
    });
  }

  [[nodiscard]] Positions positions_in(const PlyElement& vertices, bool are_controls) {
    Positions positions(3, vertices.rows);
    std::array<const double*, 3> axes{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string_view name =
          are_controls ? note("controls")[axis] : std::string_view("xyz").substr(axis, 1);
      axes[axis] = property(vertices, false, {name}).numbers.data();
      position_names_.emplace(name);
    }
    for (Eigen::Index row = 0; row < positions.cols(); ++row) {
      for (int axis = 0; axis < 3; ++axis) positions(axis, row) = axes[axis][row];
    }
    return positions;
  }

  /// Another program may have moved the vertices, and kept the control points.
  void check_control_points(const PlyElement& vertices) {
    constexpr double kRounding = 1e-4;
    validate(geometry_);
    const Positions given = positions_in(vertices, false);
    const Geometry lines = evaluated_polylines(geometry_);
    if (lines.point_count() == given.cols() &&
        (given - lines.positions()).norm() <= kRounding * geometry_.points.cast<double>().norm())
      return;
    warn("its vertices have left the curves of its control points, so they are read as polylines");
    geometry_.set_positions(given);
    geometry_.basis = Basis::kLinear;
    std::erase_if(geometry_.attributes,
                  [](const Attribute& own) { return own.name == "curve_basis"; });
  }

  void read_positions(const PlyElement& vertices, bool are_controls) {
    const Positions positions = positions_in(vertices, are_controls);
    if (const auto origin = noted_numbers("origin"); origin.size() == 3) {
      geometry_.origin = Vec3(origin.data());
      geometry_.points = (positions.colwise() - geometry_.origin).cast<float>();
      // Another program may have moved the points and kept the note.
      if (is_far_from_origin(geometry_)) return;
    }
    geometry_.set_positions(positions);
  }

  [[nodiscard]] std::int32_t vertex(double number, const PlyElement& table, std::size_t row) const {
    if (!(number >= 0 && number < geometry_.point_count() &&
          number == static_cast<std::int32_t>(number))) {
      file_.fail(fmt::format("{} {} names vertex {} (both counting from 0), but the file has {}",
                             table.name, row, number, geometry_.point_count()));
    }
    return static_cast<std::int32_t>(number);
  }

  void read_elements(const PlyElement& table, std::size_t fewest_corners) {
    const PlyProperty& indices = property(table, true, {"vertex_indices", "vertex_index"});
    if (indices.numbers.size() > kMostFileCorners) file_.fail("it has over two billion corners");
    elements_ = {&table, &indices};
    geometry_.corners.reserve(indices.numbers.size());
    geometry_.offsets.reserve(table.rows + 1);
    elements_.rows.reserve(table.rows);
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (indices.offsets[row + 1] - indices.offsets[row] < fewest_corners) continue;
      for (std::size_t k = indices.offsets[row]; k < indices.offsets[row + 1]; ++k)
        geometry_.corners.push_back(vertex(indices.numbers[k], table, row));
      geometry_.offsets.push_back(static_cast<std::int32_t>(geometry_.corners.size()));
      elements_.rows.push_back(row);
    }
    if (const std::size_t skipped = table.rows - elements_.rows.size(); skipped > 0)
      warn(
          fmt::format("{} of its {}s have too few corners, and are left out", skipped, table.name));
  }

  /// As hairutil writes them: each strand takes the next vertices, one more than it has segments.
  void read_strands(const PlyElement& table) {
    const PlyProperty& segments = property(table, false, {"nsegs"});
    elements_ = {&table, &segments};
    for (std::size_t row = 0; row < table.rows; ++row) {
      const std::int32_t first = geometry_.offsets.back();
      const std::int32_t last = vertex(first + segments.numbers[row], table, row);
      if (last < first) file_.fail(fmt::format("strand {} has a negative count of segments", row));
      for (std::int32_t point = first; point <= last; ++point) geometry_.corners.push_back(point);
      geometry_.offsets.push_back(last + 1);
      elements_.rows.push_back(row);
    }
  }

  void read_edges(const PlyElement& table) {
    const PlyProperty& starts = property(table, false, {"vertex1"});
    const PlyProperty& finishes = property(table, false, {"vertex2"});
    std::vector<std::int32_t> ends(2 * table.rows);
    for (std::size_t row = 0; row < table.rows; ++row) {
      ends[2 * row] = vertex(starts.numbers[row], table, row);
      ends[2 * row + 1] = vertex(finishes.numbers[row], table, row);
    }
    for (const auto& chain : chain_edges(ends, geometry_.point_count()))
      geometry_.add_element(chain);
  }

  BinaryFile file_;
  Warnings& warnings_;
  const PlyTables& tables_;
  Geometry geometry_;
  PlyElementRows elements_;
  std::unique_ptr<PlyElement> strip_faces_;
  std::set<std::string> position_names_ = {"x", "y", "z"};
};

}  // namespace

PlyShape shape_of(const PlyTables& tables, const std::string& name, Kind preferred,
                  Warnings& warnings) {
  return PlyParser(tables, name, warnings).finish(preferred);
}

Geometry parse_ply(std::string_view bytes, const std::string& name, Kind preferred,
                   Warnings& warnings) {
  return shape_of(read_ply_tables(bytes, name, warnings), name, preferred, warnings).geometry;
}

}  // namespace sinew::formats
