#include "core/implicit/glsl/uniforms.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <string_view>

#include "core/implicit/glsl/refusal.h"

namespace sinew::implicit::glsl {
namespace {

constexpr std::string_view kClockNames[] = {"time", "iTime", "uTime", "u_time", "iGlobalTime"};
constexpr std::size_t kMaxListedNames = 20, kMaxQuotedBytes = 100;

// Nothing for a uniform that does not tell the time.
std::optional<Id> clock_value(const Spirv& spirv, Algebra& algebra, const UniformSlot& slot,
                              double seconds, double frames_per_second) {
  const Type& type = spirv.types.at(slot.type);
  const std::string member = slot.name.substr(slot.name.find('.') + 1);
  if (type.depth != 0) return std::nullopt;
  if (type.scalar == Scalar::kInt && member == "iFrame") {
    // Rounding must not put a whole frame into the one before.
    const double frame = std::floor(seconds * frames_per_second + 1e-6);
    return algebra.integer(static_cast<std::uint32_t>(std::llround(frame)));
  }
  if (type.scalar != Scalar::kFloat) return std::nullopt;
  if (std::ranges::count(kClockNames, member) > 0) return algebra.number(seconds, 1);
  if (member == "iFrameRate") return algebra.number(frames_per_second);
  if (member == "iTimeDelta") return algebra.number(1 / frames_per_second);
  return std::nullopt;
}

Diagnostic unknown_uniform(const Spirv& spirv, const std::string& name) {
  std::string names;
  for (std::size_t i = 0; i < std::min(spirv.uniforms.size(), kMaxListedNames); ++i) {
    names += (i == 0 ? "" : ", ") + spirv.uniforms[i].name;
  }
  if (spirv.uniforms.size() > kMaxListedNames) names += " and more";
  return {0, fmt::format("there is no uniform {:?}; it has {}. Declare it, or correct the name.",
                         name.substr(0, kMaxQuotedBytes), names.empty() ? "none" : names)};
}

bool fits(Scalar scalar, double value) {
  if (scalar == Scalar::kInt) return std::round(value) >= -0x1p31 && std::round(value) < 0x1p31;
  if (scalar == Scalar::kUint) return std::round(value) >= 0 && std::round(value) < 0x1p32;
  return std::abs(value) <= std::numeric_limits<float>::max();
}

Value given_value(const Spirv& spirv, Algebra& algebra, Word type, const Uniform& given) {
  std::vector<Scalar> scalars;
  spirv.list_scalars(type, scalars);
  const auto require_size = [&](const std::vector<double>& list, std::string_view noun) {
    if (list.size() == scalars.size()) return;
    throw Diagnostic{0,
                     fmt::format("the uniform {} was given {} {}, but holds {}. Give one for each "
                                 "component.",
                                 given.name, list.size(), noun, scalars.size())};
  };
  require_size(given.values, "numbers");
  if (!given.rates.empty()) require_size(given.rates, "rates");

  Value result(scalars.size());
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const double value = given.values[i], rate = given.rates.empty() ? 0 : given.rates[i];
    if (!fits(scalars[i], value) || !fits(Scalar::kFloat, rate)) {
      throw Diagnostic{0,
                       fmt::format("the uniform {} cannot hold {}, changing by {} a second. Give "
                                   "finite numbers in its type's range.",
                                   given.name, value, rate)};
    }
    if (scalars[i] == Scalar::kFloat) {
      result[i] = algebra.number(value, rate);
    } else if (scalars[i] == Scalar::kBool) {
      result[i] = algebra.truth(value != 0);
    } else {
      result[i] = algebra.integer(static_cast<std::uint32_t>(std::llround(value)));
    }
  }
  return result;
}

}  // namespace

Value zero_value(const Spirv& spirv, Algebra& algebra, Word type) {
  std::vector<Scalar> scalars;
  spirv.list_scalars(type, scalars);
  algebra.spend(scalars.size());
  const Id whole_zero = algebra.integer(0);
  Value result(scalars.size(), algebra.number(0));
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    if (scalars[i] == Scalar::kInt || scalars[i] == Scalar::kUint) result[i] = whole_zero;
  }
  return result;
}

Value constant_value(const Spirv& spirv, Algebra& algebra, Word id) {
  const Statement& constant = spirv.constants.at(id);
  algebra.spend(1);
  if (constant.op == spv::OpConstantTrue) return {algebra.truth(true)};
  if (constant.op == spv::OpConstant) {
    const Word bits = constant.operands[0];
    const bool is_float = spirv.types.at(constant.type).scalar == Scalar::kFloat;
    return {is_float ? algebra.number(std::bit_cast<float>(bits)) : algebra.integer(bits)};
  }
  if (constant.op != spv::OpConstantComposite) return zero_value(spirv, algebra, constant.type);
  Value whole;
  for (const Word member : constant.operands) {
    const Value part = constant_value(spirv, algebra, member);
    whole.insert(whole.end(), part.begin(), part.end());
  }
  return whole;
}

UniformValues bind_uniforms(const Spirv& spirv, Algebra& algebra, const std::vector<Uniform>& given,
                            double seconds, double frames_per_second) {
  std::map<std::string_view, const Uniform*> by_name;
  for (const UniformSlot& slot : spirv.uniforms) by_name[slot.name] = nullptr;
  for (const Uniform& uniform : given) {
    const auto found = by_name.find(uniform.name);
    if (found == by_name.end()) throw unknown_uniform(spirv, uniform.name);
    if (found->second != nullptr) {
      throw Diagnostic{0,
                       fmt::format("the uniform {} was given twice. Give it once.", uniform.name)};
    }
    found->second = &uniform;
  }

  UniformValues result{.is_unset = std::vector<bool>(spirv.uniforms.size())};
  for (std::size_t i = 0; i < spirv.uniforms.size(); ++i) {
    const UniformSlot& slot = spirv.uniforms[i];
    Value value;
    if (const Uniform* uniform = by_name[slot.name]) {
      value = given_value(spirv, algebra, slot.type, *uniform);
    } else if (const auto clock = clock_value(spirv, algebra, slot, seconds, frames_per_second)) {
      value = {*clock};
    } else if (slot.initializer != 0 &&
               spirv.types.at(slot.type).unsupported == Unsupported::kNone) {
      value = constant_value(spirv, algebra, slot.initializer);
    } else {
      value = zero_value(spirv, algebra, slot.type);
      result.is_unset[i] = true;
    }
    result.memory.insert(result.memory.end(), value.begin(), value.end());
  }
  return result;
}

}  // namespace sinew::implicit::glsl
