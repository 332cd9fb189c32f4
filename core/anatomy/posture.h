#pragma once

#include "core/anatomy/body.h"

// How a body is held, once its limbs are known.
namespace sinew {

/// The axes of a head that is bowed or raised, by the way that its neck and jaw leave it. `skull`
/// looks level. So do an animal and a hunchback, whose necks leave at any angle.
[[nodiscard]] Axes pitched_axes(const Body& body, const Skull& skull,
                                const std::map<std::string, Vec3>& landmarks);

/// Whether a body trails level behind its head, and does not stand. Its up axis may be wrong.
[[nodiscard]] bool lies_down(const Body& body, const Ball& skull,
                             const std::map<std::string, Vec3>& landmarks);

}  // namespace sinew
