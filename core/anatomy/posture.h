#pragma once

#include "core/anatomy/body.h"

// How a body carries its head.
namespace sinew {

/// Where an animal's neck is as thick as its head, any ball along it would do. The cranium's is the
/// last before the muzzle. Any other skull stays as it is.
[[nodiscard]] Ball foremost_skull(const Body& body, const Skull& skull);

/// The axes of a head that is bowed or raised, by the way that its neck and jaw leave it. `skull`
/// looks level. So does a hunchback, and an animal unless its muzzle is raised, since their necks
/// leave at any angle.
[[nodiscard]] Axes pitched_axes(const Body& body, const Skull& skull,
                                const std::map<std::string, Vec3>& landmarks);

/// Whether a body trails level behind its head, and does not stand. Its up axis may be wrong.
[[nodiscard]] bool lies_down(const Body& body, const Ball& skull,
                             const std::map<std::string, Vec3>& landmarks);

}  // namespace sinew
