#include "core/geometry/parameter.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"

namespace sinew {
namespace {

std::string range_in_words(const Parameter& parameter) {
  const auto [name, min, max, excludes_min] = parameter;
  if (min == -kUnbounded) return max == kUnbounded ? "a number" : fmt::format("at most {}", max);
  if (max == kUnbounded) return fmt::format("{} {}", excludes_min ? "above" : "at least", min);
  return excludes_min ? fmt::format("above {} and at most {}", min, max)
                      : fmt::format("from {} to {}", min, max);
}

}  // namespace

void require_in_range(const Parameter& parameter, double value, std::string_view subject) {
  if (parameter.allows(value)) return;
  throw InputError(fmt::format("{} must be {}, not {}.", subject.empty() ? parameter.name : subject,
                               range_in_words(parameter), value));
}

}  // namespace sinew
