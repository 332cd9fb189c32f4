#include "client/formats/obj/write_back.h"

#include <algorithm>

#include "client/formats/codecs.h"
#include "client/formats/losses.h"
#include "client/formats/obj/library_writer.h"
#include "client/formats/obj/patch.h"
#include "client/formats/obj/reader.h"
#include "client/formats/source_parts.h"

namespace sinew::formats {
namespace {

/// A source file, and the patch that is being made for it. At first that keeps nothing.
class ObjRewrite {
 public:
  ObjRewrite(const Source& source, const SpaceChange& change)
      : source_(source),
        text_(read_obj_text(source.path)),
        file_(parse_obj_document(text_, printable(source.path.string()))),
        patch_{.turn = change.turn,
               .flips_faces = change.turn.determinant() < 0,
               .keeps_vertex = std::vector<bool>(file_.vertex_count()),
               .keeps_face = std::vector<bool>(file_.faces.count()),
               .keeps_line = std::vector<bool>(file_.lines.count())} {
    const Positions old = Positions::Map(file_.positions.data(), 3, file_.vertex_count());
    patch_.positions = Positions(change.scale * change.turn * old).colwise() + change.offset;
    // A UV or a normal that is named and is not there counts as none.
    for (ObjElements* elements : {&file_.faces, &file_.lines}) {
      for (std::size_t sort = 1; sort < 3; ++sort) {
        const auto is_missing = [&](int index) { return index >= file_.count_of(sort); };
        std::ranges::replace_if(elements->indices[sort], is_missing, -1);
      }
    }
  }
  ObjRewrite(const ObjRewrite&) = delete;
  ObjRewrite& operator=(const ObjRewrite&) = delete;

  [[nodiscard]] const ObjDocument& file() const { return file_; }

  void keep_vertices(const std::vector<int>& vertices) {
    for (const int vertex : vertices) patch_.keeps_vertex[vertex] = true;
  }

  /// `mesh` has those faces and vertices of the file.
  void keep_faces(const Subset& subset, const Geometry& mesh) {
    for (const int face : subset.elements) patch_.keeps_face[face] = true;
    patch_.creases = creases_of(mesh);
    for (int& point : patch_.creases.indices) point = subset.points[point];
    for (int& point : patch_.creases.corner_indices) point = subset.points[point];
  }

  /// Those that are selected. With `adds_vertices` theirs are kept too, and otherwise a line stays
  /// only if they are kept already.
  void keep_lines(bool adds_vertices) {
    if (file_.lines.count() == 0) return;
    const Geometry lines = labelled_lines(file_);
    const auto is_kept = [&](int vertex) -> bool { return patch_.keeps_vertex[vertex]; };
    for (const int line : source_.parts.select(lines).elements) {
      patch_.keeps_line[line] = adds_vertices || std::ranges::all_of(lines.element(line), is_kept);
      if (adds_vertices) keep_vertices({lines.element(line).begin(), lines.element(line).end()});
    }
  }

  void set_points(const std::vector<int>& vertices, const Geometry& result) {
    for (int point = 0; point < result.point_count(); ++point)
      patch_.positions.col(vertices[point]) = result.position(point);
    patch_.has_float_precision = !is_far_from_origin(result);
  }

  void set_colours(const std::vector<int>& vertices, const Attribute& colours) {
    const auto& values = std::get<std::vector<float>>(colours.values);
    patch_.colours.resize(file_.positions.size());
    for (std::size_t point = 0; point < vertices.size(); ++point)
      std::copy_n(&values[3 * point], 3, &patch_.colours[3UL * vertices[point]]);
  }

