#pragma once

#include <optional>

#include "core/geometry/character.h"

namespace sinew::job {

/// How a file numbers its frames.
struct Timing {
  double start_frame = 1;                   ///< Of a clip's time 0.
  std::optional<double> frames_per_second;  ///< Of a USD file that moves.
  double seconds = 0;  ///< How long its stage lasts, which may be past its last key.
};

/// Holds a clip that ends before `seconds` until then, by one more key.
void lengthen_clip(Character& character, double seconds);

/// Moves a clip's time 0 from frame 1 to `frame`. Throws InputError if that is too far for its keys
/// to keep their precision, or the rate is out of range.
void start_clip_at(Character& character, double frame, double frames_per_second);

}  // namespace sinew::job
