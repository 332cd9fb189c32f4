#include "client/cli/options/reference.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "client/cli/options/option_kinds.h"

namespace sinew::cli {
namespace {

std::string as_markdown_text(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '|' || c == '<' || c == '*') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string as_sentence(const std::string& text) {
  return as_markdown_text(text) + (text.empty() || text.ends_with('.') ? "" : ".");
}

bool is_repeatable(const CLI::Option& option) {
  return option.get_items_expected_max() > 1 && option.get_delimiter() == '\0';
}

/// As it is typed, such as "--hair FILE…" or "JOB".
std::string spelling_of(const CLI::Option& option) {
  if (option.get_positional()) {
    std::string name = option.get_name();
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
    return name;
  }
  if (!takes_value(option)) return option.get_name();
  return option.get_name() + ' ' + value_name(option) +
         (is_repeatable(option) && option.get_allow_extra_args() ? "…" : "");
}

void write_option_row(const CLI::Option& option, std::ostream& page) {
  page << "| `" << spelling_of(option) << "` | " << as_sentence(option.get_description());
  if (const auto choices = choices_of(option); !choices.empty())
    page << " One of `" << CLI::detail::join(choices, "`, `") << "`.";
  if (is_repeatable(option)) page << " It may be repeated.";
  for (const auto& [verb, others] : {std::pair{" Needs `", option.get_needs()},
                                     std::pair{" Not with `", option.get_excludes()}}) {
    std::set<std::string> names;
    for (const CLI::Option* other : others) names.insert(other->get_name());
    if (!names.empty()) page << verb << CLI::detail::join(names, "`, `") << "`.";
  }
  page << " | ";
  if (option.get_required()) {
    page << "Required";
  } else if (!option.get_envname().empty()) {
    page << "`$" << option.get_envname() << '`';
  } else if (takes_value(option) && !option.get_default_str().empty()) {
    page << '`' << option.get_default_str() << '`';
  }
  page << " |\n";
}

/// `usage` is what is typed before the command's own arguments.
void write_command(const CLI::App& command, const std::string& path, std::string usage,
                   std::ostream& page) {
  const auto options = command.get_options([&](const CLI::Option* option) {
    return option != command.get_help_ptr() && kIsListed(option);
  });
  const auto parts = command.get_subcommands(kIsListed);
  bool has_optional = false;
  for (const CLI::Option* option : options) {
    if (option->get_required()) usage += ' ' + spelling_of(*option);
    has_optional = has_optional || !option->get_required();
  }
  if (parts.empty() || !options.empty()) {
    page << "\n## `" << path << "`\n\n"
         << as_sentence(command.get_description()) << "\n\n```text\n"
         << usage << (has_optional ? " [OPTION]…" : "") << (parts.empty() ? "" : " COMMAND …")
         << "\n```\n";
  }
  if (!options.empty()) page << "\n| Argument | Means | Default |\n|---|---|---|\n";
  for (const CLI::Option* option : options) write_option_row(*option, page);
  for (const CLI::App* part : parts)
    write_command(*part, path + ' ' + part->get_name(), usage + ' ' + part->get_name(), page);
}

}  // namespace

std::string markdown_reference(const CLI::App& app) {
  std::ostringstream page;
  page << "# Commands\n\nThis page is the output of `sinew reference`. Every command also takes "
          "`--help`.\n\n"
       << app.get_footer() << '\n';
  write_command(app, app.get_name(), app.get_name(), page);
  return page.str();
}

}  // namespace sinew::cli
