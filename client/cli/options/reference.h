#pragma once

#include <CLI/CLI.hpp>

#include <string>

namespace sinew::cli {

/// A page with a section for each command that takes arguments or can be run.
[[nodiscard]] std::string markdown_reference(const CLI::App& app);

}  // namespace sinew::cli
