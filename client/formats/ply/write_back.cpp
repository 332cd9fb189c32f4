#include "client/formats/ply/write_back.h"

#include "client/formats/losses.h"
#include "client/formats/obj/statements.h"
#include "client/formats/ply/table_edits.h"
#include "client/formats/ply/textures.h"
#include "client/formats/polylines.h"
#include "client/formats/source_parts.h"

namespace sinew::formats {
namespace {

/// Whether it has nothing but what Sinew's own writer puts in a file. That writer is the faster.
bool is_as_sinew_writes(const PlyTables& header) {
  std::set<std::string_view> noted = {"x", "y", "z", "vertex1", "vertex2", "vertex_indices"};
  for (const std::string& comment : header.comments) {
    if (key_of_ply_note(comment).empty()) return false;
    ObjStatements line(comment);
    if (line.next()) noted.insert(line.words().begin(), line.words().end());
  }
  const auto is_noted = [&](const PlyProperty& own) { return noted.contains(own.name); };
  const auto is_own = [&](const PlyElement& table) {
    return (table.name == "vertex" || table.name == "face" || table.name == "curve" ||
            (table.name == "edge" && find_in_ply(header.elements, "curve") != nullptr)) &&
           std::ranges::all_of(table.properties, is_noted);
  };
  return !header.comments.empty() && std::ranges::all_of(header.elements, is_own);
}

bool is_of_elements(const Attribute& attribute) {
  return attribute.domain == Domain::kElement || attribute.domain == Domain::kCorner;
}

class PlyRewrite {
 public:
  PlyRewrite(const Source& source, Kind preferred, const SpaceChange& change)
      : source_(source),
        name_(printable(source.path.string())),
        bytes_(read_ply_bytes(source.path)),
        tables_(read_ply_tables(bytes_, name_, of_tables_)),
        shape_(shape_of(tables_, name_, preferred, told_by_reader_)),
        rest_(validated(std::move(shape_.geometry)), source.parts, change) {}
  PlyRewrite(const PlyRewrite&) = delete;
  PlyRewrite& operator=(const PlyRewrite&) = delete;

  [[nodiscard]] const SourceParts& rest() const { return rest_; }

  /// Of the selected vertices, with all the digits that the file gives them.
  [[nodiscard]] Positions source_positions() {
    Positions positions(3, std::ssize(rest_.subset.points));
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double>& numbers = coordinate(axis).numbers;
      for (Eigen::Index k = 0; k < positions.cols(); ++k)
        positions(axis, k) = numbers[rest_.subset.points[k]];
    }
    return positions;
  }

  std::optional<OutputFile> finish(const Geometry& result, const Positions& positions,
                                   const Writing& writing) && {
    if (has_smooth_curves(result) || !rest_.has_elements_of(result)) return std::nullopt;
    std::vector<const Attribute*> changed;
    for (const Attribute& own : result.attributes) {
      if (!is_same_attribute(own, rest_.geometry.find_attribute(own.name)) ||
          rest_.placed_attributes.contains(own.name))
        changed.push_back(&own);
    }
    const auto touches_elements = [&](const Attribute* own) {
      const Attribute* old = rest_.geometry.find_attribute(own->name);
      return is_of_elements(*own) || (old != nullptr && is_of_elements(*old));
    };
    if (rest_.is_cut || rest_.is_flipped || std::ranges::any_of(changed, touches_elements))
      set_elements(result);
    if (rest_.is_cut && !keep_ply_vertices(tables_, rest_.subset.points, elements()))
      return std::nullopt;
    set_positions(result, positions);
    if (result.find_attribute(kUnitAttribute) == nullptr)
      erase_ply_attribute_notes(tables_, kUnitAttribute);
    std::vector<Attribute> added;
    for (const Attribute* own : changed) {
      if (!overwrite(*own)) added.push_back(*own);
    }
    if (!added.empty() && !add(result, std::move(added))) return std::nullopt;
    SideFiles files(writing.path);
    if (!are_in_one_folder(source_.path, writing.path)) copy_textures(files, writing);
    std::ranges::copy(of_tables_, std::back_inserter(writing.warnings));
    return std::move(files).finish(encode_ply_tables(tables_, writing.as_text));
  }

 private:
  static Geometry validated(Geometry geometry) {
    validate(geometry);
    return geometry;
  }

  PlyElement& vertices() { return *find_in_ply(tables_.elements, "vertex"); }
  /// Null until `set_elements`, and for curves that are only edges.
  PlyElement* elements() {
    return elements_name_.empty() ? nullptr : find_in_ply(tables_.elements, elements_name_);
  }
  PlyProperty& coordinate(std::size_t axis) {
    return *std::ranges::find_if(vertices().properties, [&](const PlyProperty& own) {
      return !own.length_type && own.name == std::string_view("xyz").substr(axis, 1);
    });
  }

  /// Leaves one row for each of the result's faces or curves. Triangle strips become faces.
  void set_elements(const Geometry& result) {
    const PlyElementRows& read = shape_.elements;
    if (read.table == nullptr) return;
    elements_name_ = read.table->name;
    const std::ptrdiff_t indices = read.indices - read.table->properties.data();
    if (shape_.strip_faces) {
      std::erase_if(tables_.elements, [](const PlyElement& own) {
        return own.name == "face" || own.name == "tristrips";
      });
      tables_.elements.push_back(std::move(*shape_.strip_faces));
    }
    std::vector<std::size_t> rows(rest_.subset.elements.size());
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = read.rows[rest_.subset.elements[k]];
    keep_ply_rows(*elements(), rows);
    PlyProperty& list = elements()->properties[indices];
    if (list.length_type) list.numbers.assign(result.corners.begin(), result.corners.end());
  }

