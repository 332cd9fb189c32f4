#pragma once

#include <map>
#include <string>
#include <vector>

// The names and ranges that a user types.
namespace sinew::cli {

/// Throws UsageError unless `path` ends in one of `extensions`, in either case.
void require_extension(const std::string& path, const std::vector<std::string>& extensions);
/// The same, for an error that names the option too.
void require_extension(const std::string& option, const std::string& path,
                       const std::vector<std::string>& extensions);

/// The times of a --frames option. Throws UsageError if it is no range.
[[nodiscard]] std::vector<double> parse_frames_option(const std::string& range);

/// `pattern` with each {mark} replaced by its text, which is never searched for marks in turn.
[[nodiscard]] std::string fill_in(std::string_view pattern,
                                  const std::map<std::string, std::string>& texts);

}  // namespace sinew::cli
