#include "core/implicit/batch.h"

#include <bit>
#include <cmath>

#include "core/implicit/batch_kernel.h"

namespace sinew::implicit {

Batch::Batch(const Tape& tape) : code_(tape.code), targets_(code_.size()), outputs_(tape.outputs) {
  constexpr int kNever = -1;
  const int size = static_cast<int>(code_.size());
  std::vector<int> last_use(size, kNever);
  for (int index = 0; index < size; ++index) {
    if (operand_count(code_[index].op) == 0) continue;
    for (const int operand : code_[index].operands) last_use[operand] = index;
  }
  for (const int output : outputs_) last_use[output] = kNever;

  std::vector<int> spare = {0};
  for (int index = 0; index < size; ++index) {
    for (std::int32_t& operand : code_[index].operands) {
      if (last_use[operand] == index) {
        spare.push_back(targets_[operand]);
        last_use[operand] = kNever;
      }
      operand = targets_[operand];
    }
    if (spare.empty()) spare.push_back(register_count_++);
    targets_[index] = spare.back();
    spare.pop_back();
  }
  for (int& output : outputs_) output = targets_[output];
}

void Batch::run(int count, bool with_slopes) {
  const int rows_per_register = with_slopes ? kRowsWithSlopes : 1;
  if (rows_per_register != rows_per_register_) {
    rows_per_register_ = rows_per_register;
    rows_ = std::make_unique_for_overwrite<AlignedRow[]>(1L * register_count_ * rows_per_register);
  }
  run_kernel(code_, targets_.data(), position[0].data(), rows_[0].data(), count, with_slopes);
}

Instruction fold(Op op, const std::array<Instruction, 3>& operands) {
  const std::array<Instruction, 4> code = {operands[0], operands[1], operands[2], {op, {0, 1, 2}}};
  constexpr std::array<int, 4> kTargets = {0, 1, 2, 0};
  alignas(64) float rows[3 * kRowsWithSlopes][Batch::kLanes];
  const bool moves = operands[0].rate != 0 || operands[1].rate != 0 || operands[2].rate != 0;
  run_kernel(code, kTargets.data(), nullptr, rows[0], 1, moves);
  const bool is_integer =
      gives_integer(op) || (op == Op::kSelect && operands[0].op == Op::kInteger);
  const float rate = moves ? rows[kRowsWithSlopes - 1][0] : 0;
  return {.op = is_integer ? Op::kInteger : Op::kConstant,
          .bits = std::bit_cast<std::uint32_t>(rows[0][0]),
          .rate = std::isfinite(rate) ? rate : 0};
}

}  // namespace sinew::implicit
