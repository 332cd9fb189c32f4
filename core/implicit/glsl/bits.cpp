#include "core/implicit/glsl/bits.h"

#include <tuple>
#include <utility>

namespace sinew::implicit::glsl {
namespace {

// A term with operators for its 32 bits. Shifts to the right bring in zeros.
struct Bits {
  Algebra& m;
  Id id;

  [[nodiscard]] Bits with(Op op, Bits other) const { return {m, m.apply(op, id, other.id)}; }
  [[nodiscard]] Bits of(Word value) const { return {m, m.integer(value)}; }
  Bits operator&(Bits other) const { return with(Op::kBitAnd, other); }
  Bits operator|(Bits other) const { return with(Op::kBitOr, other); }
  Bits operator^(Bits other) const { return with(Op::kBitXor, other); }
  Bits operator+(Bits other) const { return with(Op::kIntAdd, other); }
  Bits operator-(Bits other) const { return with(Op::kIntSubtract, other); }
  Bits operator*(Bits other) const { return with(Op::kIntMultiply, other); }
  Bits operator<<(Bits other) const { return with(Op::kShiftLeft, other); }
  Bits operator&(Word value) const { return *this & of(value); }
  Bits operator<<(Word count) const { return *this << of(count); }
  Bits operator>>(Word count) const { return with(Op::kShiftRight, of(count)); }
  [[nodiscard]] Bits sign_mask() const { return with(Op::kShiftRightSigned, of(31)); }
  [[nodiscard]] Id is(Word value) const { return with(Op::kIntEqual, of(value)).id; }
};

// Each mask holds the low half of every group of 2, 4, 8, 16 or 32 bits.
constexpr Word kLowHalves[] = {0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff};

Bits count_ones(Bits x) {
  for (Word level = 0; level < 5; ++level) {
    x.id = ((x & kLowHalves[level]) + (x >> (1U << level) & kLowHalves[level])).id;
  }
  return x;
}

Bits reversed(Bits x) {
  for (Word level = 0; level < 5; ++level) {
    const Word width = 1U << level;
    x.id = ((x & kLowHalves[level]) << width | (x >> width & kLowHalves[level])).id;
  }
  return x;
}

// -1 if there is none.
Id highest_one(Bits x) {
  for (Word width = 1; width < 32; width *= 2) x.id = (x | x >> width).id;
  return (count_ones(x) - x.of(1)).id;
}

Id extract_field(Op shift, Bits x, Bits offset, Bits count) {
  const Bits unused = x.of(32) - count;
  return x.m.choose(count.is(0), count.id, (x << (unused - offset)).with(shift, unused).id);
}

Id insert_field(Bits base, Bits field, Bits offset, Bits count) {
  const Bits low_ones{base.m, extract_field(Op::kShiftRight, base.of(~0U), base.of(0), count)};
  return (base ^ ((base ^ field << offset) & low_ones << offset)).id;
}

Bits high_word_of_product(Bits a, Bits b) {
  const Bits a_low = a & 0xffff, a_high = a >> 16, b_low = b & 0xffff, b_high = b >> 16;
  const Bits first = a_high * b_low + (a_low * b_low >> 16);
  const Bits second = a_low * b_high + (first & 0xffff);
  return a_high * b_high + (first >> 16) + (second >> 16);
}

// The low word of the result, and its high word, carry or borrow.
std::pair<Id, Id> wide_result(spv::Op op, Bits a, Bits b) {
  Algebra& m = a.m;
  const auto one_if = [&](Id truth) { return m.apply(Op::kFloatToUint, truth); };
  if (op == spv::OpIAddCarry) return {(a + b).id, one_if(m.uint_less((a + b).id, a.id))};
  if (op == spv::OpISubBorrow) return {(a - b).id, one_if(m.uint_less(a.id, b.id))};
  const Bits high = high_word_of_product(a, b);
  if (op == spv::OpUMulExtended) return {(a * b).id, high.id};
  return {(a * b).id, (high - (a.sign_mask() & b) - (b.sign_mask() & a)).id};
}

// Results that are a struct of two vectors.
template <class Rule>
Value pairs(std::size_t count, const Rule& rule) {
  Value result(2 * count);
  for (std::size_t i = 0; i < count; ++i) std::tie(result[i], result[count + i]) = rule(i);
  return result;
}

Id power_of_two(Bits exponent) {
  return exponent.m.apply(Op::kBitsToFloat, ((exponent + exponent.of(127)) << 23).id);
}

// In two steps, since the exponent may be beyond a float's own.
Id scale_by_power_of_two(Id x, Bits exponent) {
  const Bits half = exponent.with(Op::kShiftRightSigned, exponent.of(1));
  const Id partial = exponent.m.multiply(x, power_of_two(half));
  return exponent.m.multiply(partial, power_of_two(exponent - half));
}

std::pair<Id, Id> significand_and_exponent(Algebra& m, Id x) {
  const Bits biased = Bits{m, m.apply(Op::kFloatBits, x)} >> 23 & 0xff;
  const Bits exponent{m, m.choose(biased.is(0), biased.id, (biased - biased.of(126)).id)};
  return {scale_by_power_of_two(x, exponent.of(0) - exponent), exponent.id};
}

Id pack_fractions(Algebra& m, const Value& vector, bool is_signed) {
  const auto width = static_cast<Word>(32 / vector.size());
  const Id scale = m.number((1U << (is_signed ? width - 1 : width)) - 1);
  Bits packed{m, m.integer(0)};
  for (Word i = 0; i < vector.size(); ++i) {
    const Id raised = m.apply(Op::kMax, vector[i], m.number(is_signed ? -1 : 0));
    const Id scaled = m.multiply(m.apply(Op::kMin, raised, m.number(1)), scale);
    const Bits field{m, m.apply(Op::kFloatToInt, m.apply(Op::kRound, scaled))};
    packed.id = (packed | (field & ((1U << width) - 1)) << i * width).id;
  }
  return packed.id;
}

Value unpack_fractions(Bits packed, std::size_t count, bool is_signed) {
  Algebra& m = packed.m;
  const auto width = static_cast<Word>(32 / count);
  const Id scale = m.number((1U << (is_signed ? width - 1 : width)) - 1);
  Value vector(count);
  for (Word i = 0; i < count; ++i) {
    const Id field = extract_field(is_signed ? Op::kShiftRightSigned : Op::kShiftRight, packed,
                                   packed.of(i * width), packed.of(width));
    vector[i] = m.apply(Op::kMax, m.divide(m.apply(Op::kIntToFloat, field), scale), m.number(-1));
  }
  return vector;
}

constexpr Word kHalfBiasShift = (127 - 15) << 10, kHalfInfinity = 0x7c00, kHalfLeastNormal = 0x400;

Bits to_half(Algebra& m, Id x) {
  const Id size = m.apply(Op::kAbs, x);
  const Bits bits{m, m.apply(Op::kFloatBits, size)};
  const Bits rounded = (bits + (bits >> 13 & 1) + bits.of(0xfff)) >> 13;  // Halves go to even.
  const Id tiny =
      m.apply(Op::kFloatToUint, m.apply(Op::kRound, m.multiply(size, m.number(0x1p24))));
  const Id finite =
      m.choose(m.less(size, m.number(0x1p-14)), tiny, (rounded - bits.of(kHalfBiasShift)).id);
  const Bits magnitude{m,
                       m.choose(m.less(size, m.number(65520)), finite, m.integer(kHalfInfinity))};
  return magnitude | (Bits{m, m.apply(Op::kFloatBits, x)} >> 16 & 0x8000);
}

Id from_half(Bits half) {
  Algebra& m = half.m;
  const Bits magnitude = half & 0x7fff;
  const Id is_finite = m.int_less(magnitude.id, m.integer(kHalfInfinity));
  const Bits bias{m, m.choose(is_finite, m.integer(kHalfBiasShift), m.integer(2 * kHalfBiasShift))};
  const Id size = m.choose(m.int_less(magnitude.id, m.integer(kHalfLeastNormal)),
                           m.multiply(m.apply(Op::kIntToFloat, magnitude.id), m.number(0x1p-24)),
                           m.apply(Op::kBitsToFloat, ((magnitude + bias) << 13).id));
  return m.choose((half & 0x8000).is(0), size, m.apply(Op::kNegate, size));
}

}  // namespace

std::optional<Value> apply_bit_operator(Algebra& algebra, spv::Op op, const Arguments& arguments) {
  if (op >= spv::OpIAddCarry && op <= spv::OpSMulExtended) {
    return pairs(arguments[0].size(), [&](std::size_t i) {
      return wide_result(op, {algebra, arguments[0][i]}, {algebra, arguments[1][i]});
    });
  }
  return arguments.each([&](Id first, Id second, Id third, Id fourth) -> std::optional<Id> {
    const Bits a{algebra, first}, b{algebra, second}, c{algebra, third};
    if (op == spv::OpBitCount) return count_ones(a).id;
    if (op == spv::OpBitReverse) return reversed(a).id;
    if (op == spv::OpBitFieldUExtract) return extract_field(Op::kShiftRight, a, b, c);
    if (op == spv::OpBitFieldSExtract) return extract_field(Op::kShiftRightSigned, a, b, c);
    if (op == spv::OpBitFieldInsert) return insert_field(a, b, c, {algebra, fourth});
    return std::nullopt;
  });
}

std::optional<Value> call_bit_function(Algebra& algebra, GLSLstd450 function,
                                       const Arguments& arguments) {
  const Value& x = arguments[0];
  switch (function) {
    case GLSLstd450FrexpStruct:
      return pairs(x.size(),
                   [&](std::size_t i) { return significand_and_exponent(algebra, x[i]); });
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackSnorm2x16:
      return Value{pack_fractions(algebra, x, /*is_signed=*/true)};
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450PackUnorm2x16:
      return Value{pack_fractions(algebra, x, /*is_signed=*/false)};
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackSnorm2x16:
      return unpack_fractions({algebra, x[0]}, arguments.result_size, /*is_signed=*/true);
    case GLSLstd450UnpackUnorm4x8:
    case GLSLstd450UnpackUnorm2x16:
      return unpack_fractions({algebra, x[0]}, arguments.result_size, /*is_signed=*/false);
    case GLSLstd450PackHalf2x16:
      return Value{(to_half(algebra, x[0]) | to_half(algebra, x[1]) << 16).id};
    case GLSLstd450UnpackHalf2x16:
      return Value{from_half({algebra, x[0]}), from_half(Bits{algebra, x[0]} >> 16)};
    default:
      break;
  }
  return arguments.each([&](Id first, Id second, Id, Id) -> std::optional<Id> {
    const Bits a{algebra, first};
    if (function == GLSLstd450FindUMsb) return highest_one(a);
    if (function == GLSLstd450FindSMsb) return highest_one(a ^ a.sign_mask());
    if (function == GLSLstd450FindILsb) return highest_one(a & (a.of(0) - a));
    if (function == GLSLstd450Ldexp) return scale_by_power_of_two(first, {algebra, second});
    return std::nullopt;
  });
}

}  // namespace sinew::implicit::glsl
