#pragma once

#include "core/mesh/triangle_mesh.h"

namespace sinew::implicit {

/// Averages a value per vertex over about `radius` along an evenly meshed surface, by `weights`. So
/// a vertex of no weight is filled in from around it, or gets `fallback` if there is nothing near.
/// It is multilevel Laplacian smoothing, so its cost follows the vertex count, whatever the radius.
[[nodiscard]] Eigen::VectorXd blur_over_surface(const TriangleMesh& mesh, double mean_edge,
                                                const Eigen::VectorXd& values,
                                                const Eigen::VectorXd& weights, double radius,
                                                double fallback);

}  // namespace sinew::implicit
