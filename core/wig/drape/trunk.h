#pragma once

#include <optional>

#include "core/wig/head.h"

// How the body under a head is held.
namespace sinew {

/// Upright, and facing as the trunk does.
[[nodiscard]] Mat3 upright_rotation(const Head& head);

/// Up along the chest, and facing as it does. Nothing for a bare head.
[[nodiscard]] std::optional<Mat3> trunk_rotation(const Head& head);

/// How far a trunk that trails behind its head, as an animal's does, leans from the upright.
[[nodiscard]] Mat3 trunk_lean(const Head& head);

}  // namespace sinew
