#pragma once

#include <Eigen/Core>

#include "core/tail/columns.h"
#include "core/tail/instances.h"

namespace sinew::tail {

/// The share of the fan by which feathers may pass each outer spoke.
[[nodiscard]] double overhang_of(const Controls& controls);

/// The place across the fan of each of a layer's feathers, as a column, in each row of the sheet.
[[nodiscard]] Eigen::Matrix<double, kRows, Eigen::Dynamic> place_layer(
    const std::vector<FeatherInstance>& layer, int index, const Controls& controls, double seconds);

}  // namespace sinew::tail
