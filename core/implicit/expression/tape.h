#pragma once

#include <cstdint>
#include <vector>

namespace sinew::implicit {

/// One step of a field's arithmetic, on 32-bit numbers a, b and c. A truth is the float 0 or 1.
enum class Op : std::uint8_t {
  // No operand.
  kX,
  kY,
  kZ,
  kConstant,
  kInteger,
  kBall,    ///< The signed distance to a sphere. Most fields are mostly these.
  kLinear,  ///< A dot product with the position, plus a constant: one row of a transform.
  // One.
  kNegate,
  kAbs,
  kSquare,
  kSqrt,
  kFloor,
  kRound,  ///< Halves go to the even number.
  kEase,   ///< smoothstep(0, 1, a).
  kSin,
  kCos,
  kAsin,
  kAcos,
  kTanh,
  kExp,
  kLog,
  kFloatToInt,
  kFloatToUint,
  kFloatBits,
  kIntToFloat,
  kUintToFloat,
  kBitsToFloat,
  // Two.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kMod,    ///< a - b floor(a / b).
  kMin,    ///< Ignores a NaN operand, as graphics cards do.
  kMax,    ///< Ignores a NaN operand.
  kAtan2,  ///< Of y = a and x = b. Zero at the origin.
  kPow,    ///< A negative base needs a whole exponent.
  kLess,
  kLessEqual,
  kEqual,
  kIntLess,  ///< Signed.
  kIntEqual,
  kIntAdd,
  kIntSubtract,
  kIntMultiply,
  kIntDivide,   ///< Gives 0 for a divisor of 0.
  kUintDivide,  ///< Gives 0 for a divisor of 0.
  kBitAnd,
  kBitOr,
  kBitXor,
  kShiftLeft,  ///< Shifts use the low five bits of b.
  kShiftRight,
  kShiftRightSigned,
  // Three.
  kSelect,       ///< b if c is true, and else a. They may be floats or integers.
  kMix,          ///< From a at c = 0 to b at c = 1.
  kLength,       ///< Of the vector (a, b, c).
  kSmoothMin,    ///< The cubic blend of a and b, of width c.
  kBlendWeight,  ///< The share of b in that blend.
};

/// Past this, kAsin and kAcos give NaN.
constexpr float kLargestArcInput = 1.0001F;

constexpr int operand_count(Op op) {
  return op < Op::kNegate ? 0 : op < Op::kAdd ? 1 : op < Op::kSelect ? 2 : 3;
}

constexpr bool is_known(Op op) { return op == Op::kConstant || op == Op::kInteger; }

constexpr bool takes_integers(Op op) {
  return (op >= Op::kIntToFloat && op <= Op::kBitsToFloat) ||
         (op >= Op::kIntLess && op < Op::kSelect);
}

constexpr bool gives_integer(Op op) {
  return op == Op::kInteger || (op >= Op::kFloatToInt && op <= Op::kFloatBits) ||
         (op >= Op::kIntAdd && op < Op::kSelect);
}

struct Instruction {
  Op op = Op::kConstant;
  std::int32_t operands[3] = {0, 0, 0};  ///< Earlier instructions. Spare ones repeat the first.
  std::uint32_t bits = 0;                ///< A constant's or an integer's value.
  float rate = 0;                        ///< A constant's change per second.
  /// A ball's centre, or a linear step's factors. Its radius or its constant is in `bits`.
  float vector[3] = {0, 0, 0};
  float vector_rate[3] = {0, 0, 0};

  bool operator==(const Instruction&) const = default;
};

/// Straight-line code from a position to some numbers. It has no loop, so its cost is its length.
struct Tape {
  std::vector<Instruction> code;
  std::vector<std::int32_t> outputs;
};

/// Dead-code elimination: `code` without the instructions that no output needs.
[[nodiscard]] Tape needed_code(const std::vector<Instruction>& code,
                               const std::vector<std::int32_t>& outputs);

}  // namespace sinew::implicit
