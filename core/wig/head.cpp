#include "core/wig/head.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/base/disjoint_sets.h"
#include "core/base/run_together.h"
#include "core/geometry/errors.h"
#include "core/mesh/resample.h"
#include "core/spatial/nearest_points.h"

namespace sinew {
namespace {

/// If the largest patch has less than this share of the mesh's area, every patch is skin.
constexpr double kLeastSkinShare = 0.05;
/// A patch with less than this share of the largest one's area is never skin.
constexpr double kLeastPatchShare = 0.02;
/// The widest gap of a seam, as a share of the square root of the largest patch's area.
constexpr double kWidestSeam = 2e-3;
/// A patch is skin if this share of its height is above the skin found so far.
constexpr double kLeastPatchRise = 0.4;
/// A patch is seamed to the skin if over one in this many of its rim's vertices are on a seam.
constexpr int kRimVerticesPerSeamVertex = 4;

/// Triangles joined by ordinary edges. A fin on a three-face edge is a patch of its own.
struct Patch {
  std::vector<int> triangles;
  std::vector<int> rim;  // Vertices on its open or three-face edges.
  double area = 0;
  double bottom = HUGE_VAL;
  double top = -HUGE_VAL;
};

std::vector<Patch> patches_by_area(const TriangleMesh& mesh, const Vec3& up) {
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
      patch.bottom = std::min(patch.bottom, up.dot(mesh.corner(t, k)));
      patch.top = std::max(patch.top, up.dot(mesh.corner(t, k)));
      if (twins[3 * t + k] < 0) patch.rim.push_back(mesh.triangles(k, t));
    }
  }
  std::ranges::stable_sort(patches, std::greater{}, &Patch::area);
  return patches;
}

/// The largest patch, with each sizeable one that rises well above it (a head modelled apart from
/// its body) or is seamed to it (a scalp apart from its face).
std::vector<int> skin_triangles(const TriangleMesh& mesh, const Vec3& up) {
  std::vector<Patch> others = patches_by_area(mesh, up);
  // Unjoined scraps, as some scanners write, have no one skin to pick.
  if (others.front().area < kLeastSkinShare * vertex_areas(mesh).sum()) {
    std::vector<int> all(mesh.triangle_count());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  Patch skin = std::move(others.front());
  others.erase(others.begin());
  std::erase_if(others,
                [&](const Patch& patch) { return patch.area < kLeastPatchShare * skin.area; });
  const double seam_gap = kWidestSeam * std::sqrt(skin.area);
  const Vec3 origin = mesh.corner(skin.triangles.front(), 0);

  const auto belongs = [&](const Patch& patch) {
    if (patch.top - skin.top > kLeastPatchRise * (patch.top - patch.bottom)) return true;
    if (skin.rim.empty() || patch.rim.empty()) return false;
    const NearestPoints<3> rim(
        (mesh.vertices(Eigen::all, skin.rim).colwise() - origin).cast<float>());
    return kRimVerticesPerSeamVertex *
               std::ranges::count_if(
                   patch.rim,
                   [&](int vertex) {
                     return rim.nearest((mesh.vertices.col(vertex) - origin).cast<float>())
                                .distance < seam_gap;
                   }) >
           std::ssize(patch.rim);
  };
  for (auto next = std::ranges::find_if(others, belongs); next != others.end();
       next = std::ranges::find_if(others, belongs)) {
    std::ranges::copy(next->triangles, std::back_inserter(skin.triangles));
    std::ranges::copy(next->rim, std::back_inserter(skin.rim));
    skin.top = std::max(skin.top, next->top);
    others.erase(next);
  }
  std::ranges::sort(skin.triangles);
  return skin.triangles;
}

}  // namespace

TriangleMesh refined(const TriangleMesh& part, double longest, const Head& head) {
  if (std::optional<TriangleMesh> fine = split_long_edges(part, longest)) return std::move(*fine);
  throw InputError(fmt::format(
      "{}: a face of its scalp is far larger than the head. Look for a vertex that has shot away.",
      head.name()));
}

std::vector<Cranium> Head::crania(const Axes& axes) const {
  return axes.up == axes_.up && axes.forward == axes_.forward ? crania_ : find_crania(skin_, axes);
}

Head::Head(const Geometry& mesh) : Head(mesh, clean(mesh)) {}

Head::Head(const Geometry& mesh, const CleanMesh& cleaned)
    : name_(mesh.source),
      axes_(mesh.axes),
      faces_(skin_triangles(cleaned.mesh, mesh.axes.up)),
      skin_(submesh(cleaned.mesh, faces_)),
      rays_(bounds(skin_.mesh().vertices)) {
  rays_.add_triangles(skin_.mesh());
  run_together([&] { crania_ = find_crania(skin_, axes_); }, [&] { rays_.commit(); });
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
