#pragma once

#include "core/implicit/meshing/octree.h"

namespace sinew::implicit {

/// Closed, and counter-clockwise seen from outside.
struct QuadMesh {
  Points points;
  Eigen::Matrix4Xi quads;
};

/// The manifold surface between the negative samples and the rest: a quad across each edge that
/// changes sign, and a vertex for each sheet in a cell. Nielson, "Dual Marching Cubes", 2004.
/// `blocks` are as `sample_near_surface` gives them, and vertices and quads follow their order.
[[nodiscard]] QuadMesh contour(const SampledBlocks& blocks, const Lattice& lattice);

}  // namespace sinew::implicit
