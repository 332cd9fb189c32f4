#include "core/implicit/glsl/diagnostics.h"

#include <fmt/format.h>

namespace sinew::implicit::glsl {

std::string explain(Unsupported unsupported, const std::string& name) {
  switch (unsupported) {
    case Unsupported::kTexture:
      return "a texture or an image cannot be used in a distance function. Compute the pattern, "
             "or pass a uniform array.";
    case Unsupported::kDouble:
      return "double precision is not supported. Use float.";
    case Unsupported::kWidth:
      return "only 32-bit numbers are supported. Use float, int or uint.";
    case Unsupported::kInput:
      return fmt::format("the {} {} has no value in a distance function. Use p, or a uniform.",
                         name.starts_with("gl_") ? "gl_ input" : "shader input",
                         name.empty() ? "block" : name);
    case Unsupported::kTooLarge:
      return fmt::format(
          "an array or a struct is too large: the limits are {} numbers in a variable, and {} in "
          "all. Make it smaller.",
          kMaxVariableSize, kMaxMemorySize);
    default:
      return "a buffer or an atomic counter cannot be used in a distance function. Pass a uniform "
             "array of fixed size.";
  }
}

std::string explain(spv::Op unsupported) {
  if (unsupported >= spv::OpDPdx && unsupported <= spv::OpFwidthCoarse) {
    return "a derivative (dFdx, dFdy or fwidth) needs pixels, and a distance function has none. "
           "Take differences in p instead.";
  }
  if (unsupported == spv::OpKill || unsupported == spv::OpTerminateInvocation ||
      unsupported == spv::OpDemoteToHelperInvocation) {
    return "discard has no meaning in a distance function. Return a large distance instead.";
  }
  if (unsupported == spv::OpImageTexelPointer) {
    return explain(Unsupported::kTexture);
  }
  if (unsupported >= spv::OpAtomicLoad && unsupported <= spv::OpAtomicXor) {
    return explain(Unsupported::kBuffer);
  }
  return fmt::format(
      "a built-in function here needs a graphics card (SPIR-V instruction {}). Keep to GLSL's "
      "mathematical functions.",
      static_cast<int>(unsupported));
}

}  // namespace sinew::implicit::glsl
