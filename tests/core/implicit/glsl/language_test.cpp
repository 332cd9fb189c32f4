#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "tests/core/implicit/glsl/lowered.h"
#include "tests/support/shapes.h"

namespace sinew::implicit::glsl_tests {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::Not;

struct Case {
  std::string glsl;
  Formula formula;
};

// Each case becomes a part of one program, as an expression or as statements that return.
void expect_cases(const std::vector<Case>& cases, const std::string& declarations = "") {
  std::string text = declarations + "\nfloat sdf(vec3 p) { return 0.; }\n";
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::string& glsl = cases[i].glsl;
    text += fmt::format("float sdf_{}(vec3 p) {{ float x = p.x, y = p.y, z = p.z; {} }}\n", i,
                        glsl.find(';') == std::string::npos ? "return float(" + glsl + ");" : glsl);
  }
  const Lowered lowered(text);
  ASSERT_THAT(lowered.terms.warnings, IsEmpty());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    SCOPED_TRACE(cases[i].glsl);
    test::for_each_simd_target(
        [&] { lowered.expect(lowered.terms.parts.at(std::to_string(i)), cases[i].formula); });
  }
}

int whole(double x) { return static_cast<int>(static_cast<float>(x) * 64); }
std::uint32_t word(double x) { return std::bit_cast<std::uint32_t>(static_cast<float>(x)); }
double ease(double t) { return t <= 0 ? 0 : t >= 1 ? 1 : 3 * t * t - 2 * t * t * t; }

TEST(GlslLanguage, ComputesFunctionsOfFloats) {
  expect_cases({
      {"-x + y * z - x / (3. + y)", OF_XYZ(-x + y * z - x / (3 + y))},
      {"abs(x) + sign(y) + sign(0. * z)", OF_XYZ(std::abs(x) + (y > 0 ? 1 : -1))},
      {"floor(x) + 5. * ceil(y)", OF_XYZ(std::floor(x) + 5 * std::ceil(y))},
      {"trunc(x) + 5. * round(y)", OF_XYZ(std::trunc(x) + 5 * std::round(y))},
      {"roundEven(floor(x) + .5)", OF_XYZ(std::nearbyint(std::floor(x) + 0.5))},
      {"fract(x) + mod(y, .75)", OF_XYZ(x - std::floor(x) + std::fmod(y + 3, 0.75))},
      {"float w, f = modf(x, w); return f * 5. + w;", OF_XYZ(std::fmod(x, 1) * 5 + std::trunc(x))},
      {"min(x, y) - max(y, z)", OF_XYZ(std::min(x, y) - std::max(y, z))},
      {"clamp(p, -.5, 1.).y", OF_XYZ(std::clamp(y, -0.5, 1.0))},
      {"mix(x, y, z) + mix(x, y, z > 0.)", OF_XYZ(std::lerp(x, y, z) + (z > 0 ? y : x))},
      {"step(x, y) + step(z, z)", OF_XYZ(y < x ? 1 : 2)},
      {"smoothstep(-1., 1., x) - smoothstep(1., 0., y)", OF_XYZ(ease(x / 2 + 0.5) - ease(1 - y))},
      {"fma(x, y, z)", OF_XYZ(std::fma(x, y, z))},
      {"radians(x) + degrees(y)", OF_XYZ(x * std::numbers::pi / 180 + y * 180 / std::numbers::pi)},
      {"sin(x) + cos(y) + tan(z / 2.)", OF_XYZ(std::sin(x) + std::cos(y) + std::tan(z / 2))},
      {"asin(x / 2.) - acos(y / 2.)", OF_XYZ(std::asin(x / 2) - std::acos(y / 2))},
      {"atan(x) + atan(y, z)", OF_XYZ(std::atan(x) + std::atan2(y, z))},
      {"sinh(x) + cosh(y) + tanh(z)", OF_XYZ(std::sinh(x) + std::cosh(y) + std::tanh(z))},
      {"asinh(x * 500.) + acosh(y + 3.)", OF_XYZ(std::asinh(x * 500) + std::acosh(y + 3))},
      {"atanh(x / 3.)", OF_XYZ(std::atanh(x / 3))},
      {"exp(x) + exp2(y)", OF_XYZ(std::exp(x) + std::exp2(y))},
      {"log(x + 3.) + log2(y + 3.)", OF_XYZ(std::log(x + 3) + std::log2(y + 3))},
      {"sqrt(x + 2.) + inversesqrt(y + 3.)", OF_XYZ(std::sqrt(x + 2) + 1 / std::sqrt(y + 3))},
      {"pow(x + 3., y) + pow(z + 2., .5)", OF_XYZ(std::pow(x + 3, y) + std::sqrt(z + 2))},
      {"pow(x, 5.) + pow(y + 3., -2.)", OF_XYZ(std::pow(x, 5) + std::pow(y + 3, -2))},
      {"isnan(sqrt(x))", OF_XYZ(x < 0)},
      {"isinf(1. / max(x, 0.))", OF_XYZ(x < 0)},
      {"int e; float f = frexp(x * 9., e); return f + float(e);",
       OF_XYZ(x * 9 / std::exp2(std::logb(x * 9) + 1) + std::logb(x * 9) + 1)},
      {"ldexp(x, int(y * 3.))", OF_XYZ(std::ldexp(x, static_cast<int>(y * 3)))},
      {"sinew_smin(x, x + 1., .5) + float(sinew_smin(y, y, .5) < y)", OF_XYZ(x + 1)},
  });
}

