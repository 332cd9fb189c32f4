#include "core/implicit/glsl/spirv.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "core/implicit/glsl/dialect.h"

namespace sinew::implicit::glsl {
namespace {

constexpr std::size_t kHeaderWords = 5, kIdBoundWord = 3;
constexpr int kMaxTypeDepth = 32;  // Bounds each recursion over a type.

std::string name_in(std::span<const Word> words) {
  const std::string_view padded(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return Dialect::original(std::string(padded.substr(0, padded.find('\0'))));
}

// Ends of constructs come first, so that a depth-first search finishes with them first.
std::vector<Word> successors(const Block& block) {
  std::vector<Word> labels = {block.merge, block.continue_target};
  const Statement& last = block.statements.back();
  if (last.op == spv::OpBranch) labels.push_back(last.operands[0]);
  if (last.op == spv::OpBranchConditional) {
    labels.insert(labels.end(), {last.operands[2], last.operands[1]});
  }
  if (last.op == spv::OpSwitch) {
    for (std::size_t i = 1; i < last.operands.size(); i += 2) labels.push_back(last.operands[i]);
  }
  std::erase(labels, 0);
  std::ranges::reverse(labels);
  return labels;
}

// Reverse postorder. glslang's own order is not enough: a case may fall into an earlier block.
void order_blocks(Function& function) {
  std::unordered_map<Word, Block*> unvisited;
  for (Block& block : function.blocks) unvisited[block.label] = &block;
  std::vector<std::pair<Block*, std::vector<Word>>> trail;
  const auto visit = [&](Word label) {
    if (auto node = unvisited.extract(label)) {
      trail.emplace_back(node.mapped(), successors(*node.mapped()));
    }
  };
  std::vector<Block> ordered;
  for (visit(function.blocks[0].label); !trail.empty();) {
    auto& [block, remaining] = trail.back();
    if (remaining.empty()) {
      ordered.push_back(std::move(*block));
      trail.pop_back();
    } else {
      const Word next = remaining.back();
      remaining.pop_back();
      visit(next);
    }
  }
  std::ranges::reverse(ordered);
  function.blocks = std::move(ordered);
  for (int index = 0; const Block& block : function.blocks) {
    function.block_indices[block.label] = index++;
  }
}

class Reader {
 public:
  explicit Reader(Spirv& spirv) : spirv_(spirv) {}

  void read(Statement statement) {
    const std::span<const Word> operands = statement.operands;
    statement.line = line_;
    if (statement.op == spv::OpLine) {
      line_ = static_cast<int>(operands[1]);
    } else if (statement.op == spv::OpUndef ||
               (statement.op >= spv::OpConstantTrue && statement.op <= spv::OpConstantNull)) {
      spirv_.constants[statement.result] = statement;
    } else if (function_ != nullptr) {
      read_in_function(statement);
    } else if (statement.op == spv::OpFunction) {
      function_ = &spirv_.functions[statement.result];
      function_->name = names_[statement.result];
      function_->return_type = statement.type;
    } else if (statement.op == spv::OpEntryPoint) {
      spirv_.entry_point = operands[1];
    } else if (statement.op == spv::OpExtInstImport) {
      if (name_in(operands) == "GLSL.std.450") spirv_.standard_functions = statement.result;
    } else if (statement.op == spv::OpName) {
      names_[operands[0]] = name_in(operands.subspan(1));
    } else if (statement.op == spv::OpMemberName) {
      member_names_[{operands[0], operands[1]}] = name_in(operands.subspan(2));
    } else if (statement.op == spv::OpDecorate) {
      if (operands[1] == spv::DecorationBufferBlock) buffer_types_.insert(operands[0]);
    } else if (statement.op == spv::OpVariable) {
      read_global(statement);
    } else if (statement.result != 0) {
      spirv_.types[statement.result] = read_type(statement);
    }
  }

 private:
  [[nodiscard]] Type read_type(const Statement& statement) const {
    const std::span<const Word> operands = statement.operands;
    switch (statement.op) {
      case spv::OpTypeVoid:
        return {};
      case spv::OpTypeBool:
        return {.size = 1, .scalar = Scalar::kBool};
      case spv::OpTypeInt:
        if (operands[0] != 32) return {.unsupported = Unsupported::kWidth};
        return {.size = 1, .scalar = operands[1] != 0 ? Scalar::kInt : Scalar::kUint};
      case spv::OpTypeFloat:
        if (operands[0] == 32) return {.size = 1};
        return {.unsupported = operands[0] == 64 ? Unsupported::kDouble : Unsupported::kWidth};
      case spv::OpTypeVector:
      case spv::OpTypeMatrix:
        return repeated(operands[0], operands[1]);
      case spv::OpTypeArray:
        return repeated(operands[0], spirv_.constants.at(operands[1]).operands[0]);
      case spv::OpTypeRuntimeArray:
        return {.element = operands[0], .count = 1, .unsupported = Unsupported::kBuffer};
      case spv::OpTypeStruct:
        return structure(statement);
      case spv::OpTypePointer:
        return {.element = operands[1]};
      case spv::OpTypeImage:
      case spv::OpTypeSampler:
      case spv::OpTypeSampledImage:
        return {.unsupported = Unsupported::kTexture};
      default:
        return {.unsupported = Unsupported::kBuffer};
    }
  }

  static Type sized(Type type, std::int64_t size) {
    if (size > kMaxVariableSize || type.depth > kMaxTypeDepth)
      type.unsupported = Unsupported::kTooLarge;
    type.size = type.unsupported == Unsupported::kTooLarge ? 0 : static_cast<int>(size);
    return type;
  }

  [[nodiscard]] Type repeated(Word element, Word count) const {
    const Type& inner = spirv_.types.at(element);
    return sized({.depth = inner.depth + 1,
                  .element = element,
                  .count = static_cast<int>(count),
                  .unsupported = inner.unsupported},
                 std::int64_t{inner.size} * count);
  }

  [[nodiscard]] Type structure(const Statement& statement) const {
    Type type{.members = {statement.operands.begin(), statement.operands.end()}};
    type.offsets.reserve(type.members.size());
    int size = 0;
    for (const Word member : type.members) {
      const Type& inner = spirv_.types.at(member);
      type.offsets.push_back(size);
      size = std::min(size + inner.size, kMaxVariableSize + 1);
      type.depth = std::max(type.depth, inner.depth + 1);
      type.unsupported = std::max(type.unsupported, inner.unsupported);
    }
    if (buffer_types_.contains(statement.result)) type.unsupported = Unsupported::kBuffer;
    return sized(type, size);
  }

  // Gives the variable the next place in a memory of `used` scalars, if it fits.
  Variable& chain(const Statement& statement, Storage storage, int& used) {
    const bool is_phi = statement.op == spv::OpPhi;
    Variable& variable = spirv_.variables[statement.result];
    variable = {
        .name = names_[statement.result],
        .type = is_phi ? statement.type : spirv_.types.at(statement.type).element,
        .storage = storage,
        .offset = used,
        .initializer = !is_phi && statement.operands.size() > 1 ? statement.operands[1] : 0};
    const Type& type = spirv_.types.at(variable.type);
    if (type.unsupported == Unsupported::kTooLarge || used + type.size > kMaxMemorySize) {
      variable.unsupported = Unsupported::kTooLarge;
    } else if (type.unsupported == Unsupported::kBuffer) {
      variable.unsupported = Unsupported::kBuffer;
    } else {
      used += type.size;
    }
    return variable;
  }

  void read_global(const Statement& statement) {
    const Word storage = statement.operands[0];
    const std::string& name = names_[statement.result];
    const bool is_block = storage == spv::StorageClassUniform;
    if (storage == spv::StorageClassInput || name.starts_with("gl_")) {
      spirv_.variables[statement.result] = {.name = name, .unsupported = Unsupported::kInput};
    } else if (storage == spv::StorageClassPrivate || storage == spv::StorageClassOutput) {
      if (chain(statement, Storage::kGlobal, global_size_).unsupported == Unsupported::kNone) {
        spirv_.globals.push_back(statement.result);
      }
    } else if (is_block || storage == spv::StorageClassUniformConstant) {
      const Variable& variable = chain(statement, Storage::kUniform, uniform_size_);
      if (variable.unsupported == Unsupported::kNone) add_slots(variable, is_block);
    } else {
      spirv_.variables[statement.result] = {.name = name, .unsupported = Unsupported::kBuffer};
    }
  }

  void add_slots(const Variable& variable, bool is_block) {
    const Type& type = spirv_.types.at(variable.type);
    const auto add = [&](const UniformSlot& slot) {
      if (spirv_.types.at(slot.type).size > 0) spirv_.uniforms.push_back(slot);
    };
    if (!is_block || type.members.empty()) {
      add({variable.name, variable.type, variable.offset, variable.initializer});
      return;
    }
    const std::string prefix = variable.name.empty() ? "" : variable.name + ".";
    for (Word i = 0; i < type.members.size(); ++i) {
      add({prefix + member_names_[{variable.type, i}], type.members[i],
           variable.offset + type.offsets[i]});
    }
  }

  void read_in_function(const Statement& statement) {
    Function& function = *function_;
    switch (statement.op) {
      case spv::OpFunctionParameter:
        function.parameters.push_back(statement);
        break;
      case spv::OpLabel:
        function.blocks.push_back({.label = statement.result});
        break;
      case spv::OpPhi:
        function.blocks.back().phis.push_back(statement);
        [[fallthrough]];
      case spv::OpVariable:
        if (chain(statement, Storage::kLocal, function.frame_size).unsupported ==
            Unsupported::kNone) {
          function.locals.push_back(statement.result);
        }
        break;
      case spv::OpLoopMerge:
        function.blocks.back().continue_target = statement.operands[1];
        function.blocks.back().loop_line = statement.line;
        [[fallthrough]];
      case spv::OpSelectionMerge:
        function.blocks.back().merge = statement.operands[0];
        break;
      case spv::OpFunctionEnd:
        order_blocks(function);
        function_ = nullptr;
        break;
      case spv::OpNoLine:
        break;
      default:
        function.blocks.back().statements.push_back(statement);
    }
  }

  Spirv& spirv_;
  std::unordered_map<Word, std::string> names_;
  std::map<std::pair<Word, Word>, std::string> member_names_;
  std::unordered_set<Word> buffer_types_;
  Function* function_ = nullptr;
  int line_ = 0;
  int global_size_ = 0;
  int uniform_size_ = 0;
};

}  // namespace

Spirv::Spirv(std::vector<Word> binary) : words(std::move(binary)), type_of(words.at(kIdBoundWord)) {
  Reader reader(*this);
  for (std::size_t at = kHeaderWords; at < words.size();) {
    const std::size_t end = at + (words[at] >> spv::WordCountShift);
    Statement statement{.op = static_cast<spv::Op>(words[at++] & spv::OpCodeMask)};
    bool has_result = false, has_type = false;
    spv::HasResultAndType(statement.op, &has_result, &has_type);
    if (has_type) statement.type = words[at++];
    if (has_result) statement.result = words[at++];
    statement.operands = std::span(words).subspan(at, end - at);
    type_of.at(statement.result) = statement.type;
    reader.read(statement);
    at = end;
  }
}

void Spirv::list_scalars(Word type, std::vector<Scalar>& scalars) const {
  const Type& whole = types.at(type);
  if (whole.size == 0) return;
  if (whole.depth == 0) scalars.push_back(whole.scalar);
  for (int i = 0; i < whole.count; ++i) list_scalars(whole.element, scalars);
  for (const Word member : whole.members) list_scalars(member, scalars);
}

}  // namespace sinew::implicit::glsl
