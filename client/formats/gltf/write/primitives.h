#pragma once

#include "client/formats/codecs.h"
#include "client/formats/gltf/write/looks.h"

namespace sinew::formats::gltf {

/// With the number of a colour set, it stands for that set's fourth component.
constexpr std::string_view kAlpha = "ALPHA_";

/// An attribute that glTF can hold, with a column for each of its values.
struct VertexAttribute {
  std::string name;
  std::string semantic;
  Domain domain = Domain::kPoint;
  Eigen::MatrixXf values;
};

[[nodiscard]] std::vector<VertexAttribute> storable_attributes(const Geometry& geometry);

/// Adds an accessor to a primitive's `attributes` for each semantic. Colours are clamped, and
/// normals get unit length.
void add_vertex_values(Document& document, std::map<std::string, Eigen::MatrixXf> values,
                       Json& attributes);

struct NewMesh {
  int index = 0;
  /// The point of each vertex: all points in order, and then repeats of those whose corners differ.
  std::vector<int> points;
};

/// Adds a mesh about the geometry's origin, with a primitive for each material. `attributes` may be
/// those of a whole that it is a part of.
NewMesh add_primitives(Document& document, const Geometry& geometry, AttributeSource& attributes,
                       MaterialWriter& materials);

}  // namespace sinew::formats::gltf
