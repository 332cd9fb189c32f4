#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/formats.h"
#include "core/geometry/subdivision.h"

// An OBJ file's statements as arrays, under the file's own numbers, but counting from 0.
namespace sinew::formats {

constexpr std::array<std::string_view, 3> kObjLabelKeywords = {"o", "g", "usemtl"};
constexpr std::array<const char*, 3> kObjLabelAttributes = {"object", "group", "material"};

/// The faces, or the lines and curves.
struct ObjElements {
  std::vector<std::int32_t> offsets = {0};
  std::array<std::vector<std::int32_t>, 3> indices;  ///< Of position, UV and normal; -1 for none.
  std::array<std::vector<std::int32_t>, 3> labels;   ///< Of object, group and material.
  std::array<int, 3> highest_index = {-1, -1, -1};
  std::array<int, 3> line_of_highest{};
  /// How many elements come before each `o`, each `g` and each `usemtl`.
  std::array<std::vector<int>, 3> label_starts;

  [[nodiscard]] int count() const { return static_cast<int>(offsets.size()) - 1; }
};

/// A `curv`, with the settings that hold for it. A number that cannot be read is NaN.
struct ObjCurve {
  int element = 0;  ///< Among the lines.
  int line = 0;
  std::string_view type;  ///< Points into the text. Empty if no `cstype` came before.
  bool is_rational = false;
  double degree = 3;
  double step = 0;
  std::shared_ptr<const std::vector<double>> basis_matrix;
  std::array<double, 2> range{};
  std::vector<double> knots;
};

struct ObjDocument {
  std::string name;  ///< For messages.
  std::vector<double> positions;
  // Each of these three is empty, or has a value for every vertex.
  std::vector<double> weights;
  std::vector<float> colours;
  std::vector<float> alphas;
  std::vector<float> uvs;
  std::vector<float> normals;
  ObjElements faces;
  ObjElements lines;
  std::vector<std::int32_t> smoothing_groups;  ///< Of each face. 0 means flat.
  std::vector<ObjCurve> curves;
  std::array<std::vector<std::string>, 3> label_names;  ///< The first of each is empty.
  std::vector<std::string> libraries;
  Creases creases;
  int skipped_faces = 0;
  int unread_tag_line = 0;  ///< Of a crease that cannot be read, if any.
  bool has_surfaces = false;
  /// Whether it has statements that could not be renumbered if vertices or faces were left out.
  bool has_fixed_numbers = false;
  int unfinished_line = 0;  ///< If the file stops in a statement, with no line end.

  [[nodiscard]] int vertex_count() const { return static_cast<int>(positions.size() / 3); }
  /// Of positions, UVs or normals.
  [[nodiscard]] int count_of(std::size_t sort) const {
    return sort == 0 ? vertex_count()
                     : static_cast<int>(sort == 1 ? uvs.size() / 2 : normals.size() / 3);
  }
  [[noreturn]] void fail(int line, std::string_view cause) const;
};

/// With no byte order mark. Throws InputError if it is missing, too large or not text.
[[nodiscard]] std::string read_obj_text(const std::filesystem::path& path);

/// Throws InputError, naming the line, if it is damaged.
[[nodiscard]] ObjDocument parse_obj_document(std::string_view text, const std::string& name);

/// Whether the reader takes an `f` or an `l` with so many corners.
[[nodiscard]] constexpr bool is_obj_element(bool is_face, std::size_t corners) {
  return corners >= (is_face ? 3 : 1);
}

/// ZBrush keeps vertex colours in comments.
[[nodiscard]] inline bool has_polypaint(std::string_view text) {
  return text.find("#MRGB ") != std::string_view::npos;
}

}  // namespace sinew::formats
