#pragma once

#include "core/tail/feather.h"
#include "core/tail/instances.h"

namespace sinew::tail {

/// The faces and attributes of all the feathers, in the order of their ids, but no points.
/// Throws InputError if there would be too many.
[[nodiscard]] Geometry cloned_faces(const Feather& feather, const Roster& roster, int count);

/// The same for their curves of joints.
[[nodiscard]] Geometry cloned_curves(const Roster& roster, const Layout& layout);

}  // namespace sinew::tail
