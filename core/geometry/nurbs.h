#pragma once

#include <string>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

/// A rational B-spline surface. The cross product of its u and v derivatives points outwards.
struct NurbsSurface {
  std::string name;
  int u_order = 4;  ///< The degree, plus one.
  int v_order = 4;
  std::vector<double> u_knots;  ///< As many as the points along u, plus the order.
  std::vector<double> v_knots;
  /// x, y, z and a positive weight, which is not multiplied in. u runs fastest.
  Eigen::Matrix4Xd points;

  [[nodiscard]] int u_count() const { return static_cast<int>(u_knots.size()) - u_order; }
  [[nodiscard]] int v_count() const { return static_cast<int>(v_knots.size()) - v_order; }
};

struct Nurbs {
  std::string source;  ///< File or node name, quoted in errors.
  Axes axes;
  std::vector<NurbsSurface> surfaces;

  [[nodiscard]] std::size_t byte_size() const;
};

/// Throws InputError, naming the surface, unless its numbers are finite and its sizes agree.
void validate(const Nurbs& nurbs);

}  // namespace sinew
