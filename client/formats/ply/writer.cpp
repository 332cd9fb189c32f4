#include "client/formats/ply/writer.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include "client/formats/ply/layout.h"
#include "client/formats/polylines.h"

namespace sinew::formats {
namespace {

bool is_plain(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// One word of ASCII. Some readers end the header at "end_header" wherever it stands.
std::string percent_encoded(std::string_view text) {
  std::string word;
  for (std::size_t k = 0; k < text.size(); ++k) {
    if ((is_plain(text[k]) || text[k] == '.') && !text.substr(k).starts_with("_header")) {
      word += text[k];
    } else {
      word += fmt::format("%{:02X}", static_cast<unsigned char>(text[k]));
    }
  }
  return word.empty() ? "%" : word;
}

/// A property, read in place from an array.
struct Column {
  std::string name;
  PlyType type;
  const char* first;
  std::size_t width;     // The array's numbers per row, or per corner.
  bool is_list = false;  // If so, a row holds all the numbers of its element's corners.
  PlyType length_type = PlyType::kUint8;
};

/// In bytes.
struct RowSize {
  std::size_t fixed = 0;
  std::size_t per_corner = 0;
};

struct Table {
  std::string_view name;
  std::size_t rows = 0;
  std::vector<Column> columns;

  [[nodiscard]] RowSize row_size() const {
    RowSize size;
    for (const Column& column : columns) {
      size.fixed += size_of(column.is_list ? column.length_type : column.type);
      if (column.is_list) size.per_corner += column.width * size_of(column.type);
    }
    return size;
  }
};

class PlyWriter {
 public:
  PlyWriter(const Geometry& geometry, AttributeSource& attributes, const PlyTextures& textures)
      : geometry_(geometry),
        vertices_{"vertex", static_cast<std::size_t>(geometry.point_count())},
        elements_{geometry.kind == Kind::kMesh ? "face" : "curve", geometry.offsets.size() - 1} {
    for (const PlyConvention& convention : ply_conventions())
      names_.insert(convention.properties.begin(), convention.properties.end());
    for (const std::string& file : textures.files)
      comments_ += fmt::format("{}{}\n", kPlyTextureComment, file);
    if (!textures.files.empty()) names_.insert(kPlyTextureProperty);
    comment("kind", kPlyKinds[static_cast<int>(geometry.kind)]);
    if (geometry.basis != Basis::kLinear)
      comment("basis", kPlyBases[static_cast<int>(geometry.basis)]);
    for (const std::string& line : ply_space_notes(geometry)) comments_ += line + '\n';
    add_points();
    if (geometry.kind == Kind::kCurves) add_edges();
    if (geometry.kind != Kind::kPoints)
      add_list("vertex_indices", PlyType::kInt32, geometry.corners.data(), 1);
    for (const Attribute& attribute : geometry.attributes) {
      const bool needs_elements =
          attribute.domain == Domain::kElement || attribute.domain == Domain::kCorner;
      if (needs_elements && geometry.kind == Kind::kPoints) continue;
      attributes.mark_taken(attribute.name);
      add_attribute(attribute);
    }
    if (!textures.files.empty())
      add_columns(elements_, {kPlyTextureProperty}, PlyType::kInt32, textures.of_faces.data());
  }

  [[nodiscard]] std::string encode(bool as_text) const {
    std::string out = fmt::format("ply\nformat {} 1.0\n{}",
                                  as_text ? "ascii" : "binary_little_endian", comments_);
    for (const Table* table : {&vertices_, &edges_, &elements_}) {
      if (table->columns.empty()) continue;
      out += fmt::format("element {} {}\n", table->name, table->rows);
      for (const Column& column : table->columns) {
        out += "property ";
        if (column.is_list)
          out += fmt::format("list {} ", kPlyTypes[static_cast<int>(column.length_type)]);
        out += fmt::format("{} {}\n", kPlyTypes[static_cast<int>(column.type)], column.name);
      }
    }
    out += "end_header\n";
    out.reserve(out.size() + binary_size(vertices_) + binary_size(edges_) + binary_size(elements_));
    for (const Table* table : {&vertices_, &edges_, &elements_}) {
      if (table->columns.empty()) continue;
      as_text ? append_text(*table, out) : append_binary(*table, out);
    }
    return out;
  }

 private:
  void comment(std::string_view key, std::string_view value) {
    comments_ += fmt::format("comment sinew {} {}\n", key, value);
  }

  /// Holds an array that the geometry lacks, until the file is written.
  template <class Array>
  const void* keep(Array array) {
    const auto kept = std::make_shared<Array>(std::move(array));
    kept_.push_back(kept);
    return kept->data();
  }

  static void add_columns(Table& table, const std::vector<std::string>& names, PlyType type,
                          const void* numbers) {
    for (std::size_t k = 0; k < names.size(); ++k) {
      const std::size_t offset = table.rows == 0 ? 0 : k * size_of(type);
      table.columns.push_back(
          {names[k], type, static_cast<const char*>(numbers) + offset, names.size()});
    }
  }

  void add_list(const std::string& name, PlyType type, const void* numbers, std::size_t width) {
    std::size_t longest = 0;
    for (int e = 0; e < geometry_.element_count(); ++e)
      longest = std::max(longest, width * geometry_.element(e).size());
    elements_.columns.push_back({name, type, static_cast<const char*>(numbers), width, true,
                                 longest > 255 ? PlyType::kInt32 : PlyType::kUint8});
  }

  void add_positions(const std::vector<std::string>& names, const Points& points) {
    const auto positions = points.cast<double>().colwise() + geometry_.origin;
    if (is_far_from_origin(geometry_)) {
      add_columns(vertices_, names, PlyType::kFloat64, keep(Positions(positions)));
    } else {
      add_columns(vertices_, names, PlyType::kFloat32, keep(Points(positions.cast<float>())));
    }
  }

  /// Other programs draw the edges between vertices, which must then lie on their curves.
  void add_points() {
    if (!has_smooth_curves(geometry_)) return add_positions({"x", "y", "z"}, geometry_.points);
    const Geometry lines = evaluated_polylines(geometry_);
    const bool has_same_points =
        lines.corners == geometry_.corners && lines.point_count() == geometry_.point_count();
    add_positions({"x", "y", "z"}, has_same_points ? lines.points : geometry_.points);
    if (!has_same_points) return;
    const std::vector<std::string> names = {"control_x", "control_y", "control_z"};
    names_.insert(names.begin(), names.end());
    comment("controls", fmt::to_string(fmt::join(names, " ")));
    add_positions(names, geometry_.points);
  }

  void add_edges() {
    std::vector<std::int32_t> ends;
    ends.reserve(2 * geometry_.corners.size());
    for (int curve = 0; curve < geometry_.element_count(); ++curve) {
      const auto points = geometry_.element(curve);
      for (std::size_t k = 1; k < points.size(); ++k) {
        ends.push_back(points[k - 1]);
        ends.push_back(points[k]);
      }
    }
    edges_.rows = ends.size() / 2;
    add_columns(edges_, {"vertex1", "vertex2"}, PlyType::kInt32, keep(std::move(ends)));
  }

  /// A plain word that no other property has, and that means nothing to other programs.
  std::string fresh_name(const std::string& wanted, std::string_view suffix) {
    std::string stem = wanted.empty() ? "unnamed" : wanted.substr(0, 64);
    std::ranges::replace_if(
        stem, [](char c) { return !is_plain(c); }, '_');
    for (std::size_t at = 0; (at = stem.find("end_header")) != std::string::npos;)
      stem.erase(at + 3, 1);
    std::string name = fmt::format("{}{}", stem, suffix);
    for (int copy = 2; !names_.insert(name).second; ++copy)
      name = fmt::format("{}{}{}", stem, copy, suffix);
    return name;
  }

  std::vector<std::string> property_names(const Attribute& attribute, bool is_float) {
    const int width = attribute.width;
    if (attribute.domain == Domain::kCorner) {
      const bool is_uv = attribute.name == "uv" && width == 2 && is_float;
      return {is_uv ? "texcoord" : fresh_name(attribute.name, "")};
    }
    const auto usual =
        std::ranges::find(ply_conventions(), attribute.name, &PlyConvention::attribute);
    if (usual != ply_conventions().end() && is_float && std::ssize(usual->properties) == width)
      return usual->properties;
    std::vector<std::string> names(width);
    for (int k = 0; k < width; ++k) {
      names[k] = fresh_name(attribute.name, width == 1   ? std::string()
                                            : width <= 3 ? fmt::format("_{}", "xyz"[k])
                                                         : fmt::format("_{}", k));
    }
    return names;
  }

  /// A colour that bytes would clip stays in floats.
  static bool fits_bytes(const Attribute& attribute) {
    const auto* floats = std::get_if<std::vector<float>>(&attribute.values);
    const auto fits = [](float v) { return v > -0.5F / 255 && v < 255.5F / 255; };
    return floats != nullptr && std::ranges::all_of(*floats, fits);
  }

  /// Returns the properties that hold it.
  std::vector<std::string> add_properties(const Attribute& attribute) {
    const auto* floats = std::get_if<std::vector<float>>(&attribute.values);
    std::vector<std::string> names = property_names(attribute, floats != nullptr);
    PlyType type = floats != nullptr ? PlyType::kFloat32 : PlyType::kInt32;
    const void* numbers = std::visit(
        [](const auto& values) -> const void* { return values.data(); }, attribute.values);
    // Other programs expect an alpha in the type of its colour.
    const Attribute* colour = geometry_.find_attribute("color");
    const bool follows_colour = names.front() == "alpha" && colour != nullptr &&
                                colour->domain == attribute.domain && fits_bytes(*colour);
    if (floats != nullptr && (names.front() == "red" || follows_colour) && fits_bytes(attribute)) {
      std::vector<std::uint8_t> bytes(floats->size());
      std::ranges::transform(*floats, bytes.begin(),
                             [](float v) { return std::clamp(std::lrint(255 * v), 0L, 255L); });
      type = PlyType::kUint8;
      numbers = keep(std::move(bytes));
    }
    if (attribute.domain == Domain::kCorner) {
      add_list(names.front(), type, numbers, attribute.width);
    } else {
      add_columns(attribute.domain == Domain::kPoint ? vertices_ : elements_, names, type, numbers);
    }
    return names;
  }

  void add_attribute(const Attribute& attribute) {
    const auto joined = [](const auto& words) { return fmt::format("{}", fmt::join(words, " ")); };
    const std::string content = attribute.domain == Domain::kConstant
                                    ? std::visit(joined, attribute.values)
                                    : joined(add_properties(attribute));
    const bool is_float = std::holds_alternative<std::vector<float>>(attribute.values);
    comment("attribute", fmt::format("{} {} {} {} {}", percent_encoded(attribute.name),
                                     kPlyDomains[static_cast<int>(attribute.domain)],
                                     is_float ? "float" : "int", attribute.width, content));
    for (const std::string& label : attribute.labels) comment("label", percent_encoded(label));
  }

  /// Where a row's numbers start in the column's array, and how many it has.
  [[nodiscard]] std::pair<std::size_t, std::size_t> cell(const Column& column,
                                                         std::size_t row) const {
    if (!column.is_list) return {row * column.width, 1};
    const auto& offsets = geometry_.offsets;
    return {offsets[row] * column.width, (offsets[row + 1] - offsets[row]) * column.width};
  }

  /// Of the rows before `row`.
  [[nodiscard]] std::size_t binary_offset(const RowSize& size, std::size_t row) const {
    return row * size.fixed + (size.per_corner == 0 ? 0 : geometry_.offsets[row] * size.per_corner);
  }

  [[nodiscard]] std::size_t binary_size(const Table& table) const {
    return binary_offset(table.row_size(), table.rows);
  }

  /// Writes a column's cell for each of `places`, from the row `first` on, and moves them past it.
  template <std::size_t kSize>
  void copy_cells(const Column& column, std::size_t first, std::span<char*> places) const {
    const char* const numbers = column.first;
    if (!column.is_list) {
      const std::size_t stride = column.width * kSize;
      for (char*& place : places)
        std::memcpy(std::exchange(place, place + kSize), numbers + stride * first++, kSize);
      return;
    }
    const bool is_short = column.length_type == PlyType::kUint8;
    for (char*& place : places) {
      const auto [start, count] = cell(column, first++);
      char* at = place;
      is_short ? std::memcpy(at, &count, 1) : std::memcpy(at, &count, 4);
      at += is_short ? 1 : 4;
      for (std::size_t k = start; k < start + count; ++k, at += kSize)
        std::memcpy(at, numbers + k * kSize, kSize);
      place = at;
    }
  }

  /// Column by column, so that each copy has a constant size, in runs of rows that stay in cache.
  void append_binary(const Table& table, std::string& out) const {
    constexpr std::size_t kRun = 256;
    const RowSize size = table.row_size();
    const std::size_t start = out.size();
    std::array<char*, kRun> places{};
    for (std::size_t first = 0; first < table.rows; first += kRun) {
      const std::size_t count = std::min(kRun, table.rows - first);
      out.resize(start + binary_offset(size, first + count));
      for (std::size_t k = 0; k < count; ++k)
        places[k] = &out[start + binary_offset(size, first + k)];
      for (const Column& column : table.columns) {
        with_ply_type(column.type, [&](auto number) {
          copy_cells<sizeof(number)>(column, first, std::span(places).first(count));
        });
      }
    }
  }

  void append_text(const Table& table, std::string& out) const {
    fmt::memory_buffer line;
    for (std::size_t row = 0; row < table.rows; ++row) {
      line.clear();
      for (const Column& column : table.columns) {
        const auto place = cell(column, row);
        if (column.is_list) fmt::format_to(fmt::appender(line), FMT_COMPILE("{} "), place.second);
        with_ply_type(column.type, [&](auto number) {
          for (std::size_t k = place.first; k < place.first + place.second; ++k) {
            std::memcpy(&number, column.first + k * sizeof(number), sizeof(number));
            fmt::format_to(fmt::appender(line), FMT_COMPILE("{} "), +number);
          }
        });
      }
      out.append(line.data(), line.size()).back() = '\n';
    }
  }

  const Geometry& geometry_;
  Table vertices_;
  Table edges_{"edge"};
  Table elements_;
  std::string comments_;
  std::set<std::string> names_ = {"x", "y", "z", "vertex_indices", "vertex_index", "texcoord"};
  std::vector<std::shared_ptr<const void>> kept_;
};

}  // namespace

std::vector<std::string> ply_space_notes(const Geometry& geometry) {
  const auto spelled = [](const Vec3& v) { return fmt::format("{} {} {}", v.x(), v.y(), v.z()); };
  const Axes& axes = geometry.axes;
  std::vector<std::string> notes;
  if (axes.up != Axes{}.up || axes.forward != Axes{}.forward)
    notes.push_back("comment sinew axes " + spelled(axes.up) + ' ' + spelled(axes.forward));
  if (is_far_from_origin(geometry))
    notes.push_back("comment sinew origin " + spelled(geometry.origin));
  return notes;
}

std::string write_ply(const Geometry& geometry, AttributeSource& attributes, bool as_text,
                      const PlyTextures& textures) {
  return PlyWriter(geometry, attributes, textures).encode(as_text);
}

}  // namespace sinew::formats
