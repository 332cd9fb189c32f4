#include "core/wig/collider.h"

#include <algorithm>
#include <memory>

#include "core/anatomy/pieces.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

/// Those that loom largest, seen from the head. The rest are buttons and shoes.
constexpr std::size_t kMostObstacles = 48;
/// How far behind an open piece, such as a cape, is still inside it, in widths of the head.
constexpr double kDepthOfSheet = 0.2;

}  // namespace

Collider::Collider(const Head& head)
    : skin_(head.skin()),
      skin_rays_(head.rays()),
      up_(head.axes().of_scene().up),
      ground_(head.ground()) {
  const TriangleMesh& mesh = head.obstacles();
  std::vector<Piece> pieces = find_pieces(mesh, std::vector<int>(mesh.triangle_count())).all;
  std::erase_if(pieces,
                [&](const Piece& piece) { return piece.area < square(0.02 * head.width()); });
  if (pieces.empty()) return;
  std::ranges::stable_sort(pieces, std::greater{}, [&](const Piece& piece) {
    return piece.area / square(head.width() + piece.box.exteriorDistance(head.centre()));
  });
  pieces.resize(std::min(pieces.size(), kMostObstacles));
  std::vector<std::unique_ptr<Obstacle>> made(pieces.size());
  parallel_for(static_cast<int>(pieces.size()), 1, [&](int k) {
    TriangleMesh own = submesh(mesh, pieces[k].triangles);
    const bool is_open = std::ranges::count(twin_edges(own), kBorderEdge) > 0;
    made[k] =
        std::make_unique<Obstacle>(Obstacle{ClosestPointQuery(std::move(own)), pieces[k].box,
                                            is_open ? kDepthOfSheet * head.width() : HUGE_VAL});
  });
  RayCaster& rays = obstacle_rays_.emplace(bounds(mesh.vertices), RayCaster::Index::kQuick);
  for (const auto& obstacle : made) {
    rays.add_triangles(obstacle->surface.mesh());
    obstacles_.push_back(*obstacle);
  }
  rays.commit();
}

SurfacePoint Collider::closest(const Vec3& position) const {
  SurfacePoint best = skin_.closest(position);
  for (const Obstacle& obstacle : obstacles_) {
    const double outside = obstacle.box.squaredExteriorDistance(position);
    if (outside > square(std::max(best.distance, 0.0))) continue;
    SurfacePoint own = obstacle.surface.closest(position);
    if (own.distance < 0 && (outside > 0 || -own.distance > obstacle.greatest_depth)) {
      own.distance = -own.distance;
      own.outward = -own.outward;
    }
    if (own.distance < best.distance) best = own;
  }
  if (const double height = up_.dot(position) - ground_; height < best.distance)
    best = {.position = position - height * up_, .outward = up_, .distance = height};
  return best;
}

std::optional<RayHit> Collider::trace(const Vec3& from, const Vec3& direction, double reach) const {
  auto hit = skin_rays_.trace(from, direction, reach);
  if (!obstacle_rays_) return hit;
  auto nearer = obstacle_rays_->trace(from, direction, hit ? hit->distance : reach);
  return nearer ? nearer : hit;
}

bool Collider::is_blocked(const Vec3& from, const Vec3& direction, double reach) const {
  return skin_rays_.is_blocked(from, direction, reach) ||
         (obstacle_rays_ && obstacle_rays_->is_blocked(from, direction, reach));
}

std::size_t Collider::byte_size() const {
  std::size_t size = sizeof(Collider);
  for (const Obstacle& obstacle : obstacles_) size += 2 * obstacle.surface.byte_size();
  return size;
}

}  // namespace sinew
