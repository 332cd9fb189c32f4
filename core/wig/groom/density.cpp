#include "core/wig/groom/density.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

/// A texel farther than this from the posed scalp stays black, as a share of the scalp's size.
constexpr double kFarthestTexel = 0.05;

/// The target's triangles that may touch the scalp, with their UVs in pixels as positions.
TriangleMesh uv_layout(const Head& target, const ClosestPointQuery& scalp, const Image& map,
                       std::vector<int>& triangles) {
  const TriangleMesh& skin = target.skin().mesh();
  for (int t = 0; t < skin.triangle_count(); ++t) {
    const double reach = (skin.corner(t, 0) - skin.corner(t, 1)).norm() +
                         (skin.corner(t, 0) - skin.corner(t, 2)).norm();
    if (std::abs(scalp.closest(skin.centre(t)).distance) < reach) triangles.push_back(t);
  }
  TriangleMesh layout{Positions::Zero(3, 3 * std::ssize(triangles)),
                      Eigen::Matrix3Xi(3, triangles.size())};
  for (int k = 0; k < std::ssize(triangles); ++k) {
    const Eigen::Matrix<double, 2, 3> uvs = target.corner_uvs(triangles[k]);
    const Eigen::Vector2d tile = uvs.rowwise().mean().array().floor();
    layout.vertices.block<2, 3>(0, 3L * k) =
        Eigen::Vector2d(map.width, map.height).asDiagonal() * (uvs.colwise() - tile);
    layout.triangles.col(k) << 3 * k, 3 * k + 1, 3 * k + 2;
  }
  return layout;
}

Vec3 blend(const Positions& vertices, const Eigen::Vector3i& triangle, const Vec3& weights) {
  return Mat3(vertices(Eigen::all, triangle)) * weights;
}

}  // namespace

void require_uvs(const Head& head, const Image& map) {
  if (head.has_uvs()) return;
  throw InputError(fmt::format("{}: it has no UVs for the map {}. Export it with its UVs.",
                               head.name(), map.source));
}

Image transfer_map(const Image& map, const Head& source, const Head& target, const Scalp& scalp,
                   const ScalpPose& pose) {
  require_uvs(source, map);
  require_uvs(target, map);
  const TriangleMesh& rest = scalp.surface().mesh();
  const ClosestPointQuery posed({pose.vertices, rest.triangles});
  std::vector<int> triangles;
  TriangleMesh flat = uv_layout(target, posed, map, triangles);
  if (vertex_areas(flat).sum() < 1) {
    throw InputError(fmt::format("{}: its scalp covers no pixel of {}. Lay out its UVs.",
                                 target.name(), map.source));
  }
  const ClosestPointQuery layout(std::move(flat));
  const TriangleMesh& skin = target.skin().mesh();

  Image result{map.source, map.width, map.height, 1,
               std::vector<std::uint8_t>(1L * map.width * map.height)};
  parallel_for(map.height, 8, [&](int y) {
    constexpr double kBleed = 2;  // Pixels past a seam, for filtering.
    for (int x = 0; x < map.width; ++x) {
      const SurfacePoint texel = layout.closest({x + 0.5, map.height - y - 0.5, 0});
      if (std::abs(texel.distance) > kBleed) {
        x += static_cast<int>(std::min<double>(std::abs(texel.distance) - kBleed, map.width));
        continue;
      }
      const SurfacePoint on_scalp = posed.closest(
          blend(skin.vertices, skin.triangles.col(triangles[texel.triangle]), texel.weights));
      if (on_scalp.on_border ||
          std::abs(on_scalp.distance) > kFarthestTexel * pose.overall.scale * scalp.size())
        continue;
      const SurfacePoint on_source = source.skin().closest(
          blend(rest.vertices, rest.triangles.col(on_scalp.triangle), on_scalp.weights));
      result.pixels[1L * y * map.width + x] =
          std::lround(255 * sample_map(map, source.uv_at(on_source)));
    }
  });
  return result;
}

}  // namespace sinew
