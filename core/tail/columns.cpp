#include "core/tail/columns.h"

#include <fmt/format.h>

#include <utility>

#include "core/geometry/errors.h"
#include "core/tail/obstacle.h"

namespace sinew::tail {
namespace {

constexpr double kWidestGap = 170 * kDegree;
constexpr double kClearance = 0.004;
constexpr double kLandingRadius = 0.2;

/// A Catmull-Rom spline over the spokes, as shares of the three steps around one span. Past the
/// ends it goes on at the last step's rate.
struct Blend {
  Blend(double place, int spoke_count) {
    spoke = std::clamp(static_cast<int>(std::floor(place)), 0, spoke_count - 2);
    steps = {std::max(spoke - 1, 0), spoke, std::min(spoke + 1, spoke_count - 2)};
    const double t = place - spoke;
    shares = {t * square(1 - t) / 2, t * (1 + 3 * t - 2 * t * t) / 2, t * t * (t - 1) / 2};
    if (t < 0 || t > 1) shares = {0, t, 0};
  }

  int spoke;
  std::array<int, 3> steps;
  std::array<double, 3> shares;
};

/// The same segment, no steeper towards the obstacle than lets it level out smoothly. One that
/// points straight at it has no heading of its own, so the steeper it is, the more it goes `back`.
Vec3 steered(const Vec3& along, const Vec3& back, const Vec3& normal, double height) {
  const double dive = -along.dot(normal);
  const Vec3 heading = (along + dive * normal + std::max(dive, 0.0) * back).normalized();
  const double forward = along.dot(heading);
  const double pitch = std::atan2(dive, forward);
  const double relief = soft_positive(pitch - std::max(height / kLandingRadius, -1.0), 0.2);
  if (relief == 0) return along;
  const double size = std::hypot(dive, forward);
  return along + (size * std::cos(pitch - relief) - forward) * heading -
         (size * std::sin(pitch - relief) - dive) * normal;
}

/// The ground comes last, and so wins.
std::array<const Obstacle*, 2> obstacles_of(const March& settings) {
  return {settings.surroundings.robe, settings.surroundings.ground};
}

}  // namespace

Columns loft(const Spokes& spokes, double hub_radius, double overhang, double padding) {
  const int spoke_count = static_cast<int>(spokes.all.size());
  std::vector<std::array<Vec3, kSegments + 1>> steps(spoke_count - 1);
  for (int k = 0; k + 1 < spoke_count; ++k) {
    for (int j = 0; j <= kSegments; ++j) {
      steps[k][j] =
          rotation_log(spokes.all[k + 1].rotations[j] * spokes.all[k].rotations[j].conjugate());
      if (steps[k][j].norm() < kWidestGap) continue;
      throw InputError(
          fmt::format("Spokes {} and {} are half a turn apart, so the way between them is unknown. "
                      "Add a spoke.",
                      k, k + 1));
    }
  }
  Columns columns{std::max(33, 4 * spoke_count - 3), overhang, padding};
  columns.joints.resize(1L * kRows * columns.count);
  for (int column = 0; column < columns.count; ++column) {
    const double across = column / (columns.count - 1.0);
    const Blend blend(std::lerp(-overhang, 1 + overhang, across) * (spoke_count - 1), spoke_count);
    Vec3 position = spokes.all[blend.spoke].hub;
    for (int k = 0; k < 3; ++k)
      position +=
          blend.shares[k] * (spokes.all[blend.steps[k] + 1].hub - spokes.all[blend.steps[k]].hub);
    Mat3 frame = Mat3::Zero();
    for (int j = 0; j + 1 < kRows; ++j) {
      const Vec3 before = frame.col(2);
      if (j <= kSegments) {
        Rotation turn = spokes.all[blend.spoke].rotations[j];
        for (int k = 0; k < 3; ++k)
          turn = rotation_exp(blend.shares[k] * steps[blend.steps[k]][j]) * turn;
        frame = turn.toRotationMatrix();
      }
      position += (before + frame.col(2)).normalized() * (j == 0 ? hub_radius : 1.0 / kSegments);
      columns.at(j + 1, column) = {position + padding * (across - 0.5) * frame.col(0),
                                   frame.col(0)};
    }
  }
  return columns;
}

Columns march(Columns columns, const March& settings, const Clearances& clearances) {
  const Vec3 side = columns.at(1, columns.count / 2).side;
  for (int column = 0; column < columns.count; ++column) {
    Vec3 free_position = columns.at(1, column).position;
    for (int row = 2; row < kRows; ++row) {
      const Vec3& from = columns.at(row - 1, column).position;
      Vec3& position = columns.at(row, column).position;
      const Vec3 segment = position - std::exchange(free_position, position);
      Vec3 along = segment.normalized();
      for (int k = 0; k < 2; ++k) {
        const Obstacle* obstacle = obstacles_of(settings)[k];
        if (obstacle == nullptr) continue;
        const auto [distance, normal] = obstacle->contact(settings.origin + settings.length * from);
        along = steered(along, (k == 0 ? -1 : 1) * side.cross(normal), normal,
                        distance / settings.length - kClearance - clearances[k]);
      }
      position = from + segment.norm() * along;
    }
  }
  return columns;
}

Clearances clearances_for(const Columns& marched, const March& settings, double thickness) {
  Clearances needed{};
  for (int k = 0; k < 2; ++k) {
    const Obstacle* obstacle = obstacles_of(settings)[k];
    for (int row = 2; row <= kSegments + 2 && obstacle != nullptr; ++row) {
      for (int column = 1; column < marched.count; ++column) {
        const Vec3& position = marched.at(row, column).position;
        const Vec3 face = (position - marched.at(row - 1, column).position)
                              .cross(position - marched.at(row, column - 1).position)
                              .normalized();
        const auto [distance, normal] =
            obstacle->contact(settings.origin + settings.length * position);
        const double reach = -1.3 * thickness * face.dot(normal);
        needed[k] =
            std::max(needed[k], reach * fade_out((distance / settings.length - reach) / 0.05));
      }
    }
  }
  return needed;
}

}  // namespace sinew::tail
