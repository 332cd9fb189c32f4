#pragma once

#include <string>

// A report of an earlier run must not be taken for this one's, however this one ends.
namespace sinew::cli {

/// If a report lies at `path`, it now says that the run has not finished. Any other file is left.
void withdraw_report(const std::string& path);

/// Puts the error in the report that was withdrawn, if there was one.
void report_failure(const std::string& error);

}  // namespace sinew::cli
