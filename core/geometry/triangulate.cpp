#include "core/geometry/triangulate.h"

#include <Eigen/Geometry>

#include <algorithm>
#include <limits>
#include <numeric>

namespace sinew {
namespace {

// The search for ears is cubic at worst, so larger polygons are fanned.
constexpr int kMostCornersToClip = 512;

double turn(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& normal) {
  return (b - a).cross(c - b).dot(normal);
}

/// The place in `left` of the ear with the shortest diagonal, or 1 if the polygon has no ear.
int best_ear(const std::vector<Vec3>& loop, const std::vector<int>& left, const Vec3& normal) {
  const int count = static_cast<int>(left.size());
  int best = 1;
  double shortest = std::numeric_limits<double>::infinity();
  for (int k = 0; k < count; ++k) {
    const Vec3& a = loop[left[(k + count - 1) % count]];
    const Vec3& b = loop[left[k]];
    const Vec3& c = loop[left[(k + 1) % count]];
    // The margin keeps rounding from choosing between the equal diagonals of a rectangle.
    const double diagonal = (c - a).squaredNorm();
    if (diagonal >= 0.999 * shortest || turn(a, b, c, normal) <= 0) continue;
    const bool holds_a_corner = std::ranges::any_of(left, [&](int other) {
      const Vec3& p = loop[other];
      return p != a && p != b && p != c && turn(a, b, p, normal) >= 0 &&
             turn(b, c, p, normal) >= 0 && turn(c, a, p, normal) >= 0;
    });
    if (holds_a_corner) continue;
    best = k;
    shortest = diagonal;
  }
  return best;
}

}  // namespace

void triangulate(const std::vector<Vec3>& loop, std::vector<std::array<int, 3>>& triangles) {
  const int count = static_cast<int>(loop.size());
  if (count <= 3 || count > kMostCornersToClip) {
    for (int k = 2; k < count; ++k) triangles.push_back({0, k - 1, k});
    return;
  }
  Vec3 normal = Vec3::Zero();
  for (int k = 2; k < count; ++k) normal += (loop[k - 1] - loop[0]).cross(loop[k] - loop[0]);
  // A bent quad is split as viewports and renderers split it, so that hair sits on what they show.
  if (count == 4 && turn(loop[0], loop[1], loop[2], normal) > 0 &&
      turn(loop[2], loop[3], loop[0], normal) > 0) {
    triangles.insert(triangles.end(), {{0, 1, 2}, {0, 2, 3}});
    return;
  }
  std::vector<int> left(count);
  std::iota(left.begin(), left.end(), 0);
  for (int n = count; n > 3; --n) {
    const int ear = best_ear(loop, left, normal);
    triangles.push_back({left[(ear + n - 1) % n], left[ear], left[(ear + 1) % n]});
    left.erase(left.begin() + ear);
  }
  triangles.push_back({left[0], left[1], left[2]});
}

}  // namespace sinew
