#pragma once

#include "core/wig/head.h"
#include "core/wrap/surface_samples.h"

namespace sinew {

/// `sample_surface` of a head's skin, without what faces inwards, such as the inside of a mouth.
/// `frame` is about as large as the head is wide.
[[nodiscard]] SurfaceSamples exposed_samples(const Head& head, const Similarity& frame,
                                             const Eigen::AlignedBox3d& region, double spacing);

}  // namespace sinew