  void set_positions(const Geometry& result, const Positions& positions) {
    for (int axis = 0; axis < 3; ++axis) {
      PlyProperty& property = coordinate(axis);
      property.numbers.assign(positions.row(axis).begin(), positions.row(axis).end());
      if (is_far_from_origin(result)) property.type = PlyType::kFloat64;
    }
    erase_ply_notes(tables_, "axes");
    erase_ply_notes(tables_, "origin");
    std::ranges::move(ply_space_notes(result), std::back_inserter(tables_.comments));
  }

  /// False if the properties that it was read from cannot hold it. They are then removed.
  bool overwrite(const Attribute& attribute) {
    const Attribute* old = rest_.geometry.find_attribute(attribute.name);
    const auto found = shape_.sources.find(attribute.name);
    if (old == nullptr || found == shape_.sources.end()) return false;
    const PlySource& source = found->second;
    PlyElement* table = is_of_elements(*old) ? elements() : &vertices();
    if (old->domain != Domain::kConstant && !source.is_scaled && old->domain == attribute.domain &&
        old->width == attribute.width && old->values.index() == attribute.values.index() &&
        old->labels.empty() && attribute.labels.empty()) {
      overwrite_ply_properties(*table, source, attribute);
      return true;
    }
    std::erase_if(table->properties, [&](const PlyProperty& own) {
      return std::ranges::count(source.properties, own.name) > 0;
    });
    erase_ply_attribute_notes(tables_, attribute.name);
    return false;
  }

  /// Takes the properties and the notes that a new file would have for those attributes. False if
  /// one of their names is in use.
  bool add(const Geometry& result, std::vector<Attribute> attributes) {
    const bool has_elements = std::ranges::any_of(attributes, is_of_elements);
    Geometry some{.points = result.points, .attributes = std::move(attributes)};
    if (has_elements) {
      some.kind = result.kind;
      some.offsets = result.offsets;
      some.corners = result.corners;
    }
    AttributeSource source(some);
    const std::string bytes = write_ply(some, source, /*as_text=*/false);
    PlyTables made = read_ply_tables(bytes, name_, told_by_reader_);
    for (const std::string& comment : made.comments) {
      if (key_of_ply_note(comment) != "kind") tables_.comments.push_back(comment);
    }
    if (!move_properties(made.elements.front(), 3, vertices())) return false;
    if (some.kind == Kind::kPoints) return true;
    if (elements() != nullptr) return move_properties(made.elements.back(), 1, *elements());
    if (find_in_ply(tables_.elements, made.elements.back().name) != nullptr) return false;
    tables_.elements.push_back(std::move(made.elements.back()));
    erase_ply_notes(tables_, "kind");
    tables_.comments.emplace_back("comment sinew kind curves");
    return true;
  }

  static bool move_properties(PlyElement& from, std::size_t first, PlyElement& to) {
    for (PlyProperty& property : std::span(from.properties).subspan(first)) {
      if (find_in_ply(to.properties, property.name) != nullptr) return false;
      to.properties.push_back(std::move(property));
    }
    return true;
  }

  void copy_textures(SideFiles& files, const Writing& writing) {
    TextureFiles textures;
    ExtraNames lost;
    for (std::string& comment : tables_.comments) {
      const std::string_view name = texture_in_comment(comment);
      if (name.empty()) continue;
      if (const std::optional<Texture> texture = textures.read(source_.path.parent_path(), name)) {
        comment = std::string(kPlyTextureComment) + files.add(*texture);
      } else {
        lost[kUnreadTextures].emplace(name);
      }
    }
    warn_of_losses({}, {.extras = as_extras(lost)}, RigFate::kKept, writing);
  }

  const Source& source_;
  std::string name_;
  std::string bytes_;
  Warnings of_tables_;
  Warnings told_by_reader_;
  PlyTables tables_;
  PlyShape shape_;
  SourceParts rest_;
  std::string elements_name_;
};

}  // namespace

std::optional<OutputFile> write_ply_back(const WriteBack& back, const Writing& writing) {
  const Source& source = back.origin.source;
  if (is_as_sinew_writes(read_ply_header(source.path))) return std::nullopt;
  PlyRewrite rewrite(source, back.result.kind, back.placing);
  const Geometry& rest = rewrite.rest().geometry;
  Geometry result = back.result;
  if (rest.find_attribute("normal") != nullptr && result.find_attribute("normal") == nullptr &&
      rewrite.rest().has_elements_of(result))
    result.set_attribute(*deformed(rest, result.origin, result.points).find_attribute("normal"));
  return std::move(rewrite).finish(result, result.positions(), writing);
}

std::optional<OutputFile> copy_ply(const Copy& copy, const Writing& writing) {
  if (is_as_sinew_writes(read_ply_header(copy.source.path))) return std::nullopt;
  PlyRewrite rewrite(copy.source, Kind::kMesh, copy.change);
  Geometry result = rewrite.rest().geometry;
  result.axes = copy.axes;
  set_meters_per_unit(result, copy.meters_per_unit);
  const SpaceChange& change = copy.change;
  const Positions positions =
      Positions(change.scale * change.turn * rewrite.source_positions()).colwise() + change.offset;
  return std::move(rewrite).finish(result, positions, writing);
}

}  // namespace sinew::formats
