#pragma once

#include <optional>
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
  std::vector<std::size_t> offsets = {
      0};  ///< Row r of a list runs from offsets[r] to offsets[r+1].
};

struct PlyElement {
  std::string name;
  std::size_t rows = 0;
  std::vector<PlyProperty> properties;
};

struct PlyTables {
  std::vector<PlyElement> elements;
  std::vector<std::vector<std::string_view>> notes;  ///< The words after each "comment sinew".
};

/// Reads text or either byte order. The notes point into `bytes`. Throws InputError, naming the
/// line or row, if the file is damaged or cut off.
[[nodiscard]] PlyTables read_ply_tables(std::string_view bytes, const std::string& name,
                                        std::vector<std::string>& warnings);

[[nodiscard]] std::optional<double> parse_ply_number(std::string_view word);

}  // namespace sinew::formats
