#include "core/implicit/glsl/operators.h"

#include <limits>

#include "core/implicit/glsl/bits.h"
#include "core/implicit/glsl/matrices.h"

namespace sinew::implicit::glsl {
namespace {

std::optional<Op> counterpart(spv::Op op) {
  switch (op) {
    // clang-format off
    case spv::OpFNegate: return Op::kNegate;
    case spv::OpFAdd: return Op::kAdd;
    case spv::OpFSub: return Op::kSubtract;
    case spv::OpFMul:
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar: return Op::kMultiply;
    case spv::OpFDiv: return Op::kDivide;
    case spv::OpFMod: return Op::kMod;
    case spv::OpFOrdLessThan: return Op::kLess;
    case spv::OpFOrdLessThanEqual: return Op::kLessEqual;
    case spv::OpFOrdEqual:
    case spv::OpLogicalEqual: return Op::kEqual;
    case spv::OpIEqual: return Op::kIntEqual;
    case spv::OpIMul: return Op::kIntMultiply;
    case spv::OpSDiv: return Op::kIntDivide;
    case spv::OpUDiv: return Op::kUintDivide;
    case spv::OpBitwiseAnd: return Op::kBitAnd;
    case spv::OpBitwiseOr: return Op::kBitOr;
    case spv::OpBitwiseXor: return Op::kBitXor;
    case spv::OpShiftLeftLogical: return Op::kShiftLeft;
    case spv::OpShiftRightLogical: return Op::kShiftRight;
    case spv::OpShiftRightArithmetic: return Op::kShiftRightSigned;
    case spv::OpConvertFToS: return Op::kFloatToInt;
    case spv::OpConvertFToU: return Op::kFloatToUint;
    case spv::OpConvertSToF: return Op::kIntToFloat;
    case spv::OpConvertUToF: return Op::kUintToFloat;
    default: return std::nullopt;
      // clang-format on
  }
}

// Takes the dividend's sign, as in C and as glslang does between constants. GLSL leaves it open.
Id remainder(Algebra& m, Op division, Id a, Id b) {
  return m.int_subtract(a, m.apply(Op::kIntMultiply, m.apply(division, a, b), b));
}

std::optional<Id> scalar_operator(Algebra& m, spv::Op op, Id a, Id b, Id c) {
  if (const std::optional<Op> same = counterpart(op)) return m.apply(*same, a, b);
  switch (op) {
    // clang-format off
    case spv::OpFOrdGreaterThan: return m.less(b, a);
    case spv::OpFOrdGreaterThanEqual: return m.apply(Op::kLessEqual, b, a);
    case spv::OpFUnordNotEqual:
    case spv::OpFOrdNotEqual:
    case spv::OpLogicalNotEqual: return m.negation(m.apply(Op::kEqual, a, b));
    case spv::OpIsNan: return m.negation(m.apply(Op::kEqual, a, a));
    case spv::OpLogicalNot: return m.negation(a);
    case spv::OpLogicalAnd: return m.both(a, b);
    case spv::OpLogicalOr: return m.either(a, b);
    case spv::OpSelect: return m.choose(a, b, c);
    case spv::OpSNegate: return m.int_subtract(m.integer(0), a);
    case spv::OpIAdd: return m.int_add(a, b);
    case spv::OpISub: return m.int_subtract(a, b);
    case spv::OpSMod: return remainder(m, Op::kIntDivide, a, b);
    case spv::OpUMod: return remainder(m, Op::kUintDivide, a, b);
    case spv::OpNot: return m.apply(Op::kBitXor, a, m.integer(~0U));
    case spv::OpINotEqual: return m.negation(m.apply(Op::kIntEqual, a, b));
    case spv::OpSLessThan: return m.int_less(a, b);
    case spv::OpSGreaterThan: return m.int_less(b, a);
    case spv::OpSLessThanEqual: return m.negation(m.int_less(b, a));
    case spv::OpSGreaterThanEqual: return m.negation(m.int_less(a, b));
    case spv::OpULessThan: return m.uint_less(a, b);
    case spv::OpUGreaterThan: return m.uint_less(b, a);
    case spv::OpULessThanEqual: return m.negation(m.uint_less(b, a));
    case spv::OpUGreaterThanEqual: return m.negation(m.uint_less(a, b));
    // clang-format on
    case spv::OpIsInf: {
      const Id infinity = m.number(std::numeric_limits<double>::infinity());
      return m.apply(Op::kEqual, m.apply(Op::kAbs, a), infinity);
    }
    default:
      return std::nullopt;
  }
}

}  // namespace

Id dot(Algebra& algebra, const Value& a, const Value& b) {
  Id sum = algebra.multiply(a[0], b[0]);
  for (std::size_t i = 1; i < a.size(); ++i) sum = algebra.add(sum, algebra.multiply(a[i], b[i]));
  return sum;
}

std::optional<Value> apply_operator(Algebra& algebra, spv::Op op, const Arguments& arguments) {
  const Value& first = arguments[0];
  switch (op) {
    case spv::OpCopyObject:
      return first;
    case spv::OpCompositeConstruct: {
      Value whole;
      for (const Value* part : arguments.values) {
        whole.insert(whole.end(), part->begin(), part->end());
      }
      return whole;
    }
    case spv::OpAny:
    case spv::OpAll: {
      Id result = first[0];
      for (const Id id : first) {
        result = op == spv::OpAny ? algebra.either(result, id) : algebra.both(result, id);
      }
      return Value{result};
    }
    case spv::OpDot:
      return Value{dot(algebra, first, arguments[1])};
    case spv::OpMatrixTimesVector:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesMatrix:
    case spv::OpOuterProduct:
      return product(algebra, first, arguments[1], arguments.result_size);
    default:
      break;
  }
  std::optional<Value> result =
      arguments.each([&](Id a, Id b, Id c, Id) { return scalar_operator(algebra, op, a, b, c); });
  return result ? result : apply_bit_operator(algebra, op, arguments);
}

}  // namespace sinew::implicit::glsl
