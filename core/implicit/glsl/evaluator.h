#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/implicit/glsl/access_chain.h"
#include "core/implicit/glsl/operators.h"
#include "core/implicit/glsl/refusal.h"
#include "core/implicit/glsl/uniforms.h"

namespace sinew::implicit::glsl {

/// Runs the statements that neither branch nor call, on one path's memory.
///
/// Results are kept by id for all paths together. That is enough, since no function is entered
/// twice at once, and glslang passes whatever outlives a turn of a loop through variables.
class Evaluator {
 public:
  Evaluator(const Spirv& spirv, Algebra& algebra, const UniformValues& uniforms);

  /// Appends fresh variables to the memory.
  void allocate(const std::vector<Word>& variables, Value& memory);
  /// Gives a parameter an argument of the caller's.
  void pass(Word parameter, Word argument);
  /// Gives a parameter a value from outside the program.
  void pass(const Statement& parameter, const Value& argument, Value& memory);

  void run(const Statement& statement, Value& memory);
  const Value& value(Word id);
  void set(Word id, Value value) { values_[id] = std::move(value); }
  Value load(Word id, const Value& memory);
  void store(Word id, const Value& value, Value& memory);

  /// Of the statement last begun.
  int line = 0;

  /// Of reads of what has no value, by name.
  [[nodiscard]] const std::map<std::string, Diagnostic>& warnings() const { return warnings_; }

 private:
  struct Pointer {
    const Variable* variable = nullptr;
    AccessChain chain;
  };

  const Pointer& pointer(Word id);
  const Type& usable_type(Word type) const;
  void warn_if_unset(const Pointer& source);
  AccessChain chain_in(Word composite, std::span<const Word> literals);
  Arguments arguments(const Statement& statement, std::span<const Word> ids);
  Value compute(const Statement& statement, Value& memory);
  Value bit_cast(const Statement& statement);
  Value built_in(const Statement& statement, Value& memory);

  const Spirv& spirv_;
  Algebra& algebra_;
  const UniformValues& uniforms_;
  std::vector<Value> values_;
  std::unordered_map<Word, Pointer> pointers_;
  std::vector<const Value*> argument_values_;
  std::unordered_map<Word, Value> zeros_;  // By type.
  std::unordered_set<const Variable*> written_globals_;
  std::map<std::string, Diagnostic> warnings_;
};

}  // namespace sinew::implicit::glsl
