#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

namespace sinew::implicit::glsl {

/// Runs `work` in a forked copy of this process, with caps on its time and memory, and returns its
/// answer. Returns nothing if it crashes or passes a cap. Only the calling thread lives on in the
/// copy, so `work` must take no lock that another thread might hold.
std::optional<std::string> run_in_child(const std::function<std::string()>& work,
                                        const std::stop_token& stop);

}  // namespace sinew::implicit::glsl
