#pragma once

#include <glslang/SPIRV/GLSL.std.450.h>

#include "core/implicit/glsl/operators.h"

namespace sinew::implicit::glsl {

/// A function of GLSL.std.450 that takes only values. Nothing if it has no meaning in a field.
std::optional<Value> call_built_in(Algebra& algebra, GLSLstd450 function,
                                   const Arguments& arguments);

Id truncated(Algebra& algebra, Id x);

}  // namespace sinew::implicit::glsl
