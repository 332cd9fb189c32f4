#pragma once

#include <numbers>
#include <random>

#include "core/tail/controls.h"
#include "tests/support/shapes.h"

namespace sinew::test {

/// Coarse or fine, pointed or square, flat, cambered, arched, or solid; the last is in centimetres.
inline Geometry odd_feather(int kind) {
  using std::numbers::pi;
  const auto vane = [](int columns, int rows, double width, double camber, double arch,
                       double size = 1) {
    return grid(columns, rows, [=](double u, double v) -> Vec3 {
      const double x = (2 * u - 1) * (0.1 + 0.9 * std::sin(pi * std::pow(v, 1.4)));
      return size * Vec3(width * x, v, camber * x * x + arch * std::sin(pi * v));
    });
  };
  if (kind == 0) return grid(1, 1, [](double u, double v) { return Vec3(0.12 * u - 0.06, v, 0); });
  if (kind == 1) return vane(4, 12, 0.08, 0.03, 0);
  if (kind == 2) return vane(4, 59, 0.05, -0.01, 0.1);
  if (kind == 3)
    return mapped(sphere(10), [](const Vec3& p) {
      return Vec3(0.07 * p.x() + 0.02 * (1 + p.y()), (1 + p.y()) / 2, 0.01 * p.z());
    });
  return vane(6, 20, 0.14, 0.04, -0.05, 30);
}

/// Anywhere in the documented ranges, and often at their ends.
inline tail::Controls random_tail_pose(unsigned seed, double length = 1) {
  std::mt19937 random(seed);
  const auto within = [&](double least, double most) {
    return std::lerp(least, most,
                     std::clamp(std::uniform_real_distribution(-0.2, 1.2)(random), 0.0, 1.0));
  };
  const bool is_flying = random() % 3 == 0;
  const bool is_drooping = !is_flying && random() % 2 == 0;
  const double freedom = is_flying ? 1 : is_drooping ? 0.25 : 0.5;
  tail::Controls c;
  c.position = {within(-3, 3), length * (is_flying ? 2 : within(is_drooping ? 0.3 : 0.4, 1.2)), 0};
  c.swing = within(-180, 180);
  c.spread = std::max(within(-0.3, 0.3), 0.0);
  c.fan = within(0, is_flying ? 279.9 : is_drooping ? 60 : 210) / (1 + c.spread);
  c.lift = within(is_flying || is_drooping ? -70 : 10, is_drooping ? 10 : 95);
  c.roll = freedom * within(-20, 20);
  c.cup = (is_drooping ? freedom : 1) * within(-8, 20);
  c.bend = freedom * within(-40, 40);
  c.curl = freedom * within(-40, 48);
  c.twist = freedom * within(-32, 32);
  c.bias = within(0.3, 0.7);
  c.bunch = std::max(within(-1, 1), 0.0);
  c.bunch_at = within(0, 1);
  c.gathers = {{within(0, 1), within(0.1, 0.5), within(-1, 1)}};
  c.splits = {{within(0, 1), within(0, 0.25)}, {within(0, 1), within(0, 0.15)}};
  c.sway = within(0, 0.03);
  c.sway_overshoot = within(0, 1);
  return c;
}

}  // namespace sinew::test
