#pragma once

#include <optional>

#include "core/anatomy/body.h"

namespace sinew {

/// The skull that a mesh would lie on, if it is only a scalp: rounded, but too open to enclose one.
[[nodiscard]] std::optional<Ball> skull_under_cap(const Surface& surface, const Body& body);

}  // namespace sinew
