#include "core/creature/muscle/collisions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/scalar.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

constexpr int kMusclePushRounds = 6;

}  // namespace

MuscleColliders::MuscleColliders(const std::vector<const Geometry*>& colliders) {
  for (const Geometry* collider : colliders) {
    if (collider->point_count() == 0) continue;
    if (collider->kind == Kind::kMesh) {
      surfaces_.emplace_back(clean(*collider).mesh);
      continue;
    }
    const Attribute* radius = collider->find_attribute("radius");
    const auto* radii =
        radius != nullptr ? std::get_if<std::vector<float>>(&radius->values) : nullptr;
    if (collider->kind != Kind::kPoints || radii == nullptr || radius->width != 1 ||
        (radius->domain != Domain::kPoint && radius->domain != Domain::kConstant)) {
      throw InputError(fmt::format(
          "{}: it cannot push muscles. Give a mesh, or points with a \"radius\" of one float each.",
          collider->source));
    }
    validate(*collider);
    for (int point = 0; point < collider->point_count(); ++point) {
      const double size = (*radii)[radius->domain == Domain::kPoint ? point : 0];
      if (!std::isfinite(size) || size < 0) {
        throw InputError(
            fmt::format("{}: point {} (counting from 0) has radius {:g}. Make it zero or more.",
                        collider->source, point, size));
      }
      if (size > 0) balls_.push_back({collider->position(point), size});
    }
  }
}

Vec3 MuscleColliders::pushed(Vec3 centre, const Vec3& up, const Vec3& side,
                             const std::vector<Ball>& balls) const {
  const auto depth = [&](const Vec3& outward, double distance) {
    const double reach = std::sqrt(square(up.dot(outward)) + square(side.dot(outward)));
    return std::max(0.0, reach - distance);
  };
  for (const Ball& ball : balls) {
    const Vec3 gap = centre - ball.centre;
    // It weakens towards the ball's middle, where its direction would jump.
    const Vec3 outward = gap / std::max(gap.norm(), ball.radius / 2);
    centre += depth(outward, gap.norm() - ball.radius) * outward;
  }
  for (const ClosestPointQuery& surface : surfaces_) {
    const SurfacePoint nearest = surface.closest(centre);
    centre += depth(nearest.outward, nearest.distance) * nearest.outward;
  }
  return centre;
}

bool MuscleColliders::pierce(const MuscleRings& rings) const {
  const auto is_pierced = [&](const Vec3& centre) {
    const auto by_ball = [&](const Ball& ball) {
      return (centre - ball.centre).norm() < ball.radius / 2;
    };
    const auto by_surface = [&](const ClosestPointQuery& surface) {
      const SurfacePoint nearest = surface.closest(centre);
      if (nearest.distance >= 0) return false;
      // As far in again, it would be twice as deep, were it not past the middle or the border.
      const Vec3 deeper = centre + nearest.distance * nearest.outward;
      return surface.closest(deeper).distance > 1.5 * nearest.distance;
    };
    return std::ranges::any_of(balls_, by_ball) || std::ranges::any_of(surfaces_, by_surface);
  };
  constexpr int kEndRings = 4;  // These are often inside bones.
  return std::any_of(rings.centre.begin() + kEndRings, rings.centre.end() - kEndRings, is_pierced);
}

void MuscleColliders::push(MuscleRings& rings) const {
  RingValues leash{};
  Eigen::AlignedBox3d range;
  for (int ring = 0; ring < kMuscleRings; ++ring) {
    const Vec3& centre = rings.centre[ring];
    leash[ring] =
        std::min((centre - rings.centre.front()).norm(), (centre - rings.centre.back()).norm());
    const double reach = leash[ring] + rings.up[ring].norm() + rings.side[ring].norm();
    range.extend(centre + Vec3::Constant(reach)).extend(centre - Vec3::Constant(reach));
  }
  std::vector<Ball> near;
  std::ranges::copy_if(balls_, std::back_inserter(near), [&](const Ball& ball) {
    return range.exteriorDistance(ball.centre) < ball.radius;
  });

  RingVectors moves;
  moves.fill(Vec3::Zero());
  for (int round = 0; round < kMusclePushRounds; ++round) {
    const RingVectors last = moves;
    for (int ring = 1; ring + 1 < kMuscleRings; ++ring) {
      const Vec3 eased = rings.centre[ring] + (last[ring - 1] + last[ring] + last[ring + 1]) / 3;
      moves[ring] = pushed(eased, rings.up[ring], rings.side[ring], near) - rings.centre[ring];
      if (const double size = moves[ring].norm(); size > leash[ring])
        moves[ring] *= leash[ring] / size;
    }
  }
  for (int ring = 0; ring < kMuscleRings; ++ring) rings.centre[ring] += moves[ring];
}

}  // namespace sinew
