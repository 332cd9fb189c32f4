#pragma once

#include <vector>

#include "core/implicit/glsl/algebra.h"
#include "core/implicit/glsl/program.h"
#include "core/implicit/glsl/spirv.h"

namespace sinew::implicit::glsl {

/// The scalars of a SPIR-V constant.
Value constant_value(const Spirv& spirv, Algebra& algebra, Word id);
Value zero_value(const Spirv& spirv, Algebra& algebra, Word type);

struct UniformValues {
  Value memory;                ///< Each slot's scalars, at its offset.
  std::vector<bool> is_unset;  ///< By slot: it is zero for want of any value.
};

/// Takes each uniform from the caller, or else the clock, or else its initialiser. Throws
/// Diagnostic for one of the caller's that does not fit the text.
UniformValues bind_uniforms(const Spirv& spirv, Algebra& algebra, const std::vector<Uniform>& given,
                            double seconds, double frames_per_second);

}  // namespace sinew::implicit::glsl
