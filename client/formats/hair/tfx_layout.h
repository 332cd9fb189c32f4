#pragma once

#include <array>

#include "core/geometry/geometry.h"

// What the reader and the writer of TressFX files agree on.
namespace sinew::formats {

struct TfxArray {
  const char* name;
  Domain domain;
  int width;
};

/// Version 4 points to these from its header, in this order.
constexpr std::array<TfxArray, 4> kTfxArrays = {{{"root_uv", Domain::kElement, 2},
                                                 {"uv", Domain::kPoint, 2},
                                                 {"width", Domain::kElement, 1},
                                                 {"color", Domain::kPoint, 4}}};

/// 0 pins a point, and 1 frees it. TressFX's exporter pins the first two of each strand.
constexpr float usual_tfx_flag(std::size_t point_of_strand) {
  return point_of_strand < 2 ? 0.0F : 1.0F;
}

}  // namespace sinew::formats
