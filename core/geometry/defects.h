#pragma once

#include <string>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

/// Something odd about geometry, which the solvers tolerate.
struct Defect {
  std::string name;
  std::string description;
  Domain domain;             ///< Of the indices: elements or points.
  std::vector<int> indices;  ///< Rising, and never empty.
};

[[nodiscard]] std::vector<Defect> find_defects(const Geometry& geometry);

}  // namespace sinew
