#pragma once

namespace glslang {
class TIntermediate;
}

namespace sinew::implicit::glsl {

/// Removes the functions, and the initialisers of globals, that sdf and its parts do not need, so
/// that the rest of a shader may do as it likes. Throws Diagnostic if there is no proper sdf, if a
/// function that is needed has no body, or if sdf reads a global that only main sets.
void remove_dead_code(glslang::TIntermediate& unit);

}  // namespace sinew::implicit::glsl
