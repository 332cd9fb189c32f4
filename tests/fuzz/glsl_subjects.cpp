// GLSL as text, and as random programs that compile, which reach far more of the evaluator.

#include <map>

#include "core/geometry/errors.h"
#include "core/implicit/glsl/dialect.h"
#include "core/implicit/glsl/refusal.h"
#include "core/implicit/glsl_field.h"
#include "core/implicit/meshing/mesher.h"
#include "server/glsl/compile.h"
#include "tests/fuzz/subjects.h"

namespace sinew::fuzz {
namespace {

constexpr const char* kShadertoyPage = R"(#version 300 es
precision highp float;
#define SIZE(x) (0.5 * x)
layout(set = 0, binding = 1) uniform Block { mat4 place; float k[2]; } block;
uniform vec3 centre = vec3(0.1);
struct Ball { vec3 at; float radius; };
float sample = 0.3;
void fold(inout vec3 p, out int n) { p.xz = abs(p.zx); n = p.y > 0. ? 2 : 3; }
float sdf_eye(vec3 p) { return length(p - centre) - sample; }
float sdf(vec3 p) {
  Ball balls[3] = Ball[](Ball(vec3(0), SIZE(1.)), Ball(vec3(1), 0.2), Ball(p, block.k[1]));
  int n;
  fold(p, n);
  float d = sdf_eye(p) + 0.01 * sin(iTime);
  for (int i = 0; i < n; ++i) {
    if (d < -1.) break;
    switch (i & 1) { case 0: d -= 0.01; default: continue; }
  }
  return sinew_smin(d, distance(p, balls[n - 2].at) - balls[0].radius, 0.2);
}
void mainImage(out vec4 colour, in vec2 pixel) { colour = texture(iChannel0, pixel); }
)";

// After a $ comes a letter for what goes there: a float, vec3, int, uint, bool, mat3 or statement.
// The first few of each hold no $, and end a branch.
struct Productions {
  int leaves;
  std::vector<std::string_view> forms;
};
const std::map<char, Productions>& glsl_grammar() {
  static const std::map<char, Productions> grammar = {
      {'f',
       {11,
        {"d",
         "p.x",
         "p.y",
         "0.",
         ".3",
         "1.",
         "2.5",
         "1e30",
         "1e-38",
         "time",
         "g",
         "($f+$f)",
         "($f-$f)",
         "($f*$f)",
         "($f/$f)",
         "(-$f)",
         "($b?$f:$f)",
         "min($f,$f)",
         "max($f,$f)",
         "sinew_smin($f,$f,$f)",
         "length($v)",
         "dot($v,$v)",
         "$v[$i&1]",
         "a[$i|n]",
         "float($i)",
         "float($u)",
         "sin($f)",
         "tan($f)",
         "asin($f)",
         "atan($f,$f)",
         "cosh($f)",
         "atanh($f)",
         "exp($f)",
         "log($f)",
         "pow($f,$f)",
         "sqrt($f)",
         "inversesqrt($f)",
         "abs($f)",
         "sign($f)",
         "floor($f)",
         "roundEven($f)",
         "fract($f)",
         "mod($f,$f)",
         "clamp($f,$f,$f)",
         "mix($f,$f,$f)",
         "step($f,$f)",
         "smoothstep($f,$f,$f)",
         "determinant($m)",
         "modf($f,d)",
         "frexp($f,n)",
         "ldexp($f,$i)",
         "uintBitsToFloat($u)",
         "unpackHalf2x16($u).x",
         "help($v,d)",
         "s.k[$i|n]"}}},
      {'v',
       {3,
        {"p", "q", "s.at", "vec3($f,$f,$f)", "($v+$v)", "($v*$f)", "($m*$v)", "($v*$m)", "$v.zxx",
         "cross($v,$v)", "normalize($v)", "reflect($v,$v)", "refract($v,$v,$f)", "abs($v)",
         "faceforward($v,$v,$v)", "mix($v,$v,lessThan($v,$v))", "$m[$i|n]", "vec3(ivec3($v))"}}},
      {'i',
       {7,
        {"n",
         "0",
         "1",
         "3",
         "(-1)",
         "2147483647",
         "(-2147483647-1)",
         "int($f)",
         "int($u)",
         "($i+$i)",
         "($i-$i)",
         "($i*$i)",
         "($i/$i)",
         "($i%$i)",
         "($i<<$i)",
         "($i>>$i)",
         "(-$i)",
         "abs($i)",
         "clamp($i,$i,$i)",
         "min($i,$i)",
         "($b?$i:$i)",
         "findMSB($i)",
         "bitCount($u)",
         "bitfieldExtract($i,$i,$i)",
         "floatBitsToInt($f)"}}},
      {'u',
       {3,
        {"0u", "7u", "4294967295u", "uint($f)", "uint($i)", "($u*$u)", "($u/$u)", "($u%$u)",
         "($u^$u)", "($u>>$i)", "bitfieldInsert($u,$u,$i,$i)", "bitfieldReverse($u)",
         "packHalf2x16($v.xy)", "packSnorm2x16($v.xy)", "uaddCarry($u,$u,carry)"}}},
      {'b',
       {3,
        {"(p.z>0.)", "true", "false", "($f<$f)", "($f==$f)", "($i<$i)", "($i!=$i)", "($u<=$u)",
         "($b&&$b)", "($b||$b)", "(!$b)", "isnan($f)", "isinf($f)", "any(equal($v,$v))"}}},
      {'m',
       {1,
        {"m", "mat3($v,$v,$v)", "($m*$m)", "inverse($m)", "transpose($m)", "outerProduct($v,$v)"}}},
      {'s',
       {2,
        {"d+=.1;",
         "n++;",
         "d=min(d,$f);",
         "d+=.1*$f;",
         "q=$v;",
         "q.zx=$v.xy;",
         "n=$i;",
         "g=$f;",
         "a[$i|n]=$f;",
         "m[$i|n][n]=$f;",
         "s=S($v,a);",
         "{$s$s}",
         "if($b){$s}",
         "if($b){$s}else{$s}",
         "if($b)return $f;",
         "for(int i=0;i<3;i++){$s}",
         "for(n=0;n<4;n++){$s}",
         "for(int i=0;i<clamp($i,0,5);i++){if($b)continue;$s if($b)break;}",
         "do{$s}while(n++<2);",
         "switch($i){case 0:$s case 1:$s break;default:$s}"}}}};
  return grammar;
}

std::string expanded(std::string_view form, int depth, Choices& choices) {
  std::string text;
  for (std::size_t k = 0; k < form.size(); ++k) {
    if (form[k] != '$') {
      text += form[k];
      continue;
    }
    const auto& [leaves, forms] = glsl_grammar().at(form[++k]);
    const bool ends = depth == 0 || choices.below(4) == 0;
    text += expanded(forms[choices.below(ends ? leaves : forms.size())], depth - 1, choices);
  }
  return text;
}

std::string random_program(std::string_view bytes) {
  const std::string locals =
      "vec3 q=p;int n=1;uint carry;mat3 m=mat3(1);float a[3]=float[](0.,1.,p.y);S s=S(p,a);\n";
  Choices choices(bytes);
  return "struct S{vec3 at;float k[3];};float g=.5;\nfloat help(vec3 p,inout float d){" + locals +
         "if(p.x>d)return d;d*=.9;return p.y;}\nfloat sdf(vec3 p){float d=length(p)-.6;" + locals +
         expanded("$s\n$s\n$s\nreturn min(d,.5+abs($f));}", 5, choices);
}

void exercise_glsl(std::string_view text) {
  // The compiler runs this in its helper, where a sanitiser's report would go unseen.
  try {
    std::ignore = implicit::glsl::Dialect(text).text();
  } catch (const implicit::glsl::Diagnostic& refusal) {
    throw InputError(refusal.message("in.glsl"));
  }
  const implicit::GlslProgram program = server::compile_glsl(text, "in.glsl");
  Report report;
  const implicit::Field field = implicit::glsl_field(
      program, {{Vec3::Constant(-1), Vec3::Constant(1)}, 0.5}, "in.glsl", report);
  const Geometry mesh = implicit::mesh_field(field, {.voxel_size = 0.25}, report);
  without_fail("give a valid mesh", [&] { validate(mesh); });
  std::map<std::pair<int, int>, int> surplus;
  for (int face = 0; face < mesh.element_count(); ++face) {
    const auto corners = mesh.element(face);
    for (std::size_t k = 0; k < corners.size(); ++k) {
      const int from = corners[k];
      const int to = corners[(k + 1) % corners.size()];
      surplus[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  for (const auto& [edge, count] : surplus) require(count == 0, "the mesh is closed");
}

}  // namespace

Subject glsl_text_subject() {
  return {[] {
            return std::vector<std::string>{kShadertoyPage, random_program("")};
          },
          exercise_glsl};
}

Subject glsl_program_subject() {
  return {[] { return std::vector<std::string>{std::string(64, 0)}; },
          [](std::string_view bytes) { exercise_glsl(random_program(bytes)); }, true};
}

}  // namespace sinew::fuzz
