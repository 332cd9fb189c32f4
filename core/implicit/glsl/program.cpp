#include "core/implicit/glsl/program.h"

#include <algorithm>
#include <utility>

#include "core/geometry/errors.h"
#include "core/implicit/glsl/interpreter.h"

namespace sinew::implicit {
namespace {

using glsl::Diagnostic;

// As glslang names functions.
constexpr std::string_view kWholeName = "sdf(vf3;", kPartPrefix = "sdf_", kPartSuffix = "(vf3;";
constexpr std::size_t kIndexBytesPerWord = 24;  // About what Spirv builds around the words.

std::string escaped(const std::string& source) {
  const std::string quoted = fmt::format("{:?}", source);
  return quoted.substr(1, quoted.size() - 2);
}

// Empty if the function is not a part.
std::string part_name(const glsl::Spirv& spirv, const glsl::Function& function) {
  const std::string& name = function.name;
  const glsl::Type& result = spirv.types.at(function.return_type);
  const bool gives_float =
      result.size == 1 && result.depth == 0 && result.scalar == glsl::Scalar::kFloat;
  if (!gives_float || !name.starts_with(kPartPrefix) || !name.ends_with(kPartSuffix)) return {};
  return name.substr(kPartPrefix.size(), name.size() - kPartPrefix.size() - kPartSuffix.size());
}

GlslProgram::Terms lower_all(const glsl::Spirv& spirv, const std::string& source,
                             glsl::Algebra& algebra, const glsl::UniformValues& uniforms) {
  GlslProgram::Terms terms;
  for (const glsl::UniformSlot& slot : spirv.uniforms) {
    const auto first = uniforms.memory.begin() + slot.offset;
    terms.uniforms[slot.name].assign(first, first + spirv.types.at(slot.type).size);
  }
  glsl::Interpreter interpreter(spirv, algebra, uniforms);
  for (const auto& [id, function] : spirv.functions) {
    if (function.name == kWholeName) terms.whole = interpreter.distance(function);
  }
  for (const auto& [id, function] : spirv.functions) {
    const std::string name = part_name(spirv, function);
    if (name.empty()) continue;
    try {
      terms.parts.emplace(name, interpreter.distance(function));
    } catch (const Diagnostic& refusal) {
      terms.warnings.push_back(
          fmt::format("{} The part {} is left out.", refusal.message(source), name));
    }
  }
  for (const auto& [name, warning] : interpreter.warnings()) {
    terms.warnings.push_back(warning.message(source));
  }
  return terms;
}

}  // namespace

struct GlslProgram::Module {
  Module(std::string name, std::vector<glsl::Word> words)
      : source(std::move(name)), spirv(std::move(words)) {}

  std::string source;
  glsl::Spirv spirv;
};

GlslProgram GlslProgram::load(const std::function<std::vector<std::uint32_t>()>& compile,
                              const std::string& source) {
  try {
    GlslProgram program;
    program.module_ = std::make_shared<Module>(escaped(source), compile());
    return program;
  } catch (const Diagnostic& refusal) {
    throw InputError(refusal.message(escaped(source)));
  }
}

GlslProgram::Terms GlslProgram::lower(Graph& graph, const std::vector<Uniform>& uniforms,
                                      double seconds, double frames_per_second,
                                      const std::stop_token& stop) const {
  const auto& [source, spirv] = *module_;
  try {
    glsl::Algebra algebra(graph, stop);
    return lower_all(spirv, source, algebra,
                     glsl::bind_uniforms(spirv, algebra, uniforms, seconds, frames_per_second));
  } catch (const Diagnostic& refusal) {
    throw InputError(refusal.message(source));
  } catch (const glsl::Algebra::Exhausted&) {
    throw InputError(source + ": its uniforms and globals are too large. Use smaller arrays.");
  }
}

std::size_t GlslProgram::byte_size() const {
  return module_ ? module_->spirv.words.size() * (sizeof(glsl::Word) + kIndexBytesPerWord) : 0;
}

}  // namespace sinew::implicit
