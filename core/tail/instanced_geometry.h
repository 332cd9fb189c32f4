#pragma once

#include "core/tail/feather.h"
#include "core/tail/instances.h"

namespace sinew::tail {

/// The faces and attributes of all the feathers, in the order of their ids, but no points.
/// Throws InputError if there would be too many.
[[nodiscard]] Geometry instanced_faces(const Feather& feather, const FeatherInstances& instances,
                                       int count);

/// The curves of joints of all the feathers, in the order of their ids, but no points.
[[nodiscard]] Geometry instanced_curves(const FeatherInstances& instances, const Layout& layout);

}  // namespace sinew::tail
