#include "core/implicit/glsl/program.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <thread>

#include "core/geometry/errors.h"
#include "tests/core/implicit/glsl/lowered.h"

namespace sinew::implicit::glsl_tests {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

TEST(GlslProgram, TakesUniformsOfEveryShape) {
  const Lowered lowered(
      R"(struct Ball { vec2 centre; int id; };
         uniform Ball balls[2];
         uniform mat2 turn;
         uniform int count;
         uniform float kept = 3., replaced = 4., unread;
         layout(std140, set = 1, binding = 0) uniform Loose { bool on; };
         uniform Named { float gain; } named;
         uniform float missing;
         float sdf(vec3 p) {
           float d = turn[1].x + kept + replaced + (on ? named.gain : 0.) + missing;
           for (int i = 0; i < count; i++) d += balls[i].centre.y * float(balls[i].id) * p.x;
           return d;
         })",
      {{"balls", {1, 2, 3, 4, 5, -6}, {0, 1, 0, 0, 0, 0}},
       {"turn", {0, 0, 10, 0}},
       {"count", {2}},
       {"replaced", {100}},
       {"on", {1}},
       {"named.gain", {1000}, {2}}});
  lowered.expect(OF_XYZ(1113 - 24 * x));
  lowered.expect(lowered.terms.whole, OF_XYZ(2 + 3 * x), /*per_second=*/true);
  EXPECT_THAT(lowered.terms.warnings, ElementsAre(HasSubstr("blob.glsl:10: the uniform missing")));
  EXPECT_EQ(lowered.graph.known_float(lowered.terms.uniforms.at("kept").at(0)), 3);
  EXPECT_THAT(lowered.terms.uniforms, Contains(Key("unread")));
}

TEST(GlslProgram, RunsTheClockUnlessTheNameIsTaken) {
  const std::string sdf = "float sdf(vec3 p) { return p.x * sin(time); }";
  for (const std::string start :
       {"", "uniform float time = 9.;", "#define time iTime\n", "float time = iTime;",
        "uniform float u_time;\n#define time u_time\n", "float f(float time) { return time; }"}) {
    SCOPED_TRACE(start);
    const Lowered lowered(start + sdf, {}, 2);
    lowered.expect(OF_XYZ(x * std::sin(2)));
    lowered.expect(lowered.terms.whole, OF_XYZ(x * std::cos(2)), /*per_second=*/true);
  }
  Lowered("const float time = 1.;" + sdf, {}, 2).expect(OF_XYZ(x * std::sin(1)));
  Lowered(sdf, {{"time", {3}}}, 2).expect(OF_XYZ(x * std::sin(3)));
}

TEST(GlslProgram, FindsPartsAndLeavesOutThoseThatFail) {
  const Lowered lowered(R"(float sdf_ball(vec3 p, float r) { return length(p) - r; }
    vec2 sdf_pair(vec3 p) { return p.xy; }
    float sdf_head(const vec3 p) { return sdf_ball(p, 1.); }
    float sdf_bad(vec3 p) { while (p.x < 1.) p.x *= 2.; return p.x; }
    float sdf_tail(vec3 p) { return p.z; }
    float sdf(vec3 p) { return sdf_head(p); })");
  EXPECT_THAT(lowered.terms.parts, ElementsAre(Key("head"), Key("tail")));
  EXPECT_EQ(lowered.terms.parts.at("head"), lowered.terms.whole);
  EXPECT_THAT(lowered.terms.warnings,
              ElementsAre(AllOf(HasSubstr(":4: an endless loop"), HasSubstr("part bad"))));
}

TEST(GlslProgram, ReadsFilesAsTheyCome) {
  for (const std::string text : {
           "\xEF\xBB\xBF// caf\xC3\xA9 \xFF\r\n#version 330 core\r\n#define X \\\r\n p.x\r\n"
           "float sdf(vec3 p) {\r\n\xC2\xA0return X; } // end",
           "#version 120\r// old\rvarying vec2 uv; uniform sampler2D image;\r"
           "float sdf(vec3 p) { float sample = p.x, filter = 1.; return sample * filter; }\r"
           "void main() { gl_FragColor = texture2D(image, uv); }",
           "#version 100\n#ifdef GL_ES\nprecision mediump float;\n#define SIGN 1.\n#endif\n"
           "float round(float x) { return x; } mat2 inverse(mat2 m) { return m; }\n"
           "float noise3(vec3 p) { return p.x; } float max3(float a, float b, float c) { return a; "
           "}"
           "float sdf(highp vec3 p) { return max3(round(noise3(p)), 9., 9) * SIGN; }",
           "#version 300 es\nprecision highp float; in vec2 uv; layout(location = 0) out vec4 c;\n"
           "#if __VERSION__ == 300\nfloat sdf(in vec3 p) { return p.x; }\n#endif\n"
           "void main() { if (uv.x < 0.) discard; c = vec4(dFdx(uv.x)); }",
           "vec2 pixel = gl_FragCoord.xy / iResolution.xy; float one = 1.;\n"
           "float sdf(vec3 p) { return p.x * one; } float f(float x) { return f(x); }\n"
           "void mainImage(out vec4 c, in vec2 at) { c = texture(iChannel0, pixel) + iMouse; }",
       }) {
    SCOPED_TRACE(text);
    const Lowered lowered(text);
    lowered.expect(OF_XYZ(x));
    EXPECT_THAT(lowered.terms.warnings, IsEmpty());
  }
}

TEST(GlslProgram, CountsFramesAsShadertoyDoes) {
  const GlslProgram program = server::compile_glsl(
      "float sdf(vec3 p) { return float(iFrame) + 1000. * iFrameRate + 5. * iTimeDelta; }", "a");
  Graph graph;
  EXPECT_EQ(graph.known_float(program.lower(graph, {}, 0.7, 10).whole), 10007.5F);
}

TEST(GlslProgram, StopsWhenAsked) {
  const std::string text = "float sdf(vec3 p) { return p.x; }";
  const GlslProgram program = server::compile_glsl(text, "blob.glsl");
  std::stop_source stop;
  stop.request_stop();
  Graph graph;
  EXPECT_THROW(static_cast<void>(server::compile_glsl(text, "blob.glsl", stop.get_token())),
               Cancelled);
  EXPECT_THROW((void)program.lower(graph, {}, 0, 24, stop.get_token()), Cancelled);
}

TEST(GlslProgram, CompilesOnManyThreadsAtOnce) {
  std::array<std::jthread, 4> threads;
  for (int i = 0; i < std::ssize(threads); ++i) {
    threads[i] = std::jthread([i] {
      Lowered(fmt::format("float sdf(vec3 p) {{ return p.x + {}.; }}", i))
          .expect([i](double x, double, double) { return x + i; });
    });
  }
}

}  // namespace
}  // namespace sinew::implicit::glsl_tests
