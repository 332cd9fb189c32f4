#pragma once

#include <map>
#include <vector>

#include "core/implicit/glsl/evaluator.h"
#include "core/implicit/glsl/paths.h"

namespace sinew::implicit::glsl {

/// Runs functions for all positions at once: it follows both sides of any branch that depends on
/// the position, unrolls loops and inlines calls. It throws Diagnostic, and is usable afterwards.
class Interpreter {
 public:
  /// Initialises the globals.
  Interpreter(const Spirv& spirv, Algebra& algebra, const UniformValues& uniforms);

  /// Of a function from the position to a float. Each starts from freshly initialised globals.
  Id distance(const Function& function);

  [[nodiscard]] const std::map<std::string, Diagnostic>& warnings() const {
    return evaluator_.warnings();
  }

 private:
  struct Loop {
    const Block* head = nullptr;
    int exit = 0;  ///< The index of the block after it.
    int guard = 0;
    int turns = 0;
    int open_turns = 0;  ///< Those that some positions had left before.
  };

  struct Call {
    const Function& function;
    std::size_t frame = 0;                     ///< Where its variables start in memory.
    std::size_t first_loop = 0;                ///< In `loops_`.
    std::map<int, std::vector<Path>> waiting;  ///< By the index of the block that they run next.
    std::vector<Path> returned;                ///< Their memory ends with the result.
  };

  Value run_from_outside(const Function& function, Path& path);
  Value run(const Function& function, Path& path);
  void count_turn(const Call& call, int index, const Path& path);
  void run_call(const Statement& statement, Path& path);
  void leave(Call& call, const Block& block, Path path);
  void jump(Call& call, const Block& from, Word label, Path path);
  [[nodiscard]] Diagnostic too_long() const;

  const Spirv& spirv_;
  Algebra& algebra_;
  Evaluator evaluator_;
  PathTree tree_;
  Path start_;
  std::vector<const Function*> calls_;
  std::vector<Loop> loops_;
};

}  // namespace sinew::implicit::glsl
