#pragma once

#include <cstdint>
#include <vector>

#include "core/geometry/geometry.h"

// How a mesh is to be subdivided. Sinew never subdivides: it carries these as attributes, so that
// they outlast a selection of parts, a solve and a change of format.
namespace sinew {

/// A label on each face: "none", "catmullClark", "loop" or "bilinear". Absent if all are "none".
constexpr const char* kSchemeAttribute = "subdivision";
/// On each corner: the sharpness of the edge from it to the next corner.
constexpr const char* kCreaseAttribute = "crease";
/// On each point.
constexpr const char* kCornerAttribute = "corner_sharpness";

/// As USD and Alembic store them.
struct Creases {
  std::vector<std::int32_t> indices;  ///< The points of each chain of edges, in turn.
  std::vector<std::int32_t> lengths;  ///< How many points each chain has.
  std::vector<float> sharpnesses;     ///< One for each chain, or else for each of their edges.
  std::vector<std::int32_t> corner_indices;
  std::vector<float> corner_sharpnesses;
};

/// Adds no attribute that would be all zeros. A crease along no edge is ignored. Throws InputError
/// if the arrays disagree, or name a point that the mesh lacks.
void set_creases(Geometry& mesh, const Creases& creases);

/// Each sharp edge is a chain of its own.
[[nodiscard]] Creases creases_of(const Geometry& mesh);

}  // namespace sinew
