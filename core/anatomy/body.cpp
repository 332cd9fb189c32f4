#include "core/anatomy/body.h"

#include <algorithm>

#include "core/anatomy/names.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

/// Along the square root of a body's area. A person's skull is then 15 to 20 across.
constexpr int kVoxelsAcross = 160;
constexpr double kMostVoxels = 3e6;
/// Of 26. So many may see into a bust through its neck, eyes and mouth.
constexpr int kBodyViews = 4;
/// The share of the vertices at each side that may be strays, far from the body.
constexpr double kStrayShare = 0.002;
/// A body has no more voxels inside than about this, so that a bare head is no finer than it needs.
constexpr double kMostInnerVoxels = 6e4;
constexpr int kMostDetailedTriangles = 20'000;
constexpr int kMostSamples = 2'000;
/// An edge that is bent by less only splits a flat face.
constexpr double kFlatAngle = 1e-3;
/// A mesh is posed if a point has moved by this share of its size.
constexpr double kLeastPose = 0.01;

double height_of(const Surface::Detail& detail) { return detail.position.y(); }

void add_edges(Surface& surface) {
  const TriangleMesh& mesh = surface.mesh;
  const std::vector<int> twins = twin_edges(mesh);
  const int stride = mesh.triangle_count() / kMostDetailedTriangles | 1;
  for (int edge = 0; edge < std::ssize(twins); ++edge) {
    if (twins[edge] == kBorderEdge) surface.borders.push_back(edge);
    if (twins[edge] < edge || edge / 3 % stride != 0) continue;
    const Vec3 start = mesh.corner(edge / 3, edge % 3);
    const Vec3 along = mesh.corner(edge / 3, (edge + 1) % 3) - start;
    const Vec3 own = mesh.vector_area(edge / 3);
    const Vec3 other = mesh.vector_area(twins[edge] / 3);
    const double angle = std::atan2(own.cross(other).dot(along.normalized()), own.dot(other));
    if (std::abs(angle) > kFlatAngle) {
      surface.details.push_back({start + along / 2, surface.pieces.of_triangle[edge / 3],
                                 stride * std::abs(angle) * along.norm(), angle < 0});
    }
  }
  std::ranges::stable_sort(surface.details, {}, height_of);
}

void add_samples(const CleanMesh& cleaned, const std::vector<bool>& is_head, Surface& surface) {
  const TriangleMesh& mesh = surface.mesh;
  for (int t = 0; t < mesh.triangle_count(); t += mesh.triangle_count() / kMostSamples | 1) {
    surface.samples.push_back(
        {mesh.centre(t), mesh.vector_area(t).norm(), t, is_head[cleaned.face_of_triangle[t]]});
  }
}

/// In the mesh's space. None if the mesh is a pose of the rig.
Positions joint_places(const Geometry& mesh, const Character& rig) {
  const std::optional<Similarity> placing = placing_of(rig, mesh);
  if (!rig.is_skinned() || !placing) return {};
  Positions places(3, rig.joints.size());
  for (int joint = 0; joint < places.cols(); ++joint)
    places.col(joint) = (*placing)(rig.joints[joint].bind.translation());
  return places;
}

void add_rig(const Geometry& mesh, const CleanMesh& cleaned, const Character& rig,
             Surface& surface) {
  surface.is_skinned = rig.is_skinned();
  for (const Joint& joint : rig.joints) {
    surface.parents.push_back(joint.parent);
    surface.is_head_joint.push_back(is_head_name(joint.name));
  }
  for (const int corner : cleaned.source_corners.row(0)) {
    int row = 0;
    rig.weights.col(mesh.corners[corner]).maxCoeff(&row);
    surface.joints.push_back(rig.influences(row, mesh.corners[corner]));
  }
}

/// Around the triangles, but for strays that lie further off than the rest are across.
Eigen::AlignedBox3d robust_bounds(const TriangleMesh& mesh, const std::vector<int>& triangles) {
  std::vector<bool> is_used(mesh.vertex_count());
  std::vector<int> vertices;
  for (const int t : triangles) {
    for (const int vertex : mesh.triangles.col(t)) {
      if (!is_used[vertex]) vertices.push_back(vertex);
      is_used[vertex] = true;
    }
  }
  Eigen::AlignedBox3d all;
  Eigen::AlignedBox3d most;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> places(vertices.size());
    std::ranges::transform(vertices, places.begin(),
                           [&](int vertex) { return mesh.vertices(axis, vertex); });
    const auto [low, high] = std::ranges::minmax(places);
    all.min()[axis] = low;
    all.max()[axis] = high;
    most.min()[axis] = percentile(places, kStrayShare);
    most.max()[axis] = percentile(std::move(places), 1 - kStrayShare);
  }
  const Vec3 margin = Vec3::Constant(most.sizes().maxCoeff());
  return margin.isZero(0) ? all : all.intersection({most.min() - margin, most.max() + margin});
}

