#pragma once

#include "core/implicit/glsl/algebra.h"

namespace sinew::implicit::glsl {

/// Of two matrices, either of which may be a row or a column. The three sizes fix the shapes.
Value product(Algebra& algebra, const Value& left, const Value& right, std::size_t result_size);

Value transposed(const Value& matrix, std::size_t columns);
Id determinant(Algebra& algebra, const Value& matrix);
Value inverse(Algebra& algebra, const Value& matrix);

}  // namespace sinew::implicit::glsl
