#include "client/cli/output/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/cli/commands.h"
#include "client/formats/files.h"
#include "client/formats/formats.h"
#include "client/job/frames.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

void require_extension_of(const std::string& subject, const std::string& path,
                          const std::vector<std::string>& extensions) {
  if (std::ranges::count(extensions, formats::extension_of(path)) > 0) return;
  throw UsageError(
      fmt::format("{}: the name must end in {}.", subject, fmt::join(extensions, " or ")));
}

}  // namespace

void require_extension(const std::string& path, const std::vector<std::string>& extensions) {
  require_extension_of(formats::printable(path), path, extensions);
}

void require_extension(const std::string& option, const std::string& path,
                       const std::vector<std::string>& extensions) {
  require_extension_of(option + ' ' + formats::printable(path), path, extensions);
}

std::vector<double> parse_frames_option(const std::string& range) {
  try {
    return job::parse_frames(range);
  } catch (const InputError& error) {
    throw UsageError(error.what());
  }
}

std::string fill_in(std::string_view pattern, const std::map<std::string, std::string>& texts) {
  std::string result;
  while (!pattern.empty()) {
    const auto mark = std::ranges::find_if(
        texts, [&](const auto& text) { return pattern.starts_with(text.first); });
    result += mark == texts.end() ? pattern.substr(0, 1) : std::string_view(mark->second);
    pattern.remove_prefix(mark == texts.end() ? 1 : mark->first.size());
  }
  return result;
}

}  // namespace sinew::cli
