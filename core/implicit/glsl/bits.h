#pragma once

#include <glslang/SPIRV/GLSL.std.450.h>

#include "core/implicit/glsl/operators.h"

namespace sinew::implicit::glsl {

/// Bit fields, counts of bits, and arithmetic with a carry. Nothing for any other instruction.
std::optional<Value> apply_bit_operator(Algebra& algebra, spv::Op op, const Arguments& arguments);

/// Searches for bits, packing, frexp and ldexp. Nothing for any other function.
std::optional<Value> call_bit_function(Algebra& algebra, GLSLstd450 function,
                                       const Arguments& arguments);

}  // namespace sinew::implicit::glsl
