#pragma once

#include <string>
#include <vector>

namespace sinew::usd {

/// Every file that these stages name, however deep. A stage that is damaged names none.
[[nodiscard]] std::vector<std::string> dependencies_of(const std::vector<std::string>& stages);

}  // namespace sinew::usd
