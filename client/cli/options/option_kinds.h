#pragma once

#include <CLI/CLI.hpp>

#include <string>
#include <vector>

// What a declared option takes, for those who describe it.
namespace sinew::cli {

/// False for a command or an option that only Sinew's own clients use.
inline constexpr auto kIsListed = [](const auto* item) { return !item->get_group().empty(); };

[[nodiscard]] bool takes_value(const CLI::Option& option);

/// Such as "FILE", without its choices or its range.
[[nodiscard]] std::string value_name(const CLI::Option& option);

/// Empty unless it takes one of a few words.
[[nodiscard]] std::vector<std::string> choices_of(const CLI::Option& option);

}  // namespace sinew::cli