Solid solid_of(const Surface& surface, const std::vector<bool>& has_piece) {
  std::vector<int> triangles;
  for (int t = 0; t < surface.mesh.triangle_count(); ++t) {
    if (has_piece[surface.pieces.of_triangle[t]]) triangles.push_back(t);
  }
  const Eigen::AlignedBox3d box = robust_bounds(surface.mesh, triangles);
  double area = 0;
  std::vector<double> volumes(has_piece.size());
  for (const int t : triangles) {
    const Vec3 centre = surface.mesh.centre(t);
    if (!box.contains(centre)) continue;
    const int piece = surface.pieces.of_triangle[t];
    const Vec3 own = surface.mesh.vector_area(t);
    area += own.norm();
    volumes[piece] += own.dot(centre - surface.pieces.all[piece].centroid) / 3;
  }
  // Hidden layers add area but no size, and the box bounds the area that can be seen.
  const Vec3 sizes = box.sizes();
  area = std::min(area, 2 * sizes.dot(Vec3(sizes.y(), sizes.z(), sizes.x())));
  return {
      surface.mesh, triangles, box,
      std::max({std::cbrt(box.volume() / kMostVoxels), std::sqrt(area) / kVoxelsAcross,
                std::cbrt(std::min(std::ranges::max(volumes), box.volume()) / kMostInnerVoxels)}),
      kBodyViews};
}

}  // namespace

Surface upright_surface(const Geometry& mesh, const CleanMesh& cleaned, const AnatomyHints& hints,
                        const Vec3& origin) {
  Surface surface{{mesh.axes.rotation().transpose() * (cleaned.mesh.vertices.colwise() - origin),
                   cleaned.mesh.triangles}};
  const std::vector<std::optional<Role>> named = named_roles(mesh);
  const auto stated = [&](int face) {
    return hints.roles.empty() ? std::nullopt : hints.roles[face];
  };
  // Hair may be welded to the head. Eyes or a shirt that are so are only painted on the skin.
  const auto covers_head = [&](int face) {
    return named[face] == Role::kHair || named[face] == Role::kHeadwear;
  };
  std::vector<int> groups;
  for (const int face : cleaned.face_of_triangle) {
    const std::optional<Role> role = stated(face);
    groups.push_back(role ? 2 + static_cast<int>(*role) : covers_head(face) ? 1 : 0);
  }
  surface.pieces = find_pieces(surface.mesh, groups);
  for (const Piece& piece : surface.pieces.all) {
    surface.area += piece.area;
    const int face = cleaned.face_of_triangle[piece.triangles.front()];
    const bool is_unanimous = std::ranges::all_of(
        piece.triangles, [&](int t) { return named[cleaned.face_of_triangle[t]] == named[face]; });
    surface.named.push_back(is_unanimous || covers_head(face) ? named[face] : std::nullopt);
    surface.stated.push_back(stated(face));
  }
  add_edges(surface);
  if (hints.rig != nullptr && hints.rig->weights.size() > 0) {
    add_rig(mesh, cleaned, *hints.rig, surface);
    surface.joint_places =
        mesh.axes.rotation().transpose() * (joint_places(mesh, *hints.rig).colwise() - origin);
  }
  add_samples(cleaned, named_as_head(mesh), surface);
  return surface;
}

std::optional<Similarity> placing_of(const Character& rig, const Geometry& mesh) {
  const Positions posed = mesh.positions();
  const Positions bound = rig.mesh.positions();
  const Similarity overall = fit_similarity(bound, posed);
  const double moved = (overall.apply(bound) - posed).colwise().norm().maxCoeff();
  return moved < kLeastPose * bounds(posed).diagonal().norm() ? std::optional(overall)
                                                              : std::nullopt;
}

std::span<const Surface::Detail> Surface::details_beside(const Ball& ball) const {
  return {std::ranges::lower_bound(details, ball.centre.y() - ball.radius, {}, height_of),
          std::ranges::upper_bound(details, ball.centre.y() + ball.radius, {}, height_of)};
}

Body::Body(const Surface& surface, std::vector<bool> kept)
    : has_piece(std::move(kept)),
      solid(solid_of(surface, has_piece)),
      tree(solid),
      mirror(body_mirror(solid, tree)) {}

}  // namespace sinew
