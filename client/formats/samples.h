#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry/character.h"

// What a file that has frames is asked for, and gives.
namespace sinew::formats {

struct SampleQuery {
  std::string prim;  ///< Takes only what is under it. Empty means all.
  Kind preferred = Kind::kMesh;
  /// Frames, which in USD are time codes. None means the file's start.
  std::vector<double> times;
};

struct Samples {
  std::vector<Geometry> samples;  ///< One per time, in the scene's space, with skinning applied.
  std::vector<double> authored_times;  ///< At which anything that was read has a sample.
  double frames_per_second = 24;
  std::vector<double> range;  ///< The first and last frames that the file declares, or nothing.
};

struct Stage {
  double frames_per_second = 24;
  std::optional<double> meters_per_unit;  ///< Where a format must declare one, it is then 1.
  bool is_animated = false;               ///< If not, its one frame is written as a still.
};

struct TimedCharacter {
  Character character;
  double start_frame = 1;  ///< Of its clip's time 0: the stage's start, or else its first sample.
  double frames_per_second = 24;
  double end_frame = 1;  ///< The stage's end, or else `start_frame`.
};

}  // namespace sinew::formats
