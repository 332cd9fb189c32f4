#pragma once

#include "core/anatomy/body.h"

namespace sinew {

/// The landmarks of the neck, trunk and limbs, as far as the body has them. A bare head has none.
[[nodiscard]] std::map<std::string, Vec3> body_landmarks(const Surface& surface, const Body& body,
                                                         const Skull& skull);

}  // namespace sinew
