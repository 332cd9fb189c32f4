#pragma once

#include <stop_token>

#include "core/mesh/triangle_mesh.h"
#include "core/parameters/implicit.h"

namespace sinew::implicit {

struct RayDistanceOptions {
  double blur = parameters::RayDistance::kBlur.default_value;
  double outliers = parameters::RayDistance::kOutliers.default_value;
  bool per_frame = false;  ///< Divide by each frame's largest value, and not the rest pose's mean.
};

struct Thickness {
  Eigen::VectorXd raw;     ///< Where a ray finds no inner wall, the smooth value stands in.
  Eigen::VectorXd smooth;  ///< With outliers cut, and blurred.
  double mean = 0;         ///< Of the smooth value, by area.
};

/// How far a ray runs from each vertex of a closed mesh, against its normal. `radius` is the
/// blur's.
[[nodiscard]] Thickness measure_thickness(const TriangleMesh& mesh, double radius, double outliers,
                                          const std::stop_token& stop = {});

/// The ray distance multiplier of Luo et al., "Metaball Madness", 2025: how thick a body is at each
/// point, against how thick it is at rest.
class RayDistance {
 public:
  /// Throws InputError if an option is out of range, or the mesh is wide open.
  RayDistance(const Geometry& rest, const RayDistanceOptions& options = {},
              const std::stop_token& stop = {});

  /// `mesh`, of any topology, with "ray_distance", "ray_multiplier", and the constant
  /// "rest_thickness". If the rest mesh was empty, its own size and mean stand in.
  [[nodiscard]] Geometry evaluate(Geometry mesh, const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const { return sizeof(*this); }

 private:
  RayDistanceOptions options_;
  double rest_diagonal_ = 0;
  double rest_thickness_ = 0;
};

}  // namespace sinew::implicit
