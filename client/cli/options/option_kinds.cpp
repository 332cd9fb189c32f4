#include "client/cli/options/option_kinds.h"

namespace sinew::cli {

bool takes_value(const CLI::Option& option) { return option.get_items_expected_max() > 0; }

// CLI11 tells of an option's checks only in its type name, as in "STYLE:{auto,bar}".
std::string value_name(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t bracket = type.find(']');  // As in "UID[:GID]".
  const std::size_t colon = type.find(':');
  return type.substr(0, type.find('[') < colon ? type.find(':', bracket) : colon);
}

std::vector<std::string> choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t start = type.find(":{");
  if (start == std::string::npos) return {};
  return CLI::detail::split(type.substr(start + 2, type.find('}', start) - start - 2), ',');
}

}  // namespace sinew::cli
