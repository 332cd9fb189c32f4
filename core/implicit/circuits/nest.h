#pragma once

#include <Eigen/Geometry>

#include <stop_token>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/parameters/implicit.h"
#include "core/wrap/affine_wrap.h"

namespace sinew::implicit {

struct NestOptions {
  int count = parameters::Circuits::Nest::kCount.default_value;
  int corner_cut_count = parameters::Circuits::kCornerCutCount.default_value;
};

/// A dense grid of curves over a closed mesh at rest: shortest paths along its edges, between
/// pairs of points from farthest-point sampling.
class Nest {
 public:
  /// Rows are the position, the normal, and the mesh's thickness there. Columns are evenly spaced.
  using Path = Eigen::Matrix<double, 7, Eigen::Dynamic>;

  /// Throws InputError if the mesh is empty or open, or an option is out of range.
  Nest(const Geometry& surface, const NestOptions& options = {}, const std::stop_token& stop = {});

  /// Fewer than were asked for, if the mesh has too few vertices.
  [[nodiscard]] const std::vector<Path>& paths() const { return paths_; }
  [[nodiscard]] double mean_thickness() const { return mean_thickness_; }

  /// The affine wrap of the rest mesh onto a posed one of any topology. `turn` is how the rig has
  /// turned it, which is all that settles the rotation of a round body.
  [[nodiscard]] Eigen::Affine3d follow(const TriangleMesh& posed, const Mat3& turn,
                                       const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  Nest(const Geometry& surface, const CleanMesh& solid, const NestOptions& options,
       const std::stop_token& stop);

  AffineWrap wrap_;
  std::vector<Path> paths_;
  double mean_thickness_ = 0;
};

}  // namespace sinew::implicit
