#include "core/wig/head.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/anatomy/pieces.h"
#include "core/anatomy/stored.h"
#include "core/base/disjoint_sets.h"
#include "core/base/run_together.h"
#include "core/geometry/errors.h"
#include "core/mesh/resample.h"
#include "core/spatial/nearest_points.h"

namespace sinew {
namespace {

/// If no patch has this share of the area around the skull, all of the skin counts.
constexpr double kLeastSkinShare = 0.05;
/// A patch with less than this share of the area around the skull is not its skin.
constexpr double kLeastPatchShare = 0.02;
/// The widest gap of a seam, in radii of the skull.
constexpr double kWidestSeam = 0.015;
/// A patch is seamed to the skin if over one in this many of its rim's vertices are on a seam.
constexpr int kRimVerticesPerSeamVertex = 4;
constexpr int kSkinRays = 200;

/// Triangles joined by ordinary edges. A fin on a three-face edge is a patch of its own.
struct Patch {
  std::vector<int> triangles;
  std::vector<int> rim;  // Vertices on its open or three-face edges.
  double area = 0;
  int ray_count = 0;  // Of those from within the skull that meet it first.
};

std::vector<Patch> find_patches(const TriangleMesh& mesh, const Skull& skull) {
  const std::vector<int> twins = twin_edges(mesh);
  DisjointSets joined(mesh.triangle_count());
  for (int edge = 0; edge < std::ssize(twins); ++edge) {
    if (twins[edge] >= 0) joined.join(edge / 3, twins[edge] / 3);
  }
  const auto [patch_of, count] = joined.labels();
  std::vector<Patch> patches(count);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    Patch& patch = patches[patch_of[t]];
    patch.triangles.push_back(t);
    patch.area += mesh.vector_area(t).norm();
    for (int k = 0; k < 3; ++k) {
      if (twins[3 * t + k] < 0) patch.rim.push_back(mesh.triangles(k, t));
    }
  }
  if (count == 1) return patches;
  RayCaster rays(bounds(mesh.vertices), RayCaster::Index::kQuick);
  rays.add_triangles(mesh);
  rays.commit();
  const Positions directions = skull.axes.rotation() * sphere_directions(kSkinRays);
  // The lowest go down the neck.
  for (const auto& direction : directions.leftCols(3 * kSkinRays / 4).colwise()) {
    const auto hit =
        rays.trace(skull.centre + 0.7 * skull.radius * direction, direction, 2 * skull.radius);
    if (hit) ++patches[patch_of[hit->primitive]].ray_count;
  }
  std::ranges::stable_sort(patches, std::greater{}, [](const Patch& patch) {
    return std::pair(patch.ray_count, patch.area);
  });
  return patches;
}

/// The patches that lie around the skull, with each sizeable one that is seamed to them.
std::vector<int> scalp_patches(const TriangleMesh& mesh, const Skull& skull) {
  std::vector<Patch> others = find_patches(mesh, skull);
  // Unjoined scraps, as some scanners write, have no one skin to pick.
  if (others.front().ray_count < kLeastSkinShare * kSkinRays) {
    std::vector<int> all(mesh.triangle_count());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  Patch skin = std::move(others.front());
  others.erase(others.begin());
  std::erase_if(others, [&](const Patch& patch) {
    return patch.area < kLeastPatchShare * 4 * std::numbers::pi * square(skull.radius);
  });
  const auto belongs = [&](const Patch& patch) {
    if (patch.ray_count >= kLeastSkinShare * kSkinRays) return true;
    if (skin.rim.empty() || patch.rim.empty()) return false;
    const NearestPoints<3> rim(
        (mesh.vertices(Eigen::all, skin.rim).colwise() - skull.centre).cast<float>());
    const auto is_on_seam = [&](int vertex) {
      return rim.nearest((mesh.vertices.col(vertex) - skull.centre).cast<float>()).distance <
             kWidestSeam * skull.radius;
    };
    return kRimVerticesPerSeamVertex * std::ranges::count_if(patch.rim, is_on_seam) >
           std::ssize(patch.rim);
  };
  for (auto next = std::ranges::find_if(others, belongs); next != others.end();
       next = std::ranges::find_if(others, belongs)) {
    std::ranges::copy(next->triangles, std::back_inserter(skin.triangles));
    std::ranges::copy(next->rim, std::back_inserter(skin.rim));
    others.erase(next);
  }
  std::ranges::sort(skin.triangles);
  return skin.triangles;
}

std::vector<int> skin_triangles(const CleanMesh& cleaned, const Anatomy& anatomy,
                                const Skull& skull, const std::string& name) {
  std::vector<int> all;
  for (int t = 0; t < cleaned.mesh.triangle_count(); ++t) {
    if (anatomy.roles[cleaned.face_of_triangle[t]] == Role::kSkin) all.push_back(t);
  }
  if (all.empty())
    throw InputError(fmt::format("{}: none of its faces is skin. Give its head that role.", name));
  std::vector<int> triangles = scalp_patches(submesh(cleaned.mesh, all), skull);
  for (int& triangle : triangles) triangle = all[triangle];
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
    : name_(mesh.source),
      anatomy_(anatomy_of(mesh, cleaned)),
      skull_(anatomy_.skull(name_)),
      axes_(turned_to(mesh.axes, skull_.axes.rotation())),
      faces_(skin_triangles(cleaned, anatomy_, skull_, name_)),
      skin_(submesh(cleaned.mesh, faces_)),
      rays_(bounds(skin_.mesh().vertices)) {
  rays_.add_triangles(skin_.mesh());
  run_together([&] { rays_.commit(); }, [&] { sort_other_triangles(cleaned); });
  take_faces_and_uvs(mesh, cleaned);
}

std::size_t Head::byte_size() const {
  constexpr std::size_t kBytesPerTriangle = 40;
  return 2 * skin_.byte_size() +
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
