#include "core/implicit/expression/batch.h"

#include <bit>
#include <cmath>

#include "core/implicit/expression/batch_kernel.h"

namespace sinew::implicit {

void Batch::load(const Tape& tape) {
  constexpr int kNever = -1;
  code_ = tape.code;
  const int size = static_cast<int>(code_.size());
  step_registers_.resize(size);
  last_use_.resize(size);
  for (int index = 0; index < size; ++index) {
    last_use_[index] = kNever;
    step_registers_[index].is_uniform = is_known(code_[index].op);
    if (operand_count(code_[index].op) == 0) continue;
    for (const int operand : code_[index].operands) last_use_[operand] = index;
  }
  for (const int output : tape.outputs) {
    last_use_[output] = kNever;
    step_registers_[output].is_uniform = false;
  }

  spare_.clear();
  register_count_ = 0;
  for (int index = 0; index < size; ++index) {
    StepRegisters& step_registers = step_registers_[index];
    // Before the operands are let go, since a uniform one is read again after the first write.
    if (spare_.empty()) spare_.push_back(register_count_++);
    step_registers.target = spare_.back();
    spare_.pop_back();
    if (operand_count(code_[index].op) == 0) continue;
    for (int k = 0; k < 3; ++k) {
      const int operand = code_[index].operands[k];
      step_registers.operands[k] = step_registers_[operand].target;
      step_registers.reads_uniform[k] = step_registers_[operand].is_uniform;
      if (last_use_[operand] != index) continue;
      spare_.push_back(step_registers.operands[k]);
      last_use_[operand] = kNever;
    }
  }
  outputs_ = tape.outputs;
  for (int& output : outputs_) output = step_registers_[output].target;
}

void Batch::run(int count, bool with_slopes) {
  rows_per_register_ = with_slopes ? kRowsWithSlopes : 1;
  if (register_count_ * rows_per_register_ > row_count_) {
    row_count_ = register_count_ * rows_per_register_;
    rows_ = std::make_unique_for_overwrite<AlignedRow[]>(row_count_);
  }
  run_kernel(code_, step_registers_.data(), position[0].data(), rows_[0].data(), count,
             with_slopes);
}

Instruction fold(Op op, const std::array<Instruction, 3>& operands) {
  const std::array<Instruction, 4> code = {operands[0], operands[1], operands[2], {op, {0, 1, 2}}};
  static constexpr std::array<StepRegisters, 4> kStepRegisters = {{{0}, {1}, {2}, {0, {0, 1, 2}}}};
  alignas(64) float rows[3 * kRowsWithSlopes][Batch::kLanes];
  const bool moves = operands[0].rate != 0 || operands[1].rate != 0 || operands[2].rate != 0;
  run_kernel(code, kStepRegisters.data(), nullptr, rows[0], 1, moves);
  const bool is_integer =
      gives_integer(op) || (op == Op::kSelect && operands[0].op == Op::kInteger);
  const float rate = moves ? rows[kRowsWithSlopes - 1][0] : 0;
  return {.op = is_integer ? Op::kInteger : Op::kConstant,
          .bits = std::bit_cast<std::uint32_t>(rows[0][0]),
          .rate = std::isfinite(rate) ? rate : 0};
}

}  // namespace sinew::implicit