TEST(GlslLanguage, ComputesWithVectorsAndMatrices) {
  expect_cases({
      {"length(x) + length(p.yz)", OF_XYZ(std::abs(x) + std::hypot(y, z))},
      {"length(vec4(p, 2))", OF_XYZ(std::hypot(std::hypot(x, y, z), 2))},
      {"distance(p, vec3(1, 2, 3))", OF_XYZ(std::hypot(x - 1, y - 2, z - 3))},
      {"normalize(p).y", OF_XYZ(y / std::hypot(x, y, z))},
      {"dot(cross(p, vec3(0, 0, 1)), vec3(1, 2, 3))", OF_XYZ(y - 2 * x)},
      {"dot(reflect(p, vec3(0, 1, 0)), vec3(1))", OF_XYZ(x - y + z)},
      {"faceforward(p, p, vec3(0, 0, 1)).x", OF_XYZ(z < 0 ? x : -x)},
      {"refract(vec2(sin(x / 2.), -cos(x / 2.)), vec2(0, 1), 1.5).x",
       OF_XYZ(std::abs(1.5 * std::sin(x / 2)) > 1 ? 0 : 1.5 * std::sin(x / 2))},
      {"p.zx = p.xy; p.yz *= 2.; return dot(p, vec3(1, 10, 100));", OF_XYZ(21 * y + 200 * x)},
      {"(mat2(1, 2, 3, 4) * p.xy).y", OF_XYZ(2 * x + 4 * y)},
      {"p.xy *= mat2(1, 2, 3, 4); return p.y;", OF_XYZ(3 * x + 4 * y)},
      {"(mat3x2(1, 2, 3, 4, 5, 6) * mat2x3(p, -p))[1].x", OF_XYZ(-x - 3 * y - 5 * z)},
      {"transpose(mat2x3(p, 2. * p))[2].y", OF_XYZ(2 * z)},
      {"outerProduct(p, p.xy + 1.)[1].z", OF_XYZ(z * (y + 1))},
      {"(matrixCompMult(mat2(p, 1), mat2(p, 1)) * 2. - mat2(x) / 2.)[0].x",
       OF_XYZ(2 * x * x - x / 2)},
      {"determinant(mat2(p, 3))", OF_XYZ(3 * x - y * z)},
      {"determinant(mat4(mat3(x, 1, 2, 0, y, 3, 0, 0, z)))", OF_XYZ(x * y * z)},
      {"mat4 m = mat4(9) + outerProduct(vec4(p, 1), vec4(.1, .2, .3, .4));"
       "return (inverse(m) * (m * vec4(p, 1))).z;",
       OF_XYZ(z)},
      {"any(lessThan(p, vec3(-1)))", OF_XYZ(std::min({x, y, z}) < -1)},
      {"all(not(greaterThanEqual(p, vec3(1))))", OF_XYZ(std::max({x, y, z}) < 1)},
      {"sign(p.xy) == vec2(1, -1) ^^ z > 0.", OF_XYZ((x > 0 && y < 0) != (z > 0))},
      {"(x > y ? p : -p).z", OF_XYZ(x > y ? z : -z)},
  });
}

