#include "core/implicit/tape.h"

#include <algorithm>

namespace sinew::implicit {

Tape needed_code(const std::vector<Instruction>& code, const std::vector<std::int32_t>& outputs) {
  constexpr int kUnused = -1;
  std::vector<std::int32_t> place(code.size(), kUnused);
  for (const int output : outputs) place[output] = 0;
  int count = 0;
  for (int index = static_cast<int>(code.size()) - 1; index >= 0; --index) {
    if (place[index] == kUnused) continue;
    ++count;
    if (operand_count(code[index].op) == 0) continue;
    for (const int operand : code[index].operands) place[operand] = 0;
  }
  Tape tape{{}, outputs};
  tape.code.reserve(count);
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (place[index] == kUnused) continue;
    place[index] = static_cast<std::int32_t>(tape.code.size());
    Instruction& kept = tape.code.emplace_back(code[index]);
    if (operand_count(kept.op) == 0) continue;
    for (std::int32_t& operand : kept.operands) operand = place[operand];
  }
  for (std::int32_t& output : tape.outputs) output = place[output];
  return tape;
}

}  // namespace sinew::implicit
