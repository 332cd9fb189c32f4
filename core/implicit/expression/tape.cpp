#include "core/implicit/expression/tape.h"

#include <algorithm>

namespace sinew::implicit {

Tape needed_code(const std::vector<Instruction>& code, const std::vector<std::int32_t>& outputs) {
  constexpr int kNotNeeded = -1;
  constexpr int kWanted = -2;
  std::vector<std::int32_t> place(code.size(), kNotNeeded);
  for (const int output : outputs) place[output] = kWanted;
  int count = 0;
  for (int index = static_cast<int>(code.size()) - 1; index >= 0; --index) {
    if (place[index] == kNotNeeded) continue;
    ++count;
    if (operand_count(code[index].op) == 0) continue;
    for (const int operand : code[index].operands) place[operand] = kWanted;
  }
  Tape tape{{}, outputs};
  tape.code.reserve(count);
  // A step of no operand waits for its first use, so that few registers are alive at once.
  const auto place_of = [&](int index) {
    if (place[index] == kWanted) {
      place[index] = static_cast<std::int32_t>(tape.code.size());
      tape.code.push_back(code[index]);
    }
    return place[index];
  };
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (place[index] == kNotNeeded || operand_count(code[index].op) == 0) continue;
    Instruction kept = code[index];
    for (std::int32_t& operand : kept.operands) operand = place_of(operand);
    place[index] = static_cast<std::int32_t>(tape.code.size());
    tape.code.push_back(kept);
  }
  for (std::int32_t& output : tape.outputs) output = place_of(output);
  return tape;
}

}  // namespace sinew::implicit
