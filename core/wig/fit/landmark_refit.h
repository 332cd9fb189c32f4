#pragma once

#include "core/wig/fit/landmarks.h"
#include "core/wig/roots.h"

namespace sinew {

/// The method that curvenets replaced, kept for comparison. The landmarks, in order around the
/// hairline, cut a disc from each head. Both discs are mapped harmonically to the unit circle, each
/// root is looked up through it, and each strand moves rigidly with its root. Strands keep their
/// exact shape, but nothing keeps them apart or out of the head.
///
/// Throws InputError if `hair` is not curves, or the landmarks enclose no disc.
[[nodiscard]] Geometry refit_by_landmarks(const Geometry& hair, const Roots& roots,
                                          const Head& source, const Head& target,
                                          const LandmarkPairs& landmarks);

}  // namespace sinew
