#pragma once

#include <stop_token>
#include <vector>

#include "core/picture/camera.h"
#include "core/picture/palette.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

/// Lights one view of bodies with a soft key light, ambient occlusion, and a rim light.
/// Neighbouring pixels try different shadow rays and pool them, so a few each leave no grain.
/// Keller and Heidrich, "Interleaved Sampling", EGWR 2001.
class Studio {
 public:
  Studio(const RayCaster& ray_caster, const Camera& camera, const std::stop_token& stop);

  /// The colour of a surface that pixel (x, y) sees at `distance` along its ray.
  [[nodiscard]] Colour shade(int x, int y, double distance, const Vec3& normal,
                             const Colour& albedo) const;

 private:
  struct Exposure {
    float depth = -1;  // In spans; negative where nothing is seen.
    float key = 0;
    float sky = 0;
  };

  Camera camera_;
  std::vector<Exposure> exposures_;
};

}  // namespace sinew
