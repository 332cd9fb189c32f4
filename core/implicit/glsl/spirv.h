#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <glslang/SPIRV/spirv.hpp>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace sinew::implicit::glsl {

/// A word of SPIR-V: an id or a literal.
using Word = std::uint32_t;

/// The most numbers in one variable, and in all the variables that are alive at once.
constexpr int kMaxVariableSize = 1 << 16, kMaxMemorySize = 1 << 18;

enum class Scalar : std::uint8_t { kFloat, kInt, kUint, kBool };

/// Why a type or a variable cannot be used. It is a fault only if sdf does use it.
enum class Unsupported : std::uint8_t {
  kNone,
  kTexture,
  kDouble,
  kWidth,
  kBuffer,
  kInput,
  kTooLarge
};

/// Every value is a flat list of scalars.
struct Type {
  int size = 0;
  int depth = 0;
  Scalar scalar = Scalar::kFloat;
  Word element = 0;  ///< Of a vector, matrix, array or pointer.
  int count = 0;     ///< Of those elements.
  std::vector<Word> members;
  std::vector<int> offsets;  ///< Of those members.
  Unsupported unsupported = Unsupported::kNone;
};

struct Statement {
  spv::Op op = spv::OpNop;
  Word type = 0;
  Word result = 0;
  int line = 0;
  std::span<const Word> operands;
};

enum class Storage : std::uint8_t { kLocal, kGlobal, kUniform };

struct Variable {
  std::string name;
  Word type = 0;
  Storage storage = Storage::kLocal;
  int offset = 0;  ///< In its function's frame, among the globals, or among the uniforms.
  Word initializer = 0;
  Unsupported unsupported = Unsupported::kNone;
};

/// What a caller can set: a loose uniform, or a member of a block.
struct UniformSlot {
  std::string name;
  Word type = 0;
  int offset = 0;
  Word initializer = 0;
};

struct Block {
  Word label = 0;
  std::vector<Statement> statements;  ///< The last one leaves the block.
  std::vector<Statement> phis;
  Word merge = 0;            ///< Where the branch or loop that starts here ends.
  Word continue_target = 0;  ///< Set only for the head of a loop.
  int loop_line = 0;
};

struct Function {
  std::string name;  ///< With its parameters' types, as in "sdf(vf3;".
  Word return_type = 0;
  std::vector<Statement> parameters;
  std::vector<Word> locals;  ///< Its variables and its phis, in the order of their offsets.
  int frame_size = 0;
  /// All edges run forwards but for each loop's last, and a loop's blocks precede its exit.
  std::vector<Block> blocks;
  std::unordered_map<Word, int> block_indices;
};

/// glslang's output, indexed for running. Statements point into `words`, so it is not copied.
struct Spirv {
  explicit Spirv(std::vector<Word> binary);
  Spirv(const Spirv&) = delete;
  Spirv& operator=(const Spirv&) = delete;

  /// Appends the kind of each scalar of a type.
  void list_scalars(Word type, std::vector<Scalar>& scalars) const;

  std::vector<Word> words;
  std::vector<Word> type_of;  ///< By id.
  std::unordered_map<Word, Type> types;
  std::unordered_map<Word, Statement> constants;
  std::unordered_map<Word, Variable> variables;
  std::vector<Word> globals;  ///< In the order of their offsets, as are the uniforms.
  std::vector<UniformSlot> uniforms;
  std::map<Word, Function> functions;
  Word entry_point = 0;
  Word standard_functions = 0;  ///< The import of GLSL.std.450.
};

}  // namespace sinew::implicit::glsl
