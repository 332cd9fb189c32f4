#pragma once

#include <embree3/rtcore.h>

#include <array>
#include <memory>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// TriangleBvh's interface, with Embree's point query.
class EmbreeTriangles {
 public:
  EmbreeTriangles() = default;
  explicit EmbreeTriangles(const TriangleMesh& mesh);

  [[nodiscard]] int nearest(double x, double y, double z) const;

  double inverse_size = 1;

 private:
  Vec3 centre_;
  std::vector<std::array<Eigen::Array4f, 3>> corners_;  // Padded for SSE.
  std::shared_ptr<RTCSceneTy> scene_;
};

using TriangleBvh = EmbreeTriangles;

}  // namespace sinew
