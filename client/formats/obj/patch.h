#pragma once

#include <functional>
#include <span>

#include "client/formats/obj/document.h"
#include "core/geometry/space.h"

namespace sinew::formats {

/// Changes to an OBJ file, under its own numbers for vertices, faces and corners.
struct ObjPatch {
  Positions positions;
  bool has_float_precision = false;  ///< If so, no more digits are written.
  std::vector<float> colours;        ///< Of each vertex. Empty if none has changed.
  /// The UV and the normal of each corner of a face. Either is empty if none has changed.
  std::array<std::vector<float>, 2> corner_values;
  Mat3 turn = Mat3::Identity();  ///< For all other normals.
  bool flips_faces = false;

  bool is_cut = false;  ///< If so, only what is marked stays.
  std::vector<bool> keeps_vertex;
  std::vector<bool> keeps_face;
  std::vector<bool> keeps_line;
  Creases creases;  ///< Of the faces that stay, if it is cut.

  /// New arguments for an `mtllib` statement. Null if they stay.
  std::function<std::string(std::span<const std::string_view>)> libraries;
};

/// `text`, from which `file` was parsed, with only the words changed that must be. Corners that
/// shared a UV or a normal still do, unless they now differ.
[[nodiscard]] std::string patched_obj(std::string_view text, const ObjDocument& file,
                                      const ObjPatch& patch);

}  // namespace sinew::formats