  /// UVs or normals, of a mesh that has those `faces` of the file.
  void set_corner_values(const std::vector<int>& faces, const Geometry& mesh,
                         const Attribute& attribute) {
    const std::size_t width = attribute.width;
    const auto& given = std::get<std::vector<float>>(attribute.values);
    std::vector<float>& values = patch_.corner_values[width == 2 ? 0 : 1];
    values.resize(width * file_.faces.offsets.back());
    for (int face = 0; face < mesh.element_count(); ++face) {
      const int count = mesh.offsets[face + 1] - mesh.offsets[face];
      for (int k = 0; k < count; ++k) {
        const int corner = mesh.offsets[face] + (patch_.flips_faces ? (count - k) % count : k);
        std::copy_n(&given[width * mesh.value_index(attribute.domain, face, corner)], width,
                    &values[width * (file_.faces.offsets[faces[face]] + k)]);
      }
    }
  }

  [[nodiscard]] std::optional<OutputFile> finish(const Writing& writing) {
    const auto drops_any = [](const std::vector<bool>& keeps) {
      return std::find(keeps.begin(), keeps.end(), false) != keeps.end();
    };
    patch_.is_cut = drops_any(patch_.keeps_vertex) || drops_any(patch_.keeps_face) ||
                    drops_any(patch_.keeps_line);
    if (patch_.is_cut && file_.has_fixed_numbers) return std::nullopt;
    SideFiles files(writing.path);
    ExtraNames lost;
    const std::set<std::string> kept = kept_materials();
    std::map<std::filesystem::path, std::string> copies;
    patch_.libraries = [&](std::span<const std::string_view> words) {
      std::vector<std::string> names;
      for (const ObjLibrary& library : find_libraries(source_.path, words)) {
        if (library.text.empty()) {
          lost[kUnreadLibraries].insert(names.emplace_back(library.name));
          continue;
        }
        std::string& copy = copies[library.path];
        if (copy.empty()) copy = name_of_copy(library, kept, files, lost, writing);
        names.push_back(copy);
      }
      return fmt::to_string(fmt::join(names, " "));
    };
    std::string text = patched_obj(text_, file_, patch_);
    patch_.libraries = nullptr;
    // In the source's folder it names the source's own side files, so none is lost.
    if (!are_in_one_folder(source_.path, writing.path))
      warn_of_losses({}, {.extras = as_extras(lost)}, RigFate::kKept, writing);
    return std::move(files).finish(std::move(text));
  }

 private:
  [[nodiscard]] std::string name_of_copy(const ObjLibrary& library,
                                         const std::set<std::string>& kept, SideFiles& files,
                                         ExtraNames& lost, const Writing& writing) const {
    if (are_in_one_folder(source_.path, writing.path)) return library.name;
    return copy_library(library, patch_.is_cut ? &kept : nullptr, files, lost);
  }

  [[nodiscard]] std::set<std::string> kept_materials() const {
    std::vector<bool> is_used(file_.label_names[2].size());
    const auto mark = [&](const ObjElements& elements, const std::vector<bool>& keeps) {
      for (std::size_t k = 0; k < keeps.size(); ++k) {
        if (keeps[k]) is_used[elements.labels[2][k]] = true;
      }
    };
    mark(file_.faces, patch_.keeps_face);
    mark(file_.lines, patch_.keeps_line);
    std::set<std::string> names;
    for (std::size_t k = 0; k < is_used.size(); ++k) {
      if (is_used[k]) names.insert(file_.label_names[2][k]);
    }
    return names;
  }

