#include "client/formats/ply/strips.h"

#include "client/formats/binary_file.h"
#include "client/formats/files.h"

namespace sinew::formats {
namespace {

bool lists_vertices(const PlyProperty& property) {
  return property.length_type &&
         (property.name == "vertex_indices" || property.name == "vertex_index");
}

/// -1 starts a new strip, and so does its unsigned form. Returns how many triangles it adds.
std::size_t append_strip_triangles(std::span<const double> row, PlyProperty& indices) {
  constexpr double kUnsignedRestart = std::numeric_limits<std::uint32_t>::max();
  const std::size_t before = indices.offsets.size();
  for (std::size_t k = 0, length = 0; k < row.size(); ++k) {
    length = row[k] == -1 || row[k] == kUnsignedRestart ? 0 : length + 1;
    // A repeated vertex joins two strips, and makes no triangle.
    if (length < 3 || row[k] == row[k - 1] || row[k] == row[k - 2] || row[k - 1] == row[k - 2])
      continue;
    const std::size_t turn = length % 2 == 0 ? 1 : 0;  // Every second one runs the other way.
    indices.numbers.insert(indices.numbers.end(), {row[k - 2 + turn], row[k - 1 - turn], row[k]});
    indices.offsets.push_back(indices.numbers.size());
  }
  return indices.offsets.size() - before;
}

}  // namespace

PlyElement faces_with_strips(const PlyElement* faces, const PlyElement& strips,
                             const std::string& name, Warnings& warnings) {
  constexpr std::size_t kMostProperties = 64;  // Each is repeated for every triangle.
  const BinaryFile file{{}, name};
  PlyElement all =
      faces != nullptr
          ? *faces
          : PlyElement{"face", 0, {{"vertex_indices", PlyType::kInt32, PlyType::kUint8}}};
  if (strips.properties.size() + all.properties.size() > kMostProperties)
    file.fail(fmt::format("its strips and faces have over {} properties", kMostProperties));
  for (const PlyProperty& own : strips.properties) {
    if (lists_vertices(own)) continue;
    if (own.length_type) {
      warnings.push_back(fmt::format("{}: \"{}\" is a list for each strip, so it is left out.",
                                     name, printable(own.name)));
    } else if (find_in_ply(all.properties, own.name) == nullptr) {
      all.properties.push_back({own.name, own.type, std::nullopt, std::vector<double>(all.rows)});
    }
  }
  const auto given = std::ranges::find_if(strips.properties, lists_vertices);
  const auto indices = std::ranges::find_if(all.properties, lists_vertices);
  if (given == strips.properties.end() || indices == all.properties.end())
    file.fail("its strips or its faces have no list named vertex_indices");
  for (std::size_t row = 0; row < strips.rows; ++row) {
    all.rows += append_strip_triangles(given->row(row), *indices);
    for (PlyProperty& property : all.properties) {
      const PlyProperty* own = find_in_ply(strips.properties, property.name);
      if (property.length_type) {
        property.offsets.resize(all.rows + 1, property.numbers.size());
      } else {
        property.numbers.resize(all.rows,
                                own != nullptr && !own->length_type ? own->numbers[row] : 0);
      }
    }
  }
  return all;
}

}  // namespace sinew::formats
