#pragma once

#include <map>
#include <set>

#include "client/formats/formats.h"
#include "client/formats/ply/tables.h"

namespace sinew::formats {

/// The faces or curves that were taken from a PLY file.
struct PlyElementRows {
  const PlyElement* table = nullptr;  ///< Null if there are none, or they were joined from edges.
  const PlyProperty* indices = nullptr;  ///< Or, of strands, their counts.
  std::vector<std::size_t> rows;         ///< The row of each face or curve.
};

/// Where an attribute was read from.
struct PlySource {
  std::vector<std::string> properties;
  bool is_scaled = false;  ///< Whether they hold it as integers, of which 255 or 65,535 is 1.
};
using PlySources = std::map<std::string, PlySource>;

/// Gives `geometry` the attributes that the notes declare, then one for each other property or
/// group of properties, but for the vertices' `positions`. Warns of those that it must leave out.
PlySources add_ply_attributes(const PlyTables& tables, const PlyElement& vertices,
                              const std::set<std::string>& positions,
                              const PlyElementRows& elements, Geometry& geometry,
                              Warnings& warnings);

/// The reverse of the encoding of a note's word.
[[nodiscard]] std::string text_of_ply_word(std::string_view word);

}  // namespace sinew::formats
