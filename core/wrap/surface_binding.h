#pragma once

#include <vector>

#include "core/geometry/surface.h"

namespace sinew {

/// Makes geometry that lies on or near a mesh follow that mesh's animation.
class SurfaceBinding {
 public:
  /// Throws InputError if `surface` has no face with any area.
  SurfaceBinding(const Geometry& geometry, const Geometry& surface);

  /// Its axes turn as it does on the whole. Throws InputError unless `posed_surface` is the bound
  /// mesh with its points moved.
  [[nodiscard]] Geometry evaluate(const Geometry& posed_surface) const;

  [[nodiscard]] std::size_t byte_size() const {
    return geometry_.byte_size() + 3 * surface_.byte_size() + places_.size() * sizeof(SurfacePoint);
  }

 private:
  Geometry geometry_;
  Geometry surface_;
  CleanMesh clean_;
  std::vector<SurfacePoint> places_;
};

}  // namespace sinew
