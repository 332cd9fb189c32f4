#include "core/implicit/glsl/evaluator.h"

#include <algorithm>

#include "core/implicit/glsl/built_ins.h"
#include "core/implicit/glsl/diagnostics.h"
#include "core/implicit/glsl/matrices.h"

namespace sinew::implicit::glsl {
namespace {

constexpr std::size_t kStepsPerStatement = 2;

// The instructions whose operands are all values, by their places in the specification.
bool takes_only_values(spv::Op op) {
  return op == spv::OpCompositeConstruct || op == spv::OpCopyObject ||
         (op >= spv::OpConvertFToU && op <= spv::OpBitCount);
}

}  // namespace

Evaluator::Evaluator(const Spirv& spirv, Algebra& algebra, const UniformValues& uniforms)
    : spirv_(spirv), algebra_(algebra), uniforms_(uniforms), values_(spirv.type_of.size()) {
  for (const auto& [id, variable] : spirv.variables) {
    pointers_[id] = {&variable, {variable.type, variable.offset}};
  }
}

void Evaluator::allocate(const std::vector<Word>& variables, Value& memory) {
  for (const Word id : variables) {
    const Variable& variable = spirv_.variables.at(id);
    pointers_[id].chain.offset = static_cast<int>(memory.size());
    Value& zero = zeros_[variable.type];
    if (zero.empty()) zero = zero_value(spirv_, algebra_, variable.type);
    const Value& start = variable.initializer != 0 ? value(variable.initializer) : zero;
    algebra_.spend(1 + start.size() / 2);
    memory.insert(memory.end(), start.begin(), start.end());
  }
  if (memory.size() > kMaxMemorySize) throw Diagnostic{line, explain(Unsupported::kTooLarge)};
}

void Evaluator::pass(Word parameter, Word argument) {
  if (pointers_.contains(argument)) {
    pointers_[parameter] = pointer(argument);
  } else {
    algebra_.spend(value(argument).size() / 2);
    values_[parameter] = value(argument);
  }
}

void Evaluator::pass(const Statement& parameter, const Value& argument, Value& memory) {
  const Type& type = spirv_.types.at(parameter.type);
  if (type.size > 0) {  // It is `const`, and so not passed by a pointer.
    values_[parameter.result] = argument;
    return;
  }
  static const Variable kOutside;
  pointers_[parameter.result] = {&kOutside, {type.element, static_cast<int>(memory.size())}};
  memory.insert(memory.end(), argument.begin(), argument.end());
}

const Type& Evaluator::usable_type(Word type) const {
  const Type& found = spirv_.types.at(type);
  if (found.unsupported != Unsupported::kNone) throw Diagnostic{line, explain(found.unsupported)};
  return found;
}

const Value& Evaluator::value(Word id) {
  if (values_[id].empty()) {
    usable_type(spirv_.type_of[id]);
    if (!spirv_.constants.contains(id)) throw Diagnostic{line, explain(Unsupported::kBuffer)};
    values_[id] = constant_value(spirv_, algebra_, id);
  }
  return values_[id];
}

const Evaluator::Pointer& Evaluator::pointer(Word id) {
  const Pointer& found = pointers_.at(id);
  const Variable& variable = *found.variable;
  if (variable.unsupported != Unsupported::kNone) {
    throw Diagnostic{line, explain(variable.unsupported, variable.name)};
  }
  return found;
}

void Evaluator::warn_if_unset(const Pointer& source) {
  const auto warn = [&](const std::string& name, std::string_view kind, std::string_view remedy) {
    if (warnings_.contains(name)) return;
    warnings_[name] = {
        line, fmt::format("the {} {} has no value, so it is zero. {}", kind, name, remedy)};
  };
  const Variable& variable = *source.variable;
  if (variable.storage == Storage::kUniform) {
    const auto slot =
        std::ranges::upper_bound(spirv_.uniforms, source.chain.offset, {}, &UniformSlot::offset) -
        1;
    if (uniforms_.is_unset[slot - spirv_.uniforms.begin()]) {
      warn(slot->name, "uniform", "Give it one, or an initialiser.");
    }
  } else if (variable.storage == Storage::kGlobal && variable.initializer == 0 &&
             !written_globals_.contains(&variable)) {
    warn(variable.name, "global", "Set it in sdf or with an initialiser.");
  }
}

Value Evaluator::load(Word id, const Value& memory) {
  const Pointer& source = pointer(id);
  const int size = usable_type(source.chain.type).size;
  warn_if_unset(source);
  const bool is_uniform = source.variable->storage == Storage::kUniform;
  return source.chain.read(algebra_, is_uniform ? uniforms_.memory : memory, size);
}

void Evaluator::store(Word id, const Value& value, Value& memory) {
  const Pointer& target = pointer(id);
  if (target.variable->storage == Storage::kGlobal) written_globals_.insert(target.variable);
  target.chain.write(algebra_, memory, value);
}

void Evaluator::run(const Statement& statement, Value& memory) {
  const std::span<const Word> operands = statement.operands;
  algebra_.spend(kStepsPerStatement);
  if (statement.op == spv::OpStore) {
    store(operands[0], value(operands[1]), memory);
  } else if (statement.op == spv::OpAccessChain) {
    Pointer piece = pointer(operands[0]);
    for (const Word index : operands.subspan(1)) {
      piece.chain.enter(spirv_, algebra_.graph(), value(index)[0]);
    }
    pointers_[statement.result] = std::move(piece);
  } else {
    Value result = compute(statement, memory);
    algebra_.spend(result.size() / 2);
    values_[statement.result] = std::move(result);
  }
}

AccessChain Evaluator::chain_in(Word composite, std::span<const Word> literals) {
  AccessChain chain{spirv_.type_of[composite]};
  for (const Word index : literals) chain.enter(spirv_, algebra_.graph(), algebra_.integer(index));
  return chain;
}

Arguments Evaluator::arguments(const Statement& statement, std::span<const Word> ids) {
  argument_values_.resize(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) argument_values_[i] = &value(ids[i]);
  return {argument_values_, static_cast<std::size_t>(usable_type(statement.type).size)};
}

Value Evaluator::compute(const Statement& statement, Value& memory) {
  const std::span<const Word> operands = statement.operands;
  switch (statement.op) {
    case spv::OpLoad:
      return load(operands[0], memory);
    case spv::OpCompositeExtract: {
      const Value& whole = value(operands[0]);
      return chain_in(operands[0], operands.subspan(1))
          .read(algebra_, whole, usable_type(statement.type).size);
    }
    case spv::OpCompositeInsert: {
      Value whole = value(operands[1]);
      chain_in(operands[1], operands.subspan(2)).write(algebra_, whole, value(operands[0]));
      return whole;
    }
    case spv::OpVectorExtractDynamic: {
      AccessChain chain{spirv_.type_of[operands[0]]};
      chain.enter(spirv_, algebra_.graph(), value(operands[1])[0]);
      return chain.read(algebra_, value(operands[0]), 1);
    }
    case spv::OpVectorShuffle: {
      const Value &first = value(operands[0]), &second = value(operands[1]);
      Value result(operands.size() - 2);
      std::ranges::transform(operands.subspan(2), result.begin(), [&](Word i) {
        return i < first.size() ? first[i] : second[i - first.size()];
      });
      return result;
    }
    case spv::OpTranspose:
      return transposed(value(operands[0]), usable_type(spirv_.type_of[operands[0]]).count);
    case spv::OpBitcast:
      return bit_cast(statement);
    case spv::OpExtInst:
      return built_in(statement, memory);
    default:
      break;
  }
  std::optional<Value> result;
  if (takes_only_values(statement.op)) {
    result = apply_operator(algebra_, statement.op, arguments(statement, operands));
  }
  if (!result) throw Diagnostic{line, explain(statement.op)};
  return std::move(*result);
}

Value Evaluator::bit_cast(const Statement& statement) {
  const auto holds_floats = [&](Word id) {
    const Type& type = usable_type(spirv_.type_of[id]);
    return (type.count > 0 ? usable_type(type.element) : type).scalar == Scalar::kFloat;
  };
  const bool to_floats = holds_floats(statement.result);
  Value result = value(statement.operands[0]);
  if (to_floats == holds_floats(statement.operands[0])) return result;
  for (Id& id : result) id = algebra_.apply(to_floats ? Op::kBitsToFloat : Op::kFloatBits, id);
  return result;
}

Value Evaluator::built_in(const Statement& statement, Value& memory) {
  if (statement.operands[0] != spirv_.standard_functions)
    throw Diagnostic{line, explain(statement.op)};
  const auto function = static_cast<GLSLstd450>(statement.operands[1]);
  const std::span<const Word> ids = statement.operands.subspan(2);
  if (function >= GLSLstd450InterpolateAtCentroid && function <= GLSLstd450InterpolateAtOffset) {
    throw Diagnostic{line, explain(Unsupported::kInput, pointers_.at(ids[0]).variable->name)};
  }
  if (function == GLSLstd450Modf) {
    Value fraction = value(ids[0]), whole = fraction;
    for (std::size_t i = 0; i < whole.size(); ++i) {
      whole[i] = truncated(algebra_, whole[i]);
      fraction[i] = algebra_.subtract(fraction[i], whole[i]);
    }
    store(ids[1], whole, memory);
    return fraction;
  }
  std::optional<Value> result = call_built_in(algebra_, function, arguments(statement, ids));
  if (!result) throw Diagnostic{line, explain(statement.op)};
  return std::move(*result);
}

}  // namespace sinew::implicit::glsl
