#pragma once

#include "client/formats/formats.h"
#include "client/formats/ply/tables.h"

namespace sinew::formats {

/// The faces or curves that were taken from a PLY file.
struct PlyElementRows {
  const PlyElement* table = nullptr;  ///< Null if there are none, or they were joined from edges.
  const PlyProperty* indices = nullptr;
  std::vector<std::size_t> rows;  ///< The row of each face or curve.
};

/// Gives `geometry` the attributes that the notes declare, then one for each other property or
/// group of properties. Warns of those that it must leave out.
void add_ply_attributes(const PlyTables& tables, const PlyElement& vertices,
                        const PlyElementRows& elements, Geometry& geometry, Warnings& warnings);

}  // namespace sinew::formats
