#pragma once

#include "core/wig/roots.h"

namespace sinew {

/// Gives attached strands "root_face_uv": where each root lies within its "root_face" of `head`.
/// u runs from the face's first corner to its second, and v from the first to the last. A quad is
/// bilinear, and any other face is measured along those two edges.
void set_face_coordinates(Geometry& hair, const Roots& roots, const Geometry& head);

}  // namespace sinew
