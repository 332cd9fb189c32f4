#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/implicit/expression/tape.h"

namespace sinew::implicit {

/// The registers of one step. A constant fills only the first SIMD vector of its register, and
/// whatever reads it stays there.
struct StepRegisters {
  std::int32_t target = 0;
  std::int32_t operands[3] = {0, 0, 0};
  bool is_uniform = false;
  bool reads_uniform[3] = {false, false, false};
};

/// Runs a tape at many positions at once, in SIMD registers. One thread uses it at a time.
class Batch {
 public:
  static constexpr int kLanes = 128;
  using Row = std::array<float, kLanes>;

  Batch() = default;
  explicit Batch(const Tape& tape) { load(tape); }

  /// Allocates registers for another tape, in the same storage.
  void load(const Tape& tape);

  /// The caller fills these: x, y and z.
  alignas(64) std::array<Row, 3> position{};

  /// Computes values for at least the first `count` lanes.
  void run(int count = kLanes) { run(count, false); }
  /// Also computes derivatives, by forward-mode automatic differentiation.
  void run_with_slopes(int count = kLanes) { run(count, true); }

  [[nodiscard]] const Row& value(int output) const { return row(output, 0); }
  /// The derivative along x, y or z, or for axis 3 per second.
  [[nodiscard]] const Row& slope(int output, int axis) const { return row(output, 1 + axis); }

 private:
  struct alignas(64) AlignedRow : Row {};

  void run(int count, bool with_slopes);
  [[nodiscard]] const Row& row(int output, int index) const {
    return rows_[1L * outputs_[output] * rows_per_register_ + index];
  }

  std::vector<Instruction> code_;
  std::vector<StepRegisters> step_registers_;
  std::vector<int> outputs_;
  std::vector<int> last_use_;  // Scratch space: the last step that reads each value.
  std::vector<int> spare_;     // Scratch space: the free registers.
  int register_count_ = 0;
  int rows_per_register_ = 0;
  int row_count_ = 0;
  std::unique_ptr<AlignedRow[]> rows_;
};

/// Constant folding of one step, with exactly the bits that a Batch gives.
[[nodiscard]] Instruction fold(Op op, const std::array<Instruction, 3>& operands);

}  // namespace sinew::implicit
