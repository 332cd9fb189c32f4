#include "core/picture/studio.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

constexpr int kPool = 5;  // Pixels along each side of a square that holds every ray once.
constexpr int kCells = kPool * kPool;
constexpr int kSkyRays = 3;

/// In the camera's axes.
Vec3 key_direction() { return Vec3(-0.5, 0.6, 0.65).normalized(); }

/// One of `count` points spread evenly over the unit disc, lifted onto the hemisphere.
Vec3 sunflower(int index, int count) {
  const double share = (index + 0.5) / count;
  const double angle = 2 * std::numbers::pi * std::numbers::phi * index;
  return {std::sqrt(share) * std::cos(angle), std::sqrt(share) * std::sin(angle),
          std::sqrt(1 - share)};
}

Mat3 frame_about(const Vec3& direction) {
  const Vec3 across = direction.unitOrthogonal();
  Mat3 frame;
  frame << across, direction.cross(across), direction;
  return frame;
}

}  // namespace

Studio::Studio(const RayCaster& ray_caster, const Camera& camera, const std::stop_token& stop)
    : camera_(camera), exposures_(1L * camera.size * camera.size) {
  const Mat3 key_frame = camera.axes * frame_about(key_direction());
  std::array<Vec3, kCells> key_rays;
  std::array<std::array<Vec3, kSkyRays>, kCells> sky_rays;
  for (int cell = 0; cell < kCells; ++cell) {
    key_rays[cell] = key_frame * (sunflower(cell, kCells) + 3 * Vec3::UnitZ()).normalized();
    for (int k = 0; k < kSkyRays; ++k)
      sky_rays[cell][k] = sunflower(k * kCells + cell, kSkyRays * kCells);
  }
  const Vec3 eye = camera.towards_eye();
  parallel_for(camera.size, 4, [&](int y) {
    throw_if_stopped(stop);
    for (int x = 0; x < camera.size; ++x) {
      const Vec3 from = camera.ray_start(x + 0.5, y + 0.5);
      const auto hit = ray_caster.trace(from, -eye, 2 * camera.reach);
      if (!hit || hit->normal.squaredNorm() == 0) continue;
      const Vec3 normal = std::copysign(1.0, hit->normal.dot(eye)) * hit->normal.normalized();
      const Vec3 point = from - hit->distance * eye + 0.002 * camera.span * normal;
      const int cell = y % kPool * kPool + x % kPool;
      const Mat3 frame = frame_about(normal);
      Exposure& exposure = exposures_[1L * y * camera.size + x];
      exposure.depth = static_cast<float>(hit->distance / camera.span);
      exposure.key = ray_caster.is_blocked(point, key_rays[cell], camera.span) ? 0 : 1;
      for (const Vec3& ray : sky_rays[cell]) {
        if (!ray_caster.is_blocked(point, frame * ray, 0.2 * camera.span))
          exposure.sky += 1.0F / kSkyRays;
      }
    }
  });
}

Colour Studio::shade(int x, int y, double distance, const Vec3& normal,
                     const Colour& albedo) const {
  const int size = camera_.size;
  const double depth = distance / camera_.span;
  Vec3 pooled = Vec3::Constant(1e-3);  // Key, sky and weight. A lone sliver is fully lit.
  for (int row = std::max(y - kPool / 2, 0); row <= std::min(y + kPool / 2, size - 1); ++row) {
    for (int col = std::max(x - kPool / 2, 0); col <= std::min(x + kPool / 2, size - 1); ++col) {
      const Exposure& near = exposures_[1L * row * size + col];
      if (std::abs(near.depth - depth) * size < 3 * kPool) pooled += Vec3(near.key, near.sky, 1);
    }
  }
  const double key = pooled[0] / pooled[2];
  const double sky = pooled[1] / pooled[2];

  const Vec3 n = camera_.axes.transpose() * normal;
  const Vec3 light = key_direction();
  const Colour diffuse =
      Colour(0.86, 0.79, 0.70) * (0.12 + 0.88 * key) * std::max(0.0, n.dot(light)) +
      Colour(0.31, 0.335, 0.38) * (0.1 + 0.9 * sky) * (0.66 + 0.2 * n.y() + 0.34 * n.z());
  const double gloss = std::pow(std::max(0.0, n.dot((light + Vec3::UnitZ()).normalized())), 48);
  const double rim = std::pow(1 - std::abs(n.z()), 2) * std::max(0.0, 0.25 + 0.75 * n.x());
  return albedo * diffuse + 0.13 * key * gloss + Colour(0.26, 0.31, 0.38) * sky * rim;
}

}  // namespace sinew
