#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/ply/layout.h"

// A PLY file as tables of numbers, before they are given any meaning.
namespace sinew::formats {

struct PlyProperty {
  std::string name;
  PlyType type = PlyType::kFloat32;
  std::optional<PlyType> length_type;  ///< Set for a list.
  std::vector<double> numbers;
  /// Row r of a list runs from offsets[r] to offsets[r+1].
  std::vector<std::size_t> offsets = {0};

  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return length_type
               ? std::span(numbers).subspan(offsets[index], offsets[index + 1] - offsets[index])
               : std::span(numbers).subspan(index, 1);
  }
};

struct PlyElement {
  std::string name;
  std::size_t rows = 0;
  std::vector<PlyProperty> properties;
};

/// The element or the property of that name, or null.
template <class Items>
[[nodiscard]] auto* find_in_ply(Items& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](const auto& own) { return own.name == name; });
  return found == items.end() ? nullptr : &*found;
}

struct PlyTables {
  std::vector<PlyElement> elements;
  std::vector<std::vector<std::string_view>> notes;  ///< The words after each "comment sinew".
  std::vector<std::string> comments;  ///< Each `comment` and `obj_info` line whole, with the notes.
};

/// Reads text or either byte order. The notes point into `bytes`. Throws InputError, naming the
/// line or row, if the file is damaged or cut off.
[[nodiscard]] PlyTables read_ply_tables(std::string_view bytes, const std::string& name,
                                        std::vector<std::string>& warnings);

/// With no numbers and no notes. It reads no more of the file than it must.
[[nodiscard]] PlyTables read_ply_header(const std::filesystem::path& path);

/// With no byte order mark. Throws InputError if it is missing, too large or not PLY.
[[nodiscard]] std::string read_ply_bytes(const std::filesystem::path& path);

/// Its comments and its elements. A property whose type cannot hold its numbers gets one that can.
[[nodiscard]] std::string encode_ply_tables(const PlyTables& tables, bool as_text);

}  // namespace sinew::formats
