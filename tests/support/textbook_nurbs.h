#pragma once

#include "core/geometry/nurbs.h"

// NURBS by their definition, sharing no code with the product.
namespace sinew::test {

Vec3 textbook_point(const NurbsSurface& surface, double u, double v);

/// Of the first surface, by the divergence theorem, with three Gauss points on each of 24 by 24
/// cells.
double textbook_volume(const Nurbs& nurbs);

}  // namespace sinew::test
