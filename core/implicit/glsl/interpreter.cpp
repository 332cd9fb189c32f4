#include "core/implicit/glsl/interpreter.h"

#include <algorithm>
#include <utility>

#include "core/implicit/glsl/diagnostics.h"
#include "core/implicit/glsl/dialect.h"

namespace sinew::implicit::glsl {
namespace {

constexpr int kMaxTurns = 65'536, kMaxOpenTurns = 4096;
constexpr std::size_t kMaxCallDepth = 100;
constexpr int kMaxLiveTerms = 200'000;
constexpr std::size_t kStepsPerBlock = 4;

std::string plain_name(const Function& function) {
  return function.name.substr(0, function.name.find('('));
}

}  // namespace

Interpreter::Interpreter(const Spirv& spirv, Algebra& algebra, const UniformValues& uniforms)
    : spirv_(spirv), algebra_(algebra), evaluator_(spirv, algebra, uniforms), tree_(algebra) {
  evaluator_.allocate(spirv.globals, start_.memory);
  run_from_outside(spirv.functions.at(spirv.entry_point), start_);
}

Id Interpreter::distance(const Function& function) {
  const Graph& graph = algebra_.graph();
  const int size_before = graph.size();
  algebra_.renew_budget();
  Path path = start_;
  evaluator_.pass(function.parameters[0], {Graph::kX, Graph::kY, Graph::kZ}, path.memory);
  const Id result = run_from_outside(function, path)[0];

  if (graph.size() - size_before > kMaxLiveTerms) {
    const auto count = std::ranges::count_if(
        graph.tape({result}).code, [](const Instruction& term) { return operand_count(term.op); });
    if (count > kMaxLiveTerms) {
      throw Diagnostic{
          function.blocks[0].statements[0].line,
          fmt::format("{} is too large: it unrolls to {} operations, and the limit is {}. "
                      "Use fewer turns in its loops, or fewer calls.",
                      plain_name(function), count, kMaxLiveTerms)};
    }
  }
  return result;
}

Value Interpreter::run_from_outside(const Function& function, Path& path) {
  calls_.clear();
  loops_.clear();
  evaluator_.line = function.blocks[0].statements[0].line;
  try {
    algebra_.spend(path.memory.size() / 2);
    return run(function, path);
  } catch (const Algebra::Exhausted&) {
    throw too_long();
  }
}

Diagnostic Interpreter::too_long() const {
  if (loops_.empty()) {
    return {evaluator_.line,
            "the function is too large once its calls and loops are expanded. Use fewer of them."};
  }
  const Loop& loop = *std::ranges::max_element(loops_, {}, &Loop::turns);
  return {loop.head->loop_line,
          fmt::format("an endless loop, or one too large to unroll: it had not ended after {} "
                      "turns. Bound it by a smaller count that does not depend on p, as in `for "
                      "(int i = 0; i < 64; i++)`, and break out of it early.",
                      loop.turns - 1)};
}

Value Interpreter::run(const Function& function, Path& path) {
  calls_.push_back(&function);
  const int guard = path.guard;
  Call call{function, path.memory.size(), loops_.size()};
  evaluator_.allocate(function.locals, path.memory);
  call.waiting[0].push_back(std::move(path));

  // Taking the earliest block first lets every path that can reach a block wait for the others.
  while (!call.waiting.empty()) {
    algebra_.spend(kStepsPerBlock);
    auto next = call.waiting.extract(call.waiting.begin());
    Path joined = tree_.join(std::move(next.mapped()));
    const Block& block = function.blocks[next.key()];
    count_turn(call, next.key(), joined);
    for (const Statement& phi : block.phis) {
      evaluator_.set(phi.result, evaluator_.load(phi.result, joined.memory));
    }
    for (std::size_t i = 0; i + 1 < block.statements.size(); ++i) {
      const Statement& statement = block.statements[i];
      evaluator_.line = statement.line;
      if (statement.op == spv::OpFunctionCall) {
        run_call(statement, joined);
      } else {
        evaluator_.run(statement, joined.memory);
      }
    }
    leave(call, block, std::move(joined));
  }

  if (call.returned.empty()) throw too_long();
  path = tree_.join(std::move(call.returned));
  path.guard = guard;  // Every position has returned, whether or not the join could tell.
  Value result(path.memory.begin() + static_cast<std::ptrdiff_t>(call.frame), path.memory.end());
  path.memory.resize(call.frame);
  loops_.resize(call.first_loop);
  calls_.pop_back();
  return result;
}

void Interpreter::count_turn(const Call& call, int index, const Path& path) {
  while (loops_.size() > call.first_loop && index >= loops_.back().exit) loops_.pop_back();
  const Block& block = call.function.blocks[index];
  if (block.continue_target == 0) return;
  if (loops_.size() == call.first_loop || loops_.back().head != &block) {
    loops_.push_back({&block, call.function.block_indices.at(block.merge), path.guard});
  }
  Loop& loop = loops_.back();
  ++loop.turns;
  if (std::exchange(loop.guard, path.guard) != path.guard) ++loop.open_turns;
  // The test that ends a loop takes one more visit to its head.
  if (loop.turns > kMaxTurns + 1 || loop.open_turns > kMaxOpenTurns) {
    loops_ = {loop};
    throw too_long();
  }
}

void Interpreter::run_call(const Statement& statement, Path& path) {
  const Function& callee = spirv_.functions.at(statement.operands[0]);
  const std::span<const Word> arguments = statement.operands.subspan(1);
  if (callee.name == kSmoothMinFunction) {
    const auto argument = [&](int i) { return evaluator_.load(arguments[i], path.memory)[0]; };
    const Id a = argument(0), b = argument(1), width = argument(2);
    evaluator_.set(statement.result, {algebra_.apply(Op::kSmoothMin, a, b, width)});
    return;
  }
  if (std::ranges::count(calls_, &callee) > 0) {
    throw Diagnostic{statement.line,
                     fmt::format("recursion: {} is called from within itself, which GLSL forbids. "
                                 "Write it as a loop.",
                                 plain_name(callee))};
  }
  if (calls_.size() >= kMaxCallDepth) {
    throw Diagnostic{statement.line,
                     fmt::format("calls are nested more than {} deep. Merge some of the functions.",
                                 kMaxCallDepth)};
  }
  algebra_.spend(arguments.size() + calls_.size() / 8);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    evaluator_.pass(callee.parameters[i].result, arguments[i]);
  }
  evaluator_.set(statement.result, run(callee, path));
}

