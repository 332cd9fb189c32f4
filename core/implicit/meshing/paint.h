#pragma once

#include <string>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew::implicit {

/// Throws InputError unless it has a name, and from one to four finite numbers.
[[nodiscard]] Eigen::VectorXf paint_value(const std::string& name,
                                          const std::vector<double>& value);

/// Lays `values` over a point attribute, or over zero, by each point's `cover` from 0 to 1. It has
/// a column for each point, or one for all. Throws InputError if the name is taken by an attribute
/// of another sort.
void paint(Geometry& geometry, const std::string& name, const Eigen::MatrixXf& values,
           const Eigen::ArrayXf& cover);

}  // namespace sinew::implicit
