#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/geometry/geometry.h"

// Attributes of floats, as matrices with one column per point.
namespace sinew {

template <class Matrix>
[[nodiscard]] Attribute point_attribute(std::string name,
                                        const Eigen::MatrixBase<Matrix>& columns) {
  std::vector<float> values(columns.size());
  Eigen::MatrixXf::Map(values.data(), columns.rows(), columns.cols()) =
      columns.template cast<float>();
  return {std::move(name), Domain::kPoint, static_cast<int>(columns.rows()), std::move(values)};
}

[[nodiscard]] inline Attribute constant_attribute(std::string name, double value) {
  return {std::move(name), Domain::kConstant, 1, std::vector{static_cast<float>(value)}};
}

/// Has no columns unless there is an attribute of floats with that name, width and domain.
[[nodiscard]] inline Eigen::Map<const Eigen::MatrixXf> point_values(
    const Geometry& geometry, std::string_view name, int width, Domain domain = Domain::kPoint) {
  const Attribute* found = geometry.find_attribute(name);
  const bool fits = found != nullptr && found->domain == domain && found->width == width;
  const auto* values = fits ? std::get_if<std::vector<float>>(&found->values) : nullptr;
  if (values == nullptr) return {nullptr, width, 0};
  return {values->data(), width, geometry.count(domain)};
}

/// Zero if there is none.
[[nodiscard]] inline double constant_value(const Geometry& geometry, std::string_view name) {
  const auto values = point_values(geometry, name, 1, Domain::kConstant);
  return values.size() > 0 ? values(0, 0) : 0;
}

}  // namespace sinew
