#pragma once

#include <vector>

#include "core/implicit/glsl/algebra.h"
#include "core/implicit/glsl/spirv.h"

namespace sinew::implicit::glsl {

/// Where a variable, or a piece of one, lies in a flat list of scalars.
struct AccessChain {
  /// An index that depends on the position.
  struct OpenIndex {
    Id index = 0;
    int count = 0;
    int stride = 0;
  };

  Word type = 0;
  int offset = 0;  ///< With every open index at 0.
  std::vector<OpenIndex> open_indices;

  /// Narrows it to a member or an element. An index out of range means the nearest element.
  void enter(const Spirv& spirv, const Graph& graph, Id index);

  Value read(Algebra& algebra, const Value& memory, int size) const;
  void write(Algebra& algebra, Value& memory, const Value& value) const;
};

}  // namespace sinew::implicit::glsl
