#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "core/implicit/glsl/algebra.h"
#include "core/implicit/glsl/spirv.h"

namespace sinew::implicit::glsl {

/// The arguments of an operator or a built-in function, and the size of its result.
struct Arguments {
  std::span<const Value* const> values;
  std::size_t result_size = 0;

  const Value& operator[](std::size_t i) const { return *values[i]; }

  /// Builds the result from `rule(a, b, c, d)` on each component. A scalar goes with them all, and
  /// the last argument stands in for those that are missing. Nothing if the rule gives nothing.
  template <class Rule>
  [[nodiscard]] std::optional<Value> each(const Rule& rule) const {
    Value result(result_size);
    for (std::size_t i = 0; i < result_size; ++i) {
      const auto component = [&](std::size_t argument) {
        const Value& value = *values[std::min(argument, values.size() - 1)];
        return value[std::min(i, value.size() - 1)];
      };
      const std::optional<Id> id = rule(component(0), component(1), component(2), component(3));
      if (!id) return std::nullopt;
      result[i] = *id;
    }
    return result;
  }
};

/// The SPIR-V instructions that only compute a value from values. Nothing for any other.
std::optional<Value> apply_operator(Algebra& algebra, spv::Op op, const Arguments& arguments);

Id dot(Algebra& algebra, const Value& a, const Value& b);

}  // namespace sinew::implicit::glsl
