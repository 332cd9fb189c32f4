#pragma once

#include "client/formats/ply/reader.h"

// Edits to the tables of a PLY file.
namespace sinew::formats {

/// `rows` rise.
void keep_ply_rows(PlyElement& table, const std::vector<std::size_t>& rows);

/// Keeps those vertices and the edges between them, and renumbers the edges. False, with nothing
/// changed, if an element other than `renumbered` may name vertices or faces too.
[[nodiscard]] bool keep_ply_vertices(PlyTables& tables, const std::vector<int>& vertices,
                                     const PlyElement* renumbered);

/// Puts an attribute's values in the properties of `table` that it was read from.
void overwrite_ply_properties(PlyElement& table, const PlySource& source,
                              const Attribute& attribute);

/// Removes each `comment sinew KEY`.
void erase_ply_notes(PlyTables& tables, std::string_view key);
/// Removes the notes of an attribute and its labels.
void erase_ply_attribute_notes(PlyTables& tables, const std::string& name);
/// The KEY of a note. Empty for any other comment.
[[nodiscard]] std::string_view key_of_ply_note(std::string_view comment);

}  // namespace sinew::formats
