#pragma once

#include <span>

#include "core/implicit/expression/batch.h"

namespace sinew::implicit {

constexpr int kRowsWithSlopes = 5;

/// A register is one row of Batch::kLanes values or, `with_slopes`, that and four more. Step k
/// uses the registers of `step_registers[k]`.
void run_kernel(std::span<const Instruction> code, const StepRegisters* step_registers,
                const float* position, float* registers, int count, bool with_slopes);

}  // namespace sinew::implicit
