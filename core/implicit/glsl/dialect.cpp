#include "core/implicit/glsl/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "core/implicit/glsl/refusal.h"

namespace sinew::implicit::glsl {
namespace {

constexpr auto kNowhere = std::string::npos;
constexpr std::string_view kRenamedSuffix = "_SinewWord";

constexpr std::pair<std::string_view, std::string_view> kHostUniforms[] = {
    {"time", "float"},
    {"iTime", "float"},
    {"iGlobalTime", "float"},
    {"iTimeDelta", "float"},
    {"iFrame", "int"},
    {"iFrameRate", "float"},
    {"iSampleRate", "float"},
    {"iResolution", "vec3"},
    {"iMouse", "vec4"},
    {"iDate", "vec4"},
    {"iChannelTime", "float[4]"},
    {"iChannelResolution", "vec3[4]"},
    {"iChannel0", "sampler2D"},
    {"iChannel1", "sampler2D"},
    {"iChannel2", "sampler2D"},
    {"iChannel3", "sampler2D"}};

// Free in older versions or in WebGL.
constexpr std::string_view kLaterKeywords[] = {
    "active", "buffer",  "centroid", "coherent", "common", "filter", "flat",   "partition",
    "patch",  "precise", "resource", "restrict", "sample", "shared", "smooth", "subroutine"};

// Built in only by obsolete versions or by extensions, and popular names for one's own functions.
constexpr std::string_view kRareBuiltIns[] = {"noise1", "noise2", "noise3", "noise4",
                                              "min3",   "max3",   "mid3"};

bool is_word_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

std::size_t find_word(std::string_view text, std::string_view word, std::size_t from = 0) {
  for (auto at = text.find(word, from); at != kNowhere; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word_character(text[at - 1])) &&
        (end == text.size() || !is_word_character(text[end]))) {
      return at;
    }
  }
  return kNowhere;
}

bool replace_word(std::string& text, std::string_view word, std::string_view replacement) {
  std::string result;
  std::size_t done = 0;
  for (auto at = find_word(text, word); at != kNowhere; at = find_word(text, word, done)) {
    result.append(text, done, at - done).append(replacement);
    done = at + word.size();
  }
  text = result.append(text, done);
  return done > 0;
}

void blank(std::string& text, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < std::min(end, text.size()); ++i) {
    if (text[i] != '\n') text[i] = ' ';
  }
}

std::string without_comments(std::string text) {
  for (auto at = text.find('/'); at != kNowhere; at = text.find('/', at + 1)) {
    if (text.compare(at, 2, "//") == 0) blank(text, at, text.find('\n', at));
    if (text.compare(at, 2, "/*") == 0) {
      blank(text, at, std::min(text.find("*/", at + 2), text.size()) + 2);
    }
  }
  return text;
}

std::string with_plain_spacing(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Diagnostic{1, "the text is UTF-16. Save it as UTF-8."};
  }
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    if (rest.starts_with("\xEF\xBB\xBF")) {  // Joined files have byte-order marks in the middle.
      i += 2;
    } else if (rest.starts_with("\xC2\xA0")) {  // Web pages indent with no-break spaces.
      result += ' ';
      ++i;
    } else if (rest[0] == '\0' || rest[0] == '\f' || rest[0] == '\v') {
      result += ' ';
    } else if (!rest.starts_with("\r\n")) {
      result += rest[0] == '\r' ? '\n' : rest[0];
    }
  }
  return result.ends_with('\n') ? result : result + "\n";
}

}  // namespace

Dialect::Dialect(std::string_view text) : body_(with_plain_spacing(text)) {
  adopt_version();
  drop_vulkan_layouts();
  for (const std::string_view word : kRareBuiltIns) rename(word);
}

std::string Dialect::text() const {
  return fmt::format("#version 450 compatibility\n{}#line 1\n{}", preamble_, body_);
}

// Removes the #version line, but lets the text's own #if lines see the version that it names.
void Dialect::adopt_version() {
  const std::string code = without_comments(body_);
  int version = 0;
  std::string profile;
  for (auto at = find_word(code, "version"); at != kNowhere;
       at = find_word(code, "version", at + 1)) {
    const std::size_t hash = at == 0 ? kNowhere : code.find_last_not_of(" \t", at - 1);
    if (hash == kNowhere || code[hash] != '#') continue;
    const std::size_t end = std::min(code.find('\n', at), code.size());
    std::string directive;
    std::istringstream(code.substr(at, end - at)) >> directive >> version >> profile;
    for (std::size_t i = hash; i < end; ++i) {
      if (code[i] != ' ') body_[i] = ' ';
    }
  }
  if (version == 0) return;
  replace_word(body_, "__VERSION__", std::to_string(version));
  if (version == 100 || profile == "es") {
    replace_word(body_, "GL_ES", "SINEW_GL_ES");
    declare("#define SINEW_GL_ES 1");
  }
}

// These say only how values reach the shader, and OpenGL's dialect rejects them.
void Dialect::drop_vulkan_layouts() {
  const std::string code = without_comments(body_);
  for (auto at = find_word(code, "layout"); at != kNowhere;) {
    const std::size_t end = code.find_first_of(");", at);
    if (end == kNowhere) return;
    const std::string_view layout = std::string_view(code).substr(at, end - at);
    for (const std::string_view word : {"set", "push_constant", "constant_id"}) {
      if (code[end] == ')' && find_word(layout, word) != kNowhere) blank(body_, at, end + 1);
    }
    at = find_word(code, "layout", end);
  }
}

bool Dialect::recover_from(std::string_view error) {
  for (const auto& [name, type] : kHostUniforms) {
    if (contains(error, fmt::format("'{}' : undeclared identifier", name))) {
      return declare(fmt::format("uniform {} {};", type, name));
    }
  }
  if (contains(error, "'sinew_smin' : no matching overloaded function")) {
    return declare(
        "float sinew_cubic_blend(float a, float b, float k) { return 0.; }\n"
        "float sinew_smin(float a, float b, float k) { return sinew_cubic_blend(a, b, k); }");
  }
  for (const std::string_view word : kLaterKeywords) {
    std::string token(word);
    for (char& letter : token) letter = static_cast<char>(letter - 'a' + 'A');
    if (find_word(error, "unexpected " + token) != kNowhere ||
        contains(error, fmt::format("'{}' : Reserved word", word))) {
      return rename(word);
    }
  }
  return false;
}

bool Dialect::declare(std::string_view declaration) {
  if (contains(preamble_, declaration)) return false;
  preamble_.append(declaration).append("\n");
  return true;
}

bool Dialect::rename(std::string_view word) {
  return replace_word(body_, word, fmt::format("{}{}", word, kRenamedSuffix));
}

std::string Dialect::original(std::string text) {
  for (auto at = text.find(kRenamedSuffix); at != kNowhere; at = text.find(kRenamedSuffix, at)) {
    text.erase(at, kRenamedSuffix.size());
  }
  return text;
}

}  // namespace sinew::implicit::glsl
