#pragma once

#include <exception>
#include <set>
#include <string>

namespace sinew::client {
struct Frame;
}
namespace sinew::job {
struct Inputs;
}

// Words a server's remedies as the options of the command that is running.
namespace sinew::cli {

/// The command's options, such as "--hair-scale".
void note_options(std::set<std::string> names);

/// So that a remedy allows for what these files and their options already state.
void note_inputs(const job::Inputs& inputs);

/// Its text, and then its remedy if it has one.
[[nodiscard]] std::string worded(const std::exception& error);

/// The frame without its outputs, and with each remedy added to its warning or its advice.
[[nodiscard]] client::Frame worded_summary(const client::Frame& frame);

}  // namespace sinew::cli
