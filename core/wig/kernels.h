#pragma once

#include <array>
#include <cstddef>
#include <vector>

// The Highway kernels that make hair follow its shell. They take bare arrays, because each is
// compiled once per instruction set and Eigen must not be.
namespace sinew::kernels {

/// Rows of weights are padded to a multiple of this.
constexpr int kWeightAlignment = 16;

/// A closed, consistently wound triangle mesh.
struct Cage {
  std::vector<std::array<double, 3>> vertices;
  std::vector<std::array<int, 2>> edges;
  std::vector<std::array<int, 3>> triangles;
  std::vector<std::array<int, 3>> opposite_edges;  ///< Per triangle: the edge facing each corner.
};

/// The mean value coordinates of `count` points (three doubles each), one row of `stride` floats
/// per point: Ju, Schaefer and Warren, 2005.
void mean_value_weights(const Cage& cage, const double* points, int count, std::ptrdiff_t stride,
                        float* weights);

/// For each of `count` rows, writes the weighted sum of the vertices to the four floats at
/// nodes[targets[row]]. `xyz` holds all x, then all y, then all z, `stride` floats each.
void blend_vertices(const float* weights, std::ptrdiff_t stride, const float* xyz,
                    const int* targets, int count, float* nodes);

/// A box of nodes, numbered with x running fastest.
struct Grid {
  std::array<float, 3> origin;
  float inverse_cell;
  std::array<int, 3> size;  ///< At least 3 on each axis.
};

/// Evaluates the quadratic B-spline through `nodes` (four floats each) at `count` points. Points
/// and results are three floats each.
void interpolate(const Grid& grid, const float* nodes, const float* points, int count,
                 float* results);

/// The transpose of `interpolate`: adds each point's four `values` to its 27 nodes, by the same
/// weights.
void spread(const Grid& grid, const float* values, const float* points, int count, float* nodes);

}  // namespace sinew::kernels