TEST(GlslLanguage, ComputesWithIntegersAndBits) {
  expect_cases(
      {
          {"-I * J + I - J", OF_XYZ(-whole(x) * whole(y) + whole(x) - whole(y))},
          {"I / 7 * 10 + J % 7", OF_XYZ(std::trunc(whole(x) / 7.0) * 10 + whole(y) % 7)},
          {"I / (J - J)", OF_XYZ(0)},
          {"abs(I) * sign(J)", OF_XYZ(std::abs(whole(x)) * std::clamp(whole(y), -1, 1))},
          {"clamp(I, -9, 30)", OF_XYZ(std::clamp(whole(x), -9, 30))},
          {"(I >> 2 | J & 12) ^ ~J", OF_XYZ((whole(x) >> 2 | (whole(y) & 12)) ^ ~whole(y))},
          {"I / 50 <= J / 50", OF_XYZ(whole(x) / 50 <= whole(y) / 50)},
          {"U > V", OF_XYZ(word(x) > word(y))},
          {"min(U, V) % 1000u", OF_XYZ(std::min(word(x), word(y)) % 1000)},
          {"(U * 77777u << 3) / 99999u", OF_XYZ(std::floor((word(x) * 77777 << 3) / 99999.0))},
          {"uint(x + 2.) + uint(bool(I / 64))",
           OF_XYZ(std::floor(x + 2) + (std::abs(x) >= 1 ? 1 : 0))},
          {"uintBitsToFloat(U & 0x7fffffffu)", OF_XYZ(std::abs(x))},
          {"bitCount(U)", OF_XYZ(std::popcount(word(x)))},
          {"findMSB(U) * 32 + findLSB(V)",
           OF_XYZ((31 - std::countl_zero(word(x))) * 32 + std::countr_zero(word(y)))},
          {"findMSB(-1 - abs(I))", OF_XYZ(whole(x) == 0 ? -1 : std::ilogb(whole(x)))},
          {"findLSB(bitfieldReverse(U))", OF_XYZ(std::countl_zero(word(x)))},
          {"bitfieldExtract(U, 4, 6)", OF_XYZ(word(x) >> 4 & 63)},
          {"bitfieldExtract(I, 2, 30)", OF_XYZ(whole(x) >> 2)},
          {"bitfieldInsert(255u, U, 2, 3)", OF_XYZ(227 | (word(x) & 7) << 2)},
          {"uint c, b; uaddCarry(U, V, c); usubBorrow(U, V, b); return float(c + 2u * b);",
           OF_XYZ((word(x) > ~word(y) ? 1 : 0) + (word(x) < word(y) ? 2 : 0))},
          {"uint high, low; umulExtended(U, V, high, low); return float(high & 255u);",
           OF_XYZ(std::uint64_t{word(x)} * word(y) >> 32 & 255)},
          {"int high, low; imulExtended(I << 20, J << 20, high, low); return float(high);",
           OF_XYZ(whole(x) * whole(y) * 256)},
          {"packUnorm4x8(vec4(0, x, 0, 0))", OF_XYZ(256 * std::round(std::clamp(x, 0., 1.) * 255))},
          {"unpackSnorm2x16(packSnorm2x16(p.xy)).y", OF_XYZ(std::clamp(y, -1.0, 1.0))},
          {"packHalf2x16(vec2(sign(x), 0))", OF_XYZ(x > 0 ? 0x3c00 : 0xbc00)},
          {"unpackHalf2x16(packHalf2x16(vec2(x, I))).y", OF_XYZ(whole(x))},
      },
      "#define I int(x * 64.)\n#define J int(y * 64.)\n"
      "#define U floatBitsToUint(x)\n#define V floatBitsToUint(y)\n");
}

// The turn in which x, rising by 0.5 a turn, reaches 1, or else the limit.
int turns_to_one(double x, int limit) {
  int turns = 0;
  while (turns < limit && x + 0.5 * turns < 1) ++turns;
  return turns;
}

