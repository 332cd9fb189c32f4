#include "server/glsl/helper/compiler.h"

#include <glslang/Include/InfoSink.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <string>

#include "core/implicit/glsl/dialect.h"
#include "core/implicit/glsl/refusal.h"
#include "server/glsl/helper/dead_code.h"

namespace sinew::implicit::glsl {
namespace {

constexpr std::size_t kMaxSpirvWords = std::size_t{2} << 20;
constexpr std::size_t kMaxQuotedBytes = 300;

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text.substr(0, kMaxQuotedBytes)) {
    if (c == ' ' && (result.empty() || result.back() == ' ')) continue;
    result += c >= ' ' && c <= '~' ? c : '?';
  }
  return result.substr(0, result.find_last_not_of(" .") + 1);
}

// Later errors mostly follow from the first. glslang writes "ERROR: 0:12: 'token' : cause".
Diagnostic first_error(const std::string& log) {
  const std::size_t begin = log.starts_with("ERROR: ") ? 0 : log.find("\nERROR: ") + 1;
  const std::string entry = log.substr(begin, log.find('\n', begin) - begin);
  std::istringstream fields(entry);
  for (int i = 0; i < 2; ++i) fields.ignore(std::ssize(entry), ':');
  int line = 0;
  std::string cause;
  if (fields >> line && std::getline(fields.ignore(), cause)) return {line, printable(cause)};
  return {0, printable(entry)};
}

Diagnostic with_remedy(Diagnostic error) {
  if (error.reason.starts_with("'#include'")) {
    return {error.line, "#include is not supported. Paste the other file's text in its place."};
  }
  if (error.reason.starts_with("'' : ")) error.reason.erase(0, std::strlen("'' : "));
  error.reason += ". Correct the GLSL at or just before this line.";
  return error;
}

std::vector<std::uint32_t> generate(glslang::TIntermediate& unit) {
  // This sizes arrays that were declared without a size. Its complaints, of a missing main or of
  // recursion, are about the whole shader, and so do not count.
  TInfoSink complaints;
  unit.finalCheck(complaints, /*keepUncalled=*/true);
  remove_dead_code(unit);

  std::vector<std::uint32_t> words;
  spv::SpvBuildLogger logger;
  glslang::SpvOptions options{.generateDebugInfo = true};
  glslang::GlslangToSpv(unit, words, &logger, &options);
  if (const std::string log = logger.getAllMessages();
      log.find("Missing functionality") != std::string::npos) {
    throw Diagnostic{0, fmt::format("glslang cannot translate it ({}). Keep to standard GLSL.",
                                    printable(log.substr(0, log.find('\n'))))};
  }
  if (words.size() > kMaxSpirvWords) {
    throw Diagnostic{0, "it is too large once its macros are expanded. Use functions or loops."};
  }
  return words;
}

}  // namespace

std::vector<std::uint32_t> compile_to_spirv(std::string_view text) {
  glslang::InitializeProcess();
  for (Dialect dialect(text);;) {
    const std::string whole = dialect.text();
    const char* start = whole.c_str();
    // No target is set, since SPIR-V's rules would reject gl_FragColor, varying and texture2D.
    glslang::TShader shader(EShLangFragment);
    shader.setStrings(&start, 1);
    shader.setEntryPoint("sinew_start");  // The user's main becomes a function like any other.
    if (shader.parse(GetDefaultResources(), 450, false, EShMsgSuppressWarnings)) {
      return generate(*shader.getIntermediate());
    }
    const Diagnostic error = first_error(shader.getInfoLog());
    if (!dialect.recover_from(error.reason)) throw with_remedy(error);
  }
}

}  // namespace sinew::implicit::glsl
