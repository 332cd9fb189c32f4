#pragma once

#include <functional>
#include <vector>

#include "core/base/similarity.h"
#include "core/mesh/triangle_mesh.h"

namespace sinew::test {

/// A grid of quads over the unit square of (u, v), placed by `shape`.
Geometry grid(int columns, int rows, const std::function<Vec3(double, double)>& shape);

/// The square from -1 to 1 in the plane z = 0.
Geometry sheet(int cells);

/// Closed once its seam and poles are welded.
Geometry sphere(int rings, double bumpiness = 0);

/// Polylines, which share no point.
Geometry polylines(const std::vector<std::vector<Vec3>>& lines);

Geometry mapped(const Geometry& geometry, const std::function<Vec3(const Vec3&)>& map);

/// The same surface, with its points and faces in another order.
Geometry shuffled(const Geometry& mesh, unsigned seed);

/// The same surface as separate triangles, half of them wound the wrong way.
Geometry triangle_soup(const Geometry& mesh);

/// Both meshes, or both sets of curves, as one.
Geometry merged(const Geometry& first, const Geometry& second);

/// Coordinates from -1 to 1.
Positions random_points(int count, unsigned seed);

/// Any turn, a scale from 0.5 to 2, and a move of up to 1 along each axis.
Similarity random_similarity(unsigned seed);

/// 1 inside a closed mesh and 0 outside, by summing solid angles over all its triangles.
double winding_number(const TriangleMesh& mesh, const Vec3& position);

/// NaN if either holds one.
double largest_gap(const Positions& a, const Positions& b);
double largest_gap(const Geometry& a, const Geometry& b);

/// Runs `body` once on each instruction set that both the build and this machine have.
void for_each_simd_target(const std::function<void()>& body);

}  // namespace sinew::test
