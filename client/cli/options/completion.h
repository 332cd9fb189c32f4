#pragma once

#include <CLI/CLI.hpp>

#include <string>

namespace sinew::cli {

/// Completes the app's commands, options and choices, and otherwise file names. `shell` is bash,
/// zsh or fish.
[[nodiscard]] std::string completion_script(const CLI::App& app, const std::string& shell);

}  // namespace sinew::cli
