#pragma once

#include <string>

#include "core/implicit/glsl/spirv.h"

namespace sinew::implicit::glsl {

/// What the user wrote that a field cannot have, and the remedy. `name` is a variable's.
std::string explain(Unsupported unsupported, const std::string& name = {});
std::string explain(spv::Op unsupported);

}  // namespace sinew::implicit::glsl
