#pragma once

#include <memory>

#include "client/formats/ply/attributes.h"

namespace sinew::formats {

/// A geometry, and where in its tables each piece of it came from.
struct PlyShape {
  Geometry geometry;
  PlyElementRows elements;
  /// If it has triangle strips: their triangles and any other faces, which `elements` then names.
  std::unique_ptr<PlyElement> strip_faces;
  PlySources sources;
  /// Which of its textures each label of "material" has, or -1. Empty if it names none.
  std::vector<int> textures;
};

[[nodiscard]] PlyShape shape_of(const PlyTables& tables, const std::string& name, Kind preferred,
                                Warnings& warnings);

}  // namespace sinew::formats
