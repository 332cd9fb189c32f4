#pragma once

#include <cstdint>

// sinew-glsl reads GLSL from standard input. To standard output it writes kGreeting as soon as it
// runs, and then an Answer and that many bytes. Both sides are on one machine.
namespace sinew::server::glsl_exchange {

/// Tells a helper that a text has overwhelmed from one that never ran. Change it with the layout.
constexpr char kGreeting = '1';

struct Answer {
  std::uint32_t is_refusal;  ///< The bytes are then the reason, and else SPIR-V.
  std::int32_t line;         ///< Of a refusal.
  std::uint64_t bytes;
};

}  // namespace sinew::server::glsl_exchange
