#pragma once

#include "client/formats/obj/document.h"

namespace sinew::formats {

struct ObjShape {
  Geometry geometry;
  /// The file's vertex for each point. Empty if the points were made from free-form curves.
  std::vector<int> vertices;
};

/// Its faces with all its vertices, or its lines, or else its bare vertices.
[[nodiscard]] ObjShape shape_of(const ObjDocument& file, Kind preferred, Warnings& warnings);

/// A few loose edges do not turn hair cards into curves.
[[nodiscard]] inline bool has_only_loose_edges(const ObjDocument& file) {
  return 50L * file.lines.offsets.back() <= file.faces.offsets.back();
}

/// Its lines one for one, with their labels and all its vertices, for selecting among them.
[[nodiscard]] Geometry labelled_lines(const ObjDocument& file);

}  // namespace sinew::formats
