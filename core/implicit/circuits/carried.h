#pragma once

#include <Eigen/Geometry>

#include <optional>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew::implicit {

/// Geometry that one nest carries. It does not own it.
struct CarriedGeometry {
  const Geometry* rest;
  int nest;
  std::optional<Eigen::Affine3d> map;                      ///< None while the nest is gone.
  Eigen::Affine3d velocity = Eigen::Affine3d::Identity();  ///< Maps a position to its velocity.
};

/// Transforms each item by its map, and merges them. The result has "velocity", "nest", and the
/// attributes that all items have in one form. Throws InputError unless all are of one kind.
[[nodiscard]] Geometry carry(const std::vector<CarriedGeometry>& items, const Axes& axes);

}  // namespace sinew::implicit
