#include "core/creature/skin/inner_bodies.h"

#include <algorithm>
#include <map>

#include "core/base/parallel.h"
#include "core/base/ranges.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

std::map<int, std::vector<int>> faces_by_object(const Geometry& mesh) {
  const Attribute* object = mesh.find_attribute("object");
  const auto* labels = object != nullptr && object->domain == Domain::kElement && object->width == 1
                           ? std::get_if<std::vector<std::int32_t>>(&object->values)
                           : nullptr;
  std::map<int, std::vector<int>> faces;
  for (int face = 0; face < mesh.element_count(); ++face) {
    faces[labels != nullptr ? (*labels)[face] : 0].push_back(face);
  }
  return faces;
}

/// Objects are cleaned one by one, so that two which touch are not welded together.
std::vector<InnerBody> inner_bodies_of_object(const Geometry& whole,
                                              const std::vector<int>& faces) {
  Geometry object{.source = whole.source, .kind = Kind::kMesh, .origin = whole.origin};
  std::vector<int> points;
  for (const int face : faces) {
    points.insert(points.end(), whole.element(face).begin(), whole.element(face).end());
    object.offsets.push_back(static_cast<int>(points.size()));
  }
  object.corners = points;
  std::ranges::sort(points);
  points.erase(std::unique(points.begin(), points.end()), points.end());
  for (int& corner : object.corners) {
    corner = static_cast<int>(std::ranges::lower_bound(points, corner) - points.begin());
  }
  object.points = whole.points(Eigen::all, points);

  CleanMesh cleaned;
  try {
    cleaned = clean(object);
  } catch (const InputError&) {
    return {};  // It has no area, so nothing can touch it.
  }
  const auto [piece_of, piece_count] = vertex_pieces(cleaned.mesh);
  std::vector<InnerBody> inner_bodies(piece_count);
  std::vector<int> renumbered(cleaned.mesh.vertex_count(), -1);
  for (int point = 0; point < object.point_count(); ++point) {
    const int vertex = cleaned.vertex_of_point[point];
    if (vertex < 0 || renumbered[vertex] >= 0) continue;
    std::vector<int>& own = inner_bodies[piece_of[vertex]].points;
    renumbered[vertex] = static_cast<int>(own.size());
    own.push_back(points[point]);
  }
  std::vector<std::vector<int>> corners(piece_count);
  for (const int vertex : cleaned.mesh.triangles.reshaped()) {
    corners[piece_of[vertex]].push_back(renumbered[vertex]);
  }
  for (int piece = 0; piece < piece_count; ++piece) {
    InnerBody& inner_body = inner_bodies[piece];
    inner_body.rest.triangles =
        Eigen::Matrix3Xi::Map(corners[piece].data(), 3, std::ssize(corners[piece]) / 3);
    inner_body.rest.vertices =
        whole.points(Eigen::all, inner_body.points).cast<double>().colwise() + whole.origin;
  }
  return inner_bodies;
}

/// A sheet has no inside of its own, so the side that the skin is on is its outside.
void face_the_skin(InnerBody& inner_body, const ClosestPointQuery& skin) {
  const double softening = 1e-3 * bounds(inner_body.rest.vertices).diagonal().norm();
  double vote = 0;
  for (int t = 0; t < inner_body.rest.triangle_count(); ++t) {
    const SurfacePoint above = skin.closest(inner_body.rest.centre(t));
    vote += inner_body.rest.vector_area(t).dot(skin.smooth_normal(above)) /
            square(std::abs(above.distance) + softening);
  }
  if (vote < 0) inner_body.rest.triangles.row(1).swap(inner_body.rest.triangles.row(2));
}

/// Whether its holes are small enough to leave no doubt which side is in.
bool is_nearly_closed(const TriangleMesh& mesh, const std::vector<int>& twins) {
  double area = 0;
  double border = 0;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    area += mesh.vector_area(t).norm();
    for (int k = 0; k < 3; ++k) {
      if (twins[3 * t + k] != kBorderEdge) continue;
      border += (mesh.corner(t, k) - mesh.corner(t, (k + 1) % 3)).norm();
    }
  }
  return square(border) <= area;
}

}  // namespace

std::vector<InnerBody> find_inner_bodies(const std::vector<Beneath>& beneath,
                                         const TriangleMesh& skin) {
  std::vector<InnerBody> inner_bodies;
  std::optional<ClosestPointQuery> skin_surface;
  for (int index = 0; index < std::ssize(beneath); ++index) {
    const Geometry& whole = *beneath[index].rest;
    validate(whole);
    require_in_range(parameters::Skin::Beneath::kWeight, beneath[index].weight,
                     whole.source + ": its weight");
    if (whole.point_count() > 0 && (whole.kind != Kind::kMesh || whole.element_count() == 0)) {
      throw InputError(fmt::format(
          "{}: it has {} points but no faces for the skin to lie on. Export it as a polygon mesh.",
          whole.source, whole.point_count()));
    }
    for (const auto& [object, faces] : faces_by_object(whole)) {
      for (InnerBody& inner_body : inner_bodies_of_object(whole, faces)) {
        inner_body.beneath = index;
        inner_body.weight = beneath[index].weight;
        if (!is_nearly_closed(inner_body.rest, twin_edges(inner_body.rest))) {
          if (!skin_surface) skin_surface.emplace(skin);
          face_the_skin(inner_body, *skin_surface);
          inner_body.twins = twin_edges(inner_body.rest);
        }
        inner_bodies.push_back(std::move(inner_body));
      }
    }
  }
  return inner_bodies;
}

std::vector<PosedInnerBody> pose_inner_bodies(const std::vector<InnerBody>& inner_bodies,
                                              const std::vector<Positions>& beneath) {
  std::vector<PosedInnerBody> posed(inner_bodies.size());
  parallel_for(static_cast<int>(inner_bodies.size()), 1, [&](int index) {
    const InnerBody& inner_body = inner_bodies[index];
    TriangleMesh mesh{beneath[inner_body.beneath](Eigen::all, inner_body.points),
                      inner_body.rest.triangles};
    posed[index].vertices = mesh.vertices;
    posed[index].box = bounds(mesh.vertices);
    posed[index].capsule = Capsule::around(mesh.vertices);
    const double least_area = 1e-12 * bounds(inner_body.rest.vertices).diagonal().squaredNorm();
    for (int t = 0; t < mesh.triangle_count(); ++t) {
      if (mesh.vector_area(t).norm() <= least_area) continue;
      posed[index].surface.emplace(std::move(mesh));
      break;
    }
  });
  return posed;
}

}  // namespace sinew
