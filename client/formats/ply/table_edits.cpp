#include "client/formats/ply/table_edits.h"

#include "client/formats/obj/statements.h"

namespace sinew::formats {
namespace {

/// Those after "comment sinew", if there are at least two.
std::vector<std::string_view> words_of_ply_note(std::string_view comment) {
  ObjStatements line(comment);
  const auto& words = line.words();
  if (!line.next() || words.size() < 4 || words[0] != "comment" || words[1] != "sinew") return {};
  return {words.begin() + 2, words.end()};
}

bool is_edge_end(const PlyElement& table, const PlyProperty& property) {
  return table.name == "edge" && !property.length_type &&
         (property.name == "vertex1" || property.name == "vertex2");
}

bool may_name_rows(const PlyElement& table) {
  return table.rows > 0 && std::ranges::any_of(table.properties, [&](const PlyProperty& own) {
           return !is_edge_end(table, own) &&
                  (own.length_type || own.name.find("vert") != std::string::npos ||
                   own.name.find("face") != std::string::npos || own.name == "nsegs");
         });
}

void keep_edges_between(PlyElement& edges, const std::vector<int>& vertices) {
  std::vector<bool> is_kept(edges.rows, true);
  for (PlyProperty& property : edges.properties) {
    for (std::size_t row = 0; row < edges.rows && is_edge_end(edges, property); ++row) {
      double& end = property.numbers[row];
      const auto found = std::ranges::lower_bound(vertices, end);
      if (found == vertices.end() || *found != end) is_kept[row] = false;
      end = static_cast<double>(found - vertices.begin());
    }
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < edges.rows; ++row) {
    if (is_kept[row]) rows.push_back(row);
  }
  keep_ply_rows(edges, rows);
}

}  // namespace

void keep_ply_rows(PlyElement& table, const std::vector<std::size_t>& rows) {
  if (rows.size() == table.rows) return;
  for (PlyProperty& property : table.properties) {
    PlyProperty kept{property.name, property.type, property.length_type};
    for (const std::size_t row : rows) {
      std::ranges::copy(property.row(row), std::back_inserter(kept.numbers));
      if (kept.length_type) kept.offsets.push_back(kept.numbers.size());
    }
    property = std::move(kept);
  }
  table.rows = rows.size();
}

bool keep_ply_vertices(PlyTables& tables, const std::vector<int>& vertices,
                       const PlyElement* renumbered) {
  PlyElement* own = find_in_ply(tables.elements, "vertex");
  for (const PlyElement& table : tables.elements) {
    if (&table != own && &table != renumbered && may_name_rows(table)) return false;
  }
  keep_ply_rows(*own, {vertices.begin(), vertices.end()});
  if (PlyElement* edges = find_in_ply(tables.elements, "edge"))
    keep_edges_between(*edges, vertices);
  return true;
}

void overwrite_ply_properties(PlyElement& table, const PlySource& source,
                              const Attribute& attribute) {
  const std::size_t stride = source.properties.size();
  for (std::size_t part = 0; part < stride; ++part) {
    const auto is_source = [&](const PlyProperty& own) {
      return own.name == source.properties[part] &&
             own.length_type.has_value() == (attribute.domain == Domain::kCorner);
    };
    std::vector<double>& numbers = std::ranges::find_if(table.properties, is_source)->numbers;
    std::visit(
        [&](const auto& values) {
          for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = values[k * stride + part];
        },
        attribute.values);
  }
}

std::string_view key_of_ply_note(std::string_view comment) {
  const std::vector<std::string_view> words = words_of_ply_note(comment);
  return words.empty() ? std::string_view() : words[0];
}

void erase_ply_notes(PlyTables& tables, std::string_view key) {
  std::erase_if(tables.comments,
                [&](const std::string& own) { return key_of_ply_note(own) == key; });
}

void erase_ply_attribute_notes(PlyTables& tables, const std::string& name) {
  std::vector<std::string> kept;
  bool is_its_own = false;
  for (const std::string& comment : tables.comments) {
    const std::vector<std::string_view> words = words_of_ply_note(comment);
    const std::string_view key = words.empty() ? "" : words[0];
    if (key == "attribute") is_its_own = text_of_ply_word(words[1]) == name;
    if (!is_its_own || (key != "attribute" && key != "label")) kept.push_back(comment);
  }
  tables.comments = std::move(kept);
}

}  // namespace sinew::formats
