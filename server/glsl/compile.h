#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "core/implicit/glsl/program.h"

namespace sinew::server {

/// Compiles `text` in the program sinew-glsl. `source` is what messages call the text. Throws
/// InputError, with the line, if it does not compile or passes a limit, and SolveError if that
/// program cannot be run.
[[nodiscard]] implicit::GlslProgram compile_glsl(std::string_view text, const std::string& source,
                                                 const std::stop_token& stop = {});

}  // namespace sinew::server