void Interpreter::leave(Call& call, const Block& block, Path path) {
  const Statement& last = block.statements.back();
  const std::span<const Word> operands = last.operands;
  evaluator_.line = last.line;
  // Sends on the positions for which the condition holds. True if that was all of them.
  const auto jump_if = [&](Id condition, Word label) {
    const std::optional<bool> known = algebra_.decided(condition);
    if (known == false) return false;
    jump(call, block, label, known ? std::move(path) : tree_.split(path, condition));
    return known.has_value();
  };
  switch (last.op) {
    case spv::OpBranch:
      jump(call, block, operands[0], std::move(path));
      break;
    case spv::OpBranchConditional:
      if (!jump_if(evaluator_.value(operands[0])[0], operands[1])) {
        jump(call, block, operands[2], std::move(path));
      }
      break;
    case spv::OpSwitch: {
      const Id selector = evaluator_.value(operands[0])[0];
      for (std::size_t i = 2; i < operands.size(); i += 2) {
        const Id matches = algebra_.apply(Op::kIntEqual, selector, algebra_.integer(operands[i]));
        if (jump_if(matches, operands[i + 1])) return;
      }
      jump(call, block, operands[1], std::move(path));
      break;
    }
    case spv::OpReturn:
    case spv::OpReturnValue:
      path.memory.resize(call.frame);
      if (!operands.empty()) {
        const Value& result = evaluator_.value(operands[0]);
        path.memory.insert(path.memory.end(), result.begin(), result.end());
      }
      call.returned.push_back(std::move(path));
      break;
    case spv::OpUnreachable:
      break;
    default:
      throw Diagnostic{last.line, explain(last.op)};
  }
}

void Interpreter::jump(Call& call, const Block& from, Word label, Path path) {
  const int index = call.function.block_indices.at(label);
  for (const Statement& phi : call.function.blocks[index].phis) {
    for (std::size_t i = 0; i < phi.operands.size(); i += 2) {
      if (phi.operands[i + 1] != from.label) continue;
      evaluator_.store(phi.result, evaluator_.value(phi.operands[i]), path.memory);
    }
  }
  call.waiting[index].push_back(std::move(path));
}

}  // namespace sinew::implicit::glsl
