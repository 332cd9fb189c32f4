#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace sinew::implicit::glsl {

/// Compiles sdf, its parts and whatever they reach to unoptimised SPIR-V with line numbers. The
/// entry point only initialises the globals. Throws Diagnostic.
std::vector<std::uint32_t> compile_to_spirv(std::string_view text);

}  // namespace sinew::implicit::glsl
