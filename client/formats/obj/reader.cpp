#include "client/formats/obj/reader.h"

#include <Eigen/Geometry>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "client/formats/codecs.h"
#include "client/formats/obj/free_form.h"
#include "core/geometry/errors.h"
#include "core/geometry/parts.h"

namespace sinew::formats {
namespace {

std::vector<int> numbers_below(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void add_obj_labels(const ObjDocument& file, const ObjElements& elements, Geometry& geometry) {
  for (std::size_t k = 0; k < 3; ++k) {
    if (std::ranges::count(elements.labels[k], 0) == elements.count()) continue;
    geometry.attributes.push_back(
        {kObjLabelAttributes[k], Domain::kElement, 1, elements.labels[k], file.label_names[k]});
  }
}

Geometry over_all_vertices(const ObjDocument& file, const ObjElements& elements, Kind kind) {
  Geometry geometry{.source = file.name,
                    .kind = kind,
                    .offsets = elements.offsets,
                    .corners = elements.indices[0]};
  geometry.set_positions(Positions::Map(file.positions.data(), 3, file.vertex_count()));
  return geometry;
}

/// Nothing unless all lines are single edges, and some of them meet.
std::optional<ObjElements> joined_edges(const ObjDocument& file) {
  const ObjElements& lines = file.lines;
  if (std::ranges::adjacent_find(lines.offsets, [](int a, int b) { return b - a != 2; }) !=
      lines.offsets.end())
    return std::nullopt;
  const auto chains = chain_edges(lines.indices[0], file.vertex_count());
  if (std::ssize(chains) == lines.count()) return std::nullopt;
  std::vector<int> edge_of_point(file.vertex_count());
  for (int end = 0; end < lines.offsets.back(); ++end)
    edge_of_point[lines.indices[0][end]] = end / 2;
  ObjElements joined;
  for (const auto& chain : chains) {
    std::ranges::copy(chain, std::back_inserter(joined.indices[0]));
    joined.offsets.push_back(static_cast<int>(joined.indices[0].size()));
    for (std::size_t k = 0; k < 3; ++k)
      joined.labels[k].push_back(lines.labels[k][edge_of_point[chain[1]]]);
  }
  return joined;
}

/// Replaces each normal of no length by that of its face, or of its smoothing group at its vertex.
void fill_in_normals(const Geometry& mesh, const std::vector<std::int32_t>& smoothing_groups,
                     std::vector<float>& values) {
  auto normals = Points::Map(values.data(), 3, std::ssize(mesh.corners));
  const auto is_missing = [&](int corner) { return normals.col(corner).isZero(0); };
  std::vector<bool> is_wanted(mesh.point_count());
  for (int corner = 0; corner < normals.cols(); ++corner) {
    if (is_missing(corner)) is_wanted[mesh.corners[corner]] = true;
  }
  if (std::ranges::count(is_wanted, true) == 0) return;
  // By vertex and group. Group 0 gathers every face, for those that have no area themselves.
  std::map<std::pair<int, int>, Vec3> sums;
  const auto sum_at = [&](int point, int group) -> Vec3& {
    return sums.try_emplace({point, group}, Vec3::Zero()).first->second;
  };
  Positions areas = Positions::Zero(3, mesh.element_count());
  for (int face = 0; face < mesh.element_count(); ++face) {
    const auto points = mesh.element(face);
    const auto edge_to = [&](std::size_t k) -> Vec3 {
      return (mesh.points.col(points[k]) - mesh.points.col(points[0])).cast<double>();
    };
    for (std::size_t k = 2; k < points.size(); ++k)
      areas.col(face) += edge_to(k - 1).cross(edge_to(k));
    for (const int point : points) {
      if (!is_wanted[point]) continue;
      sum_at(point, 0) += areas.col(face);
      if (smoothing_groups[face] != 0) sum_at(point, smoothing_groups[face]) += areas.col(face);
    }
  }
  for (int face = 0; face < mesh.element_count(); ++face) {
    const int group = smoothing_groups[face];
    for (int corner = mesh.offsets[face]; corner < mesh.offsets[face + 1]; ++corner) {
      if (!is_missing(corner)) continue;
      Vec3 normal = group != 0 ? sum_at(mesh.corners[corner], group) : Vec3(areas.col(face));
      if (normal.isZero(0)) normal = sum_at(mesh.corners[corner], 0);
      if (normal.isZero(0)) normal = Vec3::UnitY();
      normals.col(corner) = normal.normalized().cast<float>();
    }
  }
}

class ObjShaper {
 public:
  ObjShaper(const ObjDocument& file, Warnings& warnings) : file_(file), warnings_(warnings) {}

  ObjShape shape(Kind preferred) && {
    if (file_.skipped_faces > 0)
      warn(fmt::format("{} faces have under three corners and are left out", file_.skipped_faces));
    const bool has_faces = file_.faces.count() > 0;
    const bool wants_lines = preferred == Kind::kCurves && !has_only_loose_edges(file_);
    if (file_.lines.count() > 0 && (wants_lines || !has_faces)) {
      if (has_faces) {
        warn(fmt::format("it holds both lines and faces, and its curves leave out its {} faces",
                         file_.faces.count()));
      }
      take_lines();
    } else {
      take(file_.faces, has_faces ? Kind::kMesh : Kind::kPoints);
      if (has_faces) add_creases();
    }
    if (!file_.libraries.empty()) {
      geometry_.attributes.push_back({"material_library", Domain::kConstant, 1,
                                      std::vector<std::int32_t>{0}, file_.libraries});
    }
    check_unused_vertices();
    return {std::move(geometry_), std::move(vertices_)};
  }

 private:
  void warn(std::string_view text) {
    warnings_.push_back(fmt::format("{}: {}.", file_.name, text));
  }

  void take(const ObjElements& elements, Kind kind) {
    geometry_ = over_all_vertices(file_, elements, kind);
    vertices_ = numbers_below(file_.vertex_count());
    if (!file_.colours.empty())
      geometry_.set_attribute({"color", Domain::kPoint, 3, file_.colours});
    if (!file_.alphas.empty()) geometry_.set_attribute({"alpha", Domain::kPoint, 1, file_.alphas});
    add_corner_attribute(elements, 1);
    add_corner_attribute(elements, 2);
    add_obj_labels(file_, elements, geometry_);
  }

  void take_lines() {
    const std::optional<SharedCurveForm> form = shared_curve_form(file_);
    if (!form) {
      geometry_ = as_cubic_beziers(file_);
      add_obj_labels(file_, file_.lines, geometry_);
      if (file_.lines.highest_index[1] >= 0)
        warn("it holds both lines and free-form curves, so the UVs of its lines are left out");
      return;
    }
    const std::optional<ObjElements> joined = joined_edges(file_);
    take(joined ? *joined : file_.lines, Kind::kCurves);
    geometry_.basis = form->basis;
    if (!form->is_pinned) {
      geometry_.set_attribute(
          {"curve_wrap", Domain::kConstant, 1, std::vector<std::int32_t>{0}, {"nonperiodic"}});
    }
    if (file_.faces.count() == 0) return;
    std::vector<bool> is_used(vertices_.size());
    for (const int vertex : geometry_.corners) is_used[vertex] = true;
    std::erase_if(vertices_, [&](int vertex) { return !is_used[vertex]; });
    geometry_ = restricted(geometry_, {numbers_below(geometry_.element_count()), vertices_});
    // The faces may be far from the lines, whose origin must then be their own.
    const auto all = Positions::Map(file_.positions.data(), 3, file_.vertex_count());
    geometry_.set_positions(all(Eigen::all, vertices_));
  }

  void add_corner_attribute(const ObjElements& elements, std::size_t sort) {
    const std::string name = sort == 1 ? "uv" : "normal";
    const int width = sort == 1 ? 2 : 3;
    if (elements.highest_index[sort] < 0) return;
    if (elements.highest_index[sort] >= file_.count_of(sort)) {
      return warn(fmt::format("line {} names a {} that is not there, so all are left out",
                              elements.line_of_highest[sort], name));
    }
    const std::vector<float>& pool = sort == 1 ? file_.uvs : file_.normals;
    std::vector<float> values(elements.indices[sort].size() * width);
    for (std::size_t corner = 0; corner < elements.indices[sort].size(); ++corner) {
      const int index = elements.indices[sort][corner];
      if (index >= 0) std::copy_n(&pool[1L * width * index], width, &values[width * corner]);
    }
    if (sort == 2 && geometry_.kind == Kind::kMesh)
      fill_in_normals(geometry_, file_.smoothing_groups, values);
    geometry_.attributes.push_back({name, Domain::kCorner, width, std::move(values)});
  }

  void add_creases() {
    const Creases& creases = file_.creases;
    if (file_.unread_tag_line > 0)
      warn(
          fmt::format("the tag on line {} cannot be read, and is left out", file_.unread_tag_line));
    if (creases.indices.empty() && creases.corner_indices.empty()) return;
    try {
      set_creases(geometry_, creases);
    } catch (const InputError&) {
      return warn("a crease names a vertex that is not there, so all are left out");
    }
    // OBJ names no scheme, and a crease means nothing without one.
    geometry_.set_attribute({kSchemeAttribute,
                             Domain::kElement,
                             1,
                             std::vector<std::int32_t>(geometry_.element_count()),
                             {"catmullClark"}});
  }

  void check_unused_vertices() {
    if (geometry_.kind == Kind::kPoints) return;
    std::vector<bool> is_used(geometry_.point_count());
    for (const int point : geometry_.corners) is_used[point] = true;
    if (geometry_.kind == Kind::kMesh) {
      for (const int point : file_.lines.indices[0]) is_used[point] = true;
    }
    const auto unused = std::ranges::count(is_used, false);
    if (unused == 0) return;
    if (file_.unfinished_line > 0 && unused >= 8) {
      file_.fail(
          file_.unfinished_line,
          fmt::format("the file stops in mid-line with {} vertices still unused, so it is cut off",
                      unused));
    }
    warn(fmt::format("{} of its {} vertices are in no face or line, the first being vertex {}",
                     unused, is_used.size(),
                     std::ranges::find(is_used, false) - is_used.begin() + 1));
  }

  const ObjDocument& file_;
  Warnings& warnings_;
  Geometry geometry_;
  std::vector<int> vertices_;
};

}  // namespace

ObjShape shape_of(const ObjDocument& file, Kind preferred, Warnings& warnings) {
  return ObjShaper(file, warnings).shape(preferred);
}

Geometry labelled_lines(const ObjDocument& file) {
  Geometry lines = over_all_vertices(file, file.lines, Kind::kCurves);
  add_obj_labels(file, file.lines, lines);
  return lines;
}

Geometry parse_obj(std::string_view text, const std::string& name, Kind preferred,
                   Warnings& warnings) {
  return shape_of(parse_obj_document(text, name), preferred, warnings).geometry;
}

}  // namespace sinew::formats
