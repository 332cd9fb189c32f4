#include <fmt/format.h>

#include "core/implicit/glsl/program.h"
#include "tests/core/implicit/glsl/lowered.h"
#include "tests/support/checks.h"

namespace sinew::implicit::glsl_tests {
namespace {

using test::is_refused;
using testing::ElementsAre;
using testing::HasSubstr;

auto lowering(const std::string& text) {
  return [=] { const Lowered lowered(text); };
}

auto lowering(const GlslProgram& program, const std::vector<Uniform>& uniforms) {
  return [=] {
    Graph graph;
    (void)program.lower(graph, uniforms, 0);
  };
}

TEST(GlslDiagnostics, RefusesAGlobalThatOnlyMainSets) {
  for (const std::string setting :
       {"void main() { t.x = time; }", "void mainImage(out vec4 c, in vec2 at) { t.x++; }",
        "void set(out vec2 v) { v = vec2(time); } void up() { set(t); } void main() { up(); }"}) {
    EXPECT_THAT(lowering("vec2 t = vec2(0);\nfloat sdf(vec3 p) { return t.x; }\n" + setting),
                test::is_refused("blob.glsl:3: the global t", "start of sdf"));
  }
  const Lowered lowered(
      "float t, glow;\nfloat sdf(vec3 p) { t = 2.; return t * p.x; }\nvoid main() { t = glow = 1.; "
      "}");
  lowered.expect(OF_XYZ(2 * x));
}

TEST(GlslDiagnostics, WarnsOfAGlobalThatNothingSets) {
  const Lowered lowered("float t;\nfloat sdf(vec3 p) { return t; }");
  EXPECT_THAT(lowered.terms.warnings, ElementsAre(HasSubstr("blob.glsl:2: the global t")));
}

TEST(GlslDiagnostics, GivesTheLineOfWhatDoesNotCompile) {
  const std::pair<std::string, std::string> cases[] = {
      {"d = radius;", "'radius' : undeclared"},
      {"d = \xFF\x01;", "Correct the GLSL"},
      {"#include \"noise.glsl\"", "#include"},
      {"d = later(d);", "later is declared, but has no body"},
  };
  for (const auto& [statement, words] : cases) {
    EXPECT_THAT(
        lowering("#version 330\r\nfloat later(float x);\rfloat sdf(vec3 p) { float d = time;\n" +
                 statement + "\nreturn d; }"),
        is_refused("blob.glsl:4: ", words));
  }
  EXPECT_THAT(lowering(""), is_refused("blob.glsl: ", "float sdf(vec3 p)"));
  EXPECT_THAT(lowering("\nvec2 sdf(vec3 p) { return p.xy; }"),
              is_refused("blob.glsl:2: ", "float sdf(vec3 p)"));
}

TEST(GlslDiagnostics, RefusesWhatItReachesByNameAndLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"d = texture(image, p.xy).x;", "texture"},
      {"d = texelFetch(iChannel0, ivec2(0), 0).x;", "texture"},
      {"d = sdf(p / 2.);", "recursion"},
      {"while (true) {}", "endless loop"},
      {"for (;;) d += p.x;", "endless loop"},
      {"do d += .1; while (d < p.x);", "endless loop"},
      {"for (int i = 0; i < int(p.x); i++) twice(d);", "endless loop"},
      {"d = dFdx(p.x);", "derivative (dFdx"},
      {"if (p.x > 0.) discard;", "discard"},
      {"double wide = p.x;", "double"},
      {"d = gl_FragCoord.x;", "gl_ input gl_FragCoord"},
      {"d = uv.x;", "input uv"},
      {"d = values[0];", "buffer"},
      {"float huge[100000000]; d = huge[1];", "too large"},
  };
  std::string text =
      "uniform int line; uniform sampler2D image; in vec2 uv; buffer Data { float values[]; };"
      "void twice(inout float d) { for (int i = 0; i < 2; i++) d++; }"
      "float sdf(vec3 p) { float d = 0.;\n";
  for (const auto& [statement, words] : cases) {
    text += fmt::format("if (line == __LINE__) {{ {} }}\n", statement);
  }
  const GlslProgram program = server::compile_glsl(text + "return d; }", "blob.glsl");
  EXPECT_NO_THROW(lowering(program, {})());
  for (double line = 2; const auto& [statement, words] : cases) {
    EXPECT_THAT(lowering(program, {{"line", {line}}}),
                is_refused(fmt::format("blob.glsl:{}: ", line), words));
    ++line;
  }
}

TEST(GlslDiagnostics, RefusesUniformsThatDoNotFit) {
  const GlslProgram program = server::compile_glsl(
      "uniform vec2 size; uniform uint n; float sdf(vec3 p) { return 0.; }", "blob.glsl");
  EXPECT_THAT(lowering(program, {{"si\nze", {1}}}), is_refused("\"si\\nze\"", "size, n"));
  EXPECT_THAT(lowering(program, {{"size", {1}}}), is_refused("size", "1 numbers", "holds 2"));
  EXPECT_THAT(lowering(program, {{"size", {1, 2}, {1}}}), is_refused("size", "1 rates"));
  EXPECT_THAT(lowering(program, {{"size", {1, NAN}}}), is_refused("size", "finite"));
  EXPECT_THAT(lowering(program, {{"n", {-1}}}), is_refused("uniform n", "range"));
  EXPECT_THAT(lowering(program, {{"n", {1}}, {"n", {2}}}), is_refused("twice"));
}

TEST(GlslDiagnostics, RefusesWhatGrowsWithoutBound) {
  EXPECT_THAT(lowering(std::string(300'000, ' ')), is_refused("256 KiB"));
  std::string macros = "#define M0 p.x\n", calls = "float f0(float x) { return sin(x); }\n";
  for (int i = 1; i <= 40; ++i) {
    macros += fmt::format("#define M{0} M{1} + M{1}\n", i, i - 1);
    calls += fmt::format("float f{0}(float x) {{ return f{1}(f{1}(x)); }}\n", i, i - 1);
  }
  EXPECT_THAT(lowering(macros + "float sdf(vec3 p) { return M40; }"), is_refused("macros"));
  EXPECT_THAT(lowering(calls + "float sdf(vec3 p) { return f40(p.x); }"), is_refused("too large"));
  EXPECT_THAT(lowering(calls + "float sdf(vec3 p) { return f18(p.x); }"), is_refused("200000"));
}

}  // namespace
}  // namespace sinew::implicit::glsl_tests