TEST(GlslLanguage, FollowsBranchesAndLoops) {
  const Formula four_turns = OF_XYZ(turns_to_one(x, 4));
  expect_cases({
      {"if (x > 1.) return y; else if (x > 0.) z *= 2.; else return 7.; return z;",
       OF_XYZ(x > 1 ? y : (x > 0 ? 2 * z : 7))},
      {"if (x > 0.) { if (y > 0.) return 1.; z += 5.; } if (z > 1.) return z; return -x;",
       OF_XYZ(x > 0 ? (y > 0 ? 1 : z + 5) : (z > 1 ? z : -x))},
      {"bool b = x > 0. && ++z > 1. || (y -= 1.) > 0.; return b ? y : z;",
       OF_XYZ(x > 0 && z > 0 ? y : (y > 1 ? y - 1 : z + (x > 0 ? 1 : 0)))},
      {"int i; for (i = 0; i < 4; i++) { if (x >= 1.) break; x += .5; } return float(i);",
       four_turns},
      {"int i = 0; while (i < 4 && abs(x + 9.) < 10.) { x += .5; i++; } return float(i);",
       four_turns},
      {"int i = 0; while (x < 1. && i + 1 < 5) { x += .5; i++; } return float(i);", four_turns},
      {"for (int i = 0;; i++, x += .5) if (x >= 1. || abs(i) == 4) return float(i);", four_turns},
      {"float n = -1.; do { n++; x += .5; } while (x < 1.5 && n < 4.); return n;", four_turns},
      {"float n = 0.; for (uint i = 0u; i < 4u; i++, x += .5) { if (x >= 1.) continue; n++; }"
       "return n;",
       four_turns},
      {"bool done = x >= 1.; float n = 0.;"
       "for (int i = 0; !done && i < 4; i++) { n++; x += .5; if (x >= 1.) done = true; } return n;",
       four_turns},
      {"float n = 0.; for (int i = 0; i < 3; i++) for (int j = 0; j < 4; j++) {"
       "if (x + .5 * float(j) >= 1.) break; if (y > float(i)) continue; n++; } return n;",
       OF_XYZ(turns_to_one(x, 4) * (3 - std::clamp(std::ceil(y), 0.0, 3.0)))},
      {"int n = x > 0. ? 2 : clamp(int(y * 3.), 1, 4); for (int i = 0; i < n; i++) z++; return z;",
       OF_XYZ(z + (x > 0 ? 2 : std::clamp(static_cast<int>(y * 3), 1, 4)))},
      {"switch (int(floor(x))) { case -2: z += 1.; default: z += 10.; case 0: z += 100.; break;"
       "case 1: case 5: return y; } return z;",
       OF_XYZ(x >= 1 ? y : z + 100 + (x < 0 ? 10 : 0) + (x < -1 ? 1 : 0))},
      {"for (int i = 0; i < 3; i++) { switch (i + int(x > 0.)) { case 0: continue; case 3: break;"
       "default: z++; } z += 10.; } return z;",
       OF_XYZ(z + (x > 0 ? 32 : 22))},
      {"for (int i = 0; i < 1024; i++) { if (x > 1.) break; x += .0625; } return x;",
       OF_XYZ(x > 1 ? x : 1 + std::fmod(x + 2, 0.0625))},
      {"int n = 0; for (int i = 0; i < 20000; i++) n += i & 1; return float(n);", OF_XYZ(10000)},
  });
}

TEST(GlslLanguage, PassesStructsArraysAndGlobals) {
  expect_cases(
      {
          {"swap(p.zx); return p.x - 2. * p.z;", OF_XYZ(z - 2 * x)},
          {"twice(x) + twice(p.yz).y", OF_XYZ(2 * x + 2 * z)},
          {"Hit h = nearer(Hit(x, 1), Hit(y, 2)); return h.d + float(h.id);",
           OF_XYZ(x < y ? x + 1 : y + 2)},
          {"float low; order(x, y, low); return low + 10. * calls;",
           OF_XYZ(std::min(x, y) + (x < y ? 5 : 15))},
          {"calls", OF_XYZ(0.5)},
          {"kTable[int(floor(x * 3.))] + float(kTable.length())",
           OF_XYZ(std::exp2(std::clamp(std::floor(x * 3), 0.0, 2.0)) + 3)},
          {"p[int(x + 2.)] = 9.; return p.y + p[int(y > 0.) * 2];",
           OF_XYZ((x >= -1 && x < 0 ? 9 : y) + (y > 0 ? (x >= 0 ? 9 : z) : (x < -1 ? 9 : x)))},
          {"Hit grid[2][2]; grid[0][0].d = grid[0][1].d = grid[1][0].d = grid[1][1].d = z;"
           "grid[int(x > 0.)][int(y > 0.)].d++; return grid[1][int(z > 0.)].d;",
           OF_XYZ(z + (x > 0 && (y > 0) == (z > 0) ? 1 : 0))},
      },
      R"(struct Hit { float d; int id; };
         const float kTable[] = float[](1., 2., 4.);
         uniform float start = .25;
         float calls = 2. * start;
         float twice(const in float a);
         vec2 twice(vec2 a) { return a + a; }
         float twice(const in float a) { return a + a; }
         void swap(inout vec2 v) { v = v.yx; }
         Hit nearer(Hit a, Hit b) { if (a.d < b.d) return a; return b; }
         void order(float a, float b, out float low) {
           low = a;
           if (a < b) return;
           low = b;
           calls++;
         })");
}

TEST(GlslLanguage, UsesTheOperationsThatBoundTightly) {
  const Lowered lowered(R"(float sdf(vec3 p) {
    float best = pow(p.x, 2.);
    for (int i = 0; i < 3; i++) {
      float d = distance(p, vec3(i));
      if (d < best) best = d;
    }
    return sinew_smin(best >= p.y ? best : p.y, smoothstep(0., 1., fract(p.z)), .1);
  })");
  EXPECT_THAT(lowered.ops(), testing::IsSupersetOf({Op::kSquare, Op::kBall, Op::kMin, Op::kMax,
                                                    Op::kEase, Op::kMod, Op::kSmoothMin}));
  EXPECT_THAT(lowered.ops(), Not(Contains(testing::AnyOf(Op::kSelect, Op::kPow, Op::kSqrt))));
}

}  // namespace
}  // namespace sinew::implicit::glsl_tests
