#pragma once

#include <span>

#include "core/implicit/batch.h"

namespace sinew::implicit {

constexpr int kRowsWithSlopes = 5;

/// A register is one row of Batch::kLanes values or, `with_slopes`, that and four more. Step k
/// writes to the register `targets[k]`, and its operands name registers too.
void run_kernel(std::span<const Instruction> code, const int* targets, const float* position,
                float* registers, int count, bool with_slopes);

}  // namespace sinew::implicit
