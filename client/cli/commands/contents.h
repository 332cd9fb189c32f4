#pragma once

#include <optional>
#include <vector>

#include "client/formats/format.h"
#include "client/job/spaces.h"
#include "wire/playback.h"

namespace sinew::cli {

/// All that a geometry file holds, as it is stored.
struct Contents {
  std::vector<Geometry> kinds;  ///< Its faces, its curves and its points, of those that it has.
  formats::Asset asset;
  std::optional<Nurbs> nurbs;
  job::Space space;
  std::vector<double> frames;  ///< At which it has samples, if it moves.
  /// From its first frame to its last, if it moves. A USD stage's own range counts too.
  std::optional<wire::FrameSpan> span;
  double frames_per_second = 24;
};

/// Of a sequence, `path` is one frame.
[[nodiscard]] Contents read_contents(const v1::File& file, const std::string& path,
                                     formats::Warnings& warnings);

/// "mesh", "curves" or "points".
[[nodiscard]] std::string kind_name(Kind kind);

}  // namespace sinew::cli
