#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "client/formats/ply/tables.h"

namespace sinew::formats {
namespace {

/// A text file may have any number under any type, and so may a result.
PlyType ply_type_for(PlyType given, std::span<const double> numbers) {
  const auto holds_all = [&](PlyType type) {
    return with_ply_type(type, [&]<class Number>(Number /*zero*/) {
      using Limits = std::numeric_limits<Number>;
      return std::ranges::all_of(numbers, [](double own) {
        const bool is_in_range = own >= static_cast<double>(Limits::lowest()) &&
                                 own <= static_cast<double>(Limits::max());
        return Limits::is_integer ? is_in_range && own == std::floor(own)
                                  : is_in_range || !std::isfinite(own);
      });
    });
  };
  for (const PlyType type : {given, PlyType::kInt32}) {
    if (holds_all(type)) return type;
  }
  return PlyType::kFloat64;
}

void append_ply_numbers(std::span<const double> numbers, PlyType type, bool as_text,
                        std::string& out) {
  with_ply_type(type, [&]<class Number>(Number /*zero*/) {
    for (const double given : numbers) {
      const auto number = static_cast<Number>(given);
      if (as_text) {
        fmt::format_to(std::back_inserter(out), FMT_COMPILE("{} "), +number);
      } else {
        out.append(reinterpret_cast<const char*>(&number), sizeof number);
      }
    }
  });
}

struct StoredProperty {
  const PlyProperty* property;
  PlyType type;
  std::optional<PlyType> length_type;
};

StoredProperty declare_property(const PlyProperty& property, std::string& header) {
  StoredProperty stored{&property, ply_type_for(property.type, property.numbers)};
  header += "property ";
  if (property.length_type) {
    double longest = 0;
    for (std::size_t row = 0; row + 1 < property.offsets.size(); ++row)
      longest = std::max(longest, static_cast<double>(property.row(row).size()));
    const PlyType type = ply_type_for(*property.length_type, {&longest, 1});
    stored.length_type = type;
    header += fmt::format("list {} ", kPlyTypes[static_cast<int>(type)]);
  }
  header += fmt::format("{} {}\n", kPlyTypes[static_cast<int>(stored.type)], property.name);
  return stored;
}

}  // namespace

std::string encode_ply_tables(const PlyTables& tables, bool as_text) {
  std::string out = fmt::format("ply\nformat {} 1.0\n", as_text ? "ascii" : "binary_little_endian");
  for (const std::string& comment : tables.comments) out += comment + '\n';
  std::vector<std::vector<StoredProperty>> stored(tables.elements.size());
  for (std::size_t k = 0; k < stored.size(); ++k) {
    out += fmt::format("element {} {}\n", tables.elements[k].name, tables.elements[k].rows);
    for (const PlyProperty& property : tables.elements[k].properties)
      stored[k].push_back(declare_property(property, out));
  }
  out += "end_header\n";
  for (std::size_t k = 0; k < stored.size(); ++k) {
    for (std::size_t row = 0; row < tables.elements[k].rows && !stored[k].empty(); ++row) {
      for (const StoredProperty& own : stored[k]) {
        const std::span<const double> numbers = own.property->row(row);
        const auto length = static_cast<double>(numbers.size());
        if (own.length_type) append_ply_numbers({&length, 1}, *own.length_type, as_text, out);
        append_ply_numbers(numbers, own.type, as_text, out);
      }
      if (as_text) out.back() = '\n';
    }
  }
  return out;
}

}  // namespace sinew::formats
