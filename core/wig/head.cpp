#include "core/wig/head.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/anatomy/head_skin.h"
#include "core/anatomy/stored.h"
#include "core/base/run_together.h"
#include "core/geometry/errors.h"
#include "core/mesh/resample.h"

namespace sinew {
namespace {

std::vector<int> skin_triangles(const CleanMesh& cleaned, const Anatomy& anatomy,
                                const Skull& skull, const std::string& name) {
  std::vector<int> triangles = head_skin(cleaned, anatomy.roles, skull);
  if (triangles.empty())
    throw InputError(fmt::format("{}: none of its faces is skin. Give its head that role.", name));
  return triangles;
}

}  // namespace

TriangleMesh refined(const TriangleMesh& part, double longest, const Head& head) {
  if (std::optional<TriangleMesh> fine = split_long_edges(part, longest)) return std::move(*fine);
  throw InputError(fmt::format(
      "{}: a face of its scalp is far larger than the head. Look for a vertex that has shot away.",
      head.name()));
}

Axes turned_to(const Axes& axes, const Mat3& held) {
  const Mat3 turn = held * axes.rotation().transpose();
  return turn.isIdentity(1e-5) ? axes : axes.turned(turn);
}

Head::Head(const Geometry& mesh) : Head(mesh, clean(mesh)) {}

Head::Head(const Geometry& mesh, const CleanMesh& cleaned)
    : mesh_(mesh),
      anatomy_(anatomy_of(mesh, cleaned)),
      skull_(anatomy_.skull(name())),
      axes_(turned_to(mesh.axes, skull_.axes.rotation())),
      faces_(skin_triangles(cleaned, anatomy_, skull_, name())),
      skin_(submesh(cleaned.mesh, faces_)),
      rays_(bounds(skin_.mesh().vertices)) {
  rays_.add_triangles(skin_.mesh());
  run_together([&] { rays_.commit(); }, [&] { sort_other_triangles(cleaned); });
  take_faces_and_uvs(mesh, cleaned);
}

std::size_t Head::byte_size() const {
  constexpr std::size_t kBytesPerTriangle = 40;
  return mesh_.byte_size() + 2 * skin_.byte_size() +
         kBytesPerTriangle * (obstacles_.triangle_count() + headwear_.triangle_count());
}

void Head::sort_other_triangles(const CleanMesh& cleaned) {
  const Vec3 up = axes_.of_scene().up;
  if (const auto ground = anatomy_.landmark("ground")) ground_ = up.dot(*ground);
  std::vector<int> obstacles;
  std::vector<int> headwear;
  for (int t = 0; t < cleaned.mesh.triangle_count(); ++t) {
    const Role role = anatomy_.roles[cleaned.face_of_triangle[t]];
    if (role == Role::kWorn || (role == Role::kSkin && !std::ranges::binary_search(faces_, t)))
      obstacles.push_back(t);
    if (role == Role::kHeadwear) headwear.push_back(t);
    const double height = up.dot(cleaned.mesh.centre(t));
    if (role == Role::kFloor && height < up.dot(centre())) ground_ = std::max(ground_, height);
  }
  obstacles_ = submesh(cleaned.mesh, obstacles);
  headwear_ = submesh(cleaned.mesh, headwear);

  const auto add_points = [&](const TriangleMesh& part, const std::vector<int>& triangles) {
    const std::size_t first = body_points_.size();
    body_points_.resize(first + part.vertex_count());
    for (int t = 0; t < part.triangle_count(); ++t) {
      for (int k = 0; k < 3; ++k)
        body_points_[first + part.triangles(k, t)] =
            mesh_.corners[cleaned.source_corners(k, triangles[t])];
    }
  };
  add_points(skin_.mesh(), faces_);
  add_points(obstacles_, obstacles);
}

ClosestPointQuery Head::body() const {
  if (obstacles_.triangle_count() == 0) return skin_;
  const TriangleMesh& own = skin_.mesh();
  TriangleMesh whole{Positions(3, own.vertex_count() + obstacles_.vertex_count()),
                     Eigen::Matrix3Xi(3, own.triangle_count() + obstacles_.triangle_count())};
  whole.vertices << own.vertices, obstacles_.vertices;
  whole.triangles << own.triangles, (obstacles_.triangles.array() + own.vertex_count()).matrix();
  return ClosestPointQuery(std::move(whole));
}

Positions Head::body_vertices_in(const Geometry& posed) const {
  return posed.points(Eigen::all, body_points_).cast<double>().colwise() + posed.origin;
}

void Head::take_faces_and_uvs(const Geometry& mesh, const CleanMesh& cleaned) {
  const Attribute* uv = mesh.find_attribute("uv");
  const auto* uvs =
      uv != nullptr && uv->width == 2 ? std::get_if<std::vector<float>>(&uv->values) : nullptr;
  if (uvs != nullptr) uvs_.resize(2, 3 * std::ssize(faces_));
  for (int t = 0; t < std::ssize(faces_); ++t) {
    const int triangle = faces_[t];
    faces_[t] = cleaned.face_of_triangle[triangle];
    for (int k = 0; k < 3 && uvs != nullptr; ++k) {
      const int value =
          mesh.value_index(uv->domain, faces_[t], cleaned.source_corners(k, triangle));
      uvs_.col(3L * t + k) = Eigen::Vector2f(&(*uvs)[2L * value]);
    }
  }
}

}  // namespace sinew
