#pragma once

#include "client/formats/format.h"

namespace sinew::formats {

/// What becomes of an asset's skeleton, morphs and clips.
enum class RigFate {
  kKept,
  kBaked,  ///< Its poses were asked for, so it is no loss.
  kLost,
};

/// Names what the reader of `asset` saw, and a file that is written anew will lack.
void warn_of_losses(const Geometry& geometry, const Asset& asset, RigFate fate,
                    const Writing& writing);

/// Names the animation of `asset` that its own file loses when it is given new points.
void warn_of_lost_motion(const Asset& asset, const Writing& writing);

/// Names those that its writer did not take.
void warn_of_lost_attributes(const Geometry& geometry, const AttributeSource& attributes,
                             const Writing& writing);

}  // namespace sinew::formats
