#include "client/formats/binary_file.h"
#include "client/formats/codecs.h"
#include "client/formats/ply/attributes.h"

namespace sinew::formats {
namespace {

class PlyParser {
 public:
  PlyParser(std::string_view bytes, const std::string& name, Warnings& warnings)
      : file_{bytes, name},
        warnings_(warnings),
        tables_(read_ply_tables(bytes, name, warnings)),
        geometry_{.source = name} {}

  Geometry finish(Kind preferred) {
    const PlyElement* vertices = element("vertex");
    if (vertices == nullptr) file_.fail("its header lists no vertex element");
    read_positions(*vertices);
    geometry_.kind = static_cast<Kind>(noted_choice("kind", kPlyKinds));
    geometry_.basis = static_cast<Basis>(noted_choice("basis", kPlyBases));
    if (const auto axes = noted_numbers("axes"); axes.size() == 6)
      geometry_.axes = {Vec3(axes.data()), Vec3(&axes[3])};

    const bool is_noted_mesh = geometry_.kind == Kind::kMesh;
    const bool has_curves = has_rows("curve") || has_rows("edge");
    const bool takes_faces = has_rows("face") ? !has_curves || preferred != Kind::kCurves
                                              : is_noted_mesh && element("face") != nullptr;
    if (takes_faces) {
      geometry_.kind = Kind::kMesh;
      read_elements(*element("face"), is_noted_mesh ? 1 : 3);
    } else if (geometry_.kind == Kind::kCurves && element("curve") != nullptr) {
      read_elements(*element("curve"), 1);
    } else if (has_rows("edge")) {
      geometry_.kind = Kind::kCurves;
      read_edges(*element("edge"));
    }
    if (has_rows("tristrips")) {
      throw InputError(
          file_.name +
          ": it has triangle strips, which Sinew does not read. Export it with faces.");
    }
    add_ply_attributes(tables_, *vertices, elements_, geometry_, warnings_);
    return std::move(geometry_);
  }

 private:
  void warn(std::string_view text) {
    warnings_.push_back(fmt::format("{}: {}.", file_.name, text));
  }

  [[nodiscard]] const PlyElement* element(std::string_view name) const {
    const auto found = std::ranges::find(tables_.elements, name, &PlyElement::name);
    return found == tables_.elements.end() ? nullptr : &*found;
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
      if (const auto number = parse_ply_number(word)) numbers.push_back(*number);
    }
    return numbers;
  }

  void read_positions(const PlyElement& vertices) {
    const std::array axes = {&property(vertices, false, {"x"}), &property(vertices, false, {"y"}),
                             &property(vertices, false, {"z"})};
    Positions positions(3, vertices.rows);
    for (Eigen::Index row = 0; row < positions.cols(); ++row) {
      for (int axis = 0; axis < 3; ++axis) positions(axis, row) = axes[axis]->numbers[row];
    }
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
  PlyTables tables_;
  Geometry geometry_;
  PlyElementRows elements_;
};

}  // namespace

Geometry parse_ply(std::string_view bytes, const std::string& name, Kind preferred,
                   Warnings& warnings) {
  return PlyParser(bytes, name, warnings).finish(preferred);
}

}  // namespace sinew::formats
