#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/picture/camera.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

struct EmbreeDrawable {
  /// Every view and lamp of a list of objects uses one BVH, which ends with the list.
  ~EmbreeDrawable();

  const TriangleMesh* mesh = nullptr;
  const Geometry* curves = nullptr;
  double radius = 0;
};

/// Rasteriser's interface, with Embree's rays. It casts only those that are asked for.
class EmbreeRays {
 public:
  EmbreeRays(const std::vector<EmbreeDrawable>& objects, const Camera& camera, int samples,
             const std::stop_token& stop);

  [[nodiscard]] Eigen::Vector2d place(int column, int y) const {
    return {(column + 0.5) * column_width_, y + shifts_[column]};
  }
  [[nodiscard]] std::optional<RayHit> hit(int column, int y) const;
  [[nodiscard]] bool hides(const Vec3& position) const;

 private:
  const std::vector<EmbreeDrawable>& objects_;
  Camera camera_;
  double column_width_;
  std::vector<double> shifts_;
  const RayCaster* ray_caster_;
};

using Drawable = EmbreeDrawable;
using Rasteriser = EmbreeRays;

}  // namespace sinew
