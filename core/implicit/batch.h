#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/implicit/tape.h"

namespace sinew::implicit {

/// Runs a tape at many positions at once, in SIMD registers. One thread uses it at a time.
class Batch {
 public:
  static constexpr int kLanes = 128;
  using Row = std::array<float, kLanes>;

  explicit Batch(const Tape& tape);

  /// The caller fills these: x, y and z.
  alignas(64) std::array<Row, 3> position{};

  /// Each works on at least the first `count` lanes.
  void run(int count = kLanes) { run(count, false); }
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

  std::vector<Instruction> code_;  // Its operands are registers.
  std::vector<int> targets_;
  std::vector<int> outputs_;
  int register_count_ = 1;
  int rows_per_register_ = 0;
  std::unique_ptr<AlignedRow[]> rows_;
};

/// One step on constants, with the very bits that a Batch gives. The result is a constant too.
[[nodiscard]] Instruction fold(Op op, const std::array<Instruction, 3>& operands);

}  // namespace sinew::implicit
