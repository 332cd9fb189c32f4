#pragma once

#include <string>

namespace sinew::server {

/// With a ? for each byte that is not UTF-8, which would make a whole message unreadable.
[[nodiscard]] std::string as_utf8(std::string text);

}  // namespace sinew::server