  const Source& source_;
  std::string text_;
  ObjDocument file_;
  ObjPatch patch_;
};

/// Whether only writing anew can say it: new parts, new creases, or new UVs on lines.
bool needs_new_statements(const Attribute& changed, Kind kind) {
  const bool is_part =
      changed.domain == Domain::kElement &&
      (!changed.labels.empty() || std::ranges::count(kObjLabelAttributes, changed.name) > 0);
  return is_part || changed.name == kCreaseAttribute || changed.name == kCornerAttribute ||
         (changed.name == "uv" && kind != Kind::kMesh);
}

void author_mesh_attributes(const SourceParts& rest, const Geometry& result,
                            AttributeSource& attributes, ObjRewrite& rewrite) {
  const std::vector<int>& faces = rest.subset.elements;
  rewrite.keep_faces(rest.subset, result);
  const auto take = [&](const char* name, int width) {
    return attributes.take<float>(name, width, {Domain::kPoint, Domain::kCorner, Domain::kElement});
  };
  const Attribute* uv = take("uv", 2);
  if (uv != nullptr && !is_same_attribute(*uv, rest.geometry.find_attribute("uv")))
    rewrite.set_corner_values(faces, result, *uv);
  if (const Attribute* normal = take("normal", 3)) {
    rewrite.set_corner_values(faces, result, *normal);
  } else if (rest.geometry.find_attribute("normal") != nullptr) {
    const Geometry turned = deformed(rest.geometry, result.origin, result.points);
    rewrite.set_corner_values(faces, turned, *turned.find_attribute("normal"));
  }
}

}  // namespace

std::optional<OutputFile> write_obj_back(const WriteBack& back, const Writing& writing) {
  const Geometry& result = back.result;
  const Source& source = back.origin.source;
  ObjRewrite rewrite(source, back.placing);
  const ObjDocument& file = rewrite.file();
  if (!file.curves.empty() || file.has_surfaces) return std::nullopt;
  Warnings told_by_reader;
  ObjShape shape = shape_of(file, result.kind, told_by_reader);
  const SourceParts rest(std::move(shape.geometry), source.parts, back.placing);
  if (!rest.has_elements_of(result)) return std::nullopt;

  AttributeSource attributes(result);
  for (const Attribute& attribute : result.attributes) {
    if (is_same_attribute(attribute, rest.geometry.find_attribute(attribute.name))) {
      attributes.mark_taken(attribute.name);
    } else if (needs_new_statements(attribute, result.kind)) {
      return std::nullopt;
    }
  }
  std::vector<int> vertices = rest.subset.points;
  for (int& vertex : vertices) vertex = shape.vertices[vertex];
  rewrite.keep_vertices(vertices);
  rewrite.keep_lines(/*adds_vertices=*/false);
  rewrite.set_points(vertices, result);
  if (!attributes.was_taken("color")) {
    if (const Attribute* colours = attributes.take<float>("color", 3, {Domain::kPoint}))
      rewrite.set_colours(vertices, *colours);
  }
  if (result.kind == Kind::kMesh) author_mesh_attributes(rest, result, attributes, rewrite);
  std::optional<OutputFile> output = rewrite.finish(writing);
  if (output) warn_of_lost_attributes(result, attributes, writing);
  return output;
}

std::optional<OutputFile> copy_obj(const Copy& copy, const Writing& writing) {
  ObjRewrite rewrite(copy.source, copy.change);
  const ObjDocument& file = rewrite.file();
  // Some control points of these types are directions, which an offset must not move.
  const auto has_directions = [](const ObjCurve& curve) {
    return curve.type == "taylor" || curve.type == "bmatrix";
  };
  if ((file.has_surfaces && copy.change.turn.determinant() < 0) ||
      (!copy.change.offset.isZero(0) && std::ranges::any_of(file.curves, has_directions)))
    return std::nullopt;
  if (file.faces.count() > 0) {
    Warnings told_by_reader;
    const SourceParts mesh(shape_of(file, Kind::kMesh, told_by_reader).geometry, copy.source.parts,
                           copy.change);
    rewrite.keep_faces(mesh.subset, mesh.geometry);
    rewrite.keep_vertices(mesh.subset.points);
    // The reader has filled in those that were missing. A surface's numbers must not shift.
    const Attribute* normal = mesh.geometry.find_attribute("normal");
    if (normal != nullptr && !file.has_surfaces)
      rewrite.set_corner_values(mesh.subset.elements, mesh.geometry, *normal);
  } else {
    const SourceParts lines(labelled_lines(file), copy.source.parts, copy.change);
    rewrite.keep_vertices(lines.subset.points);
  }
  rewrite.keep_lines(/*adds_vertices=*/true);
  return rewrite.finish(writing);
}

}  // namespace sinew::formats
