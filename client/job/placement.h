#pragma once

#include "core/geometry/remedy.h"
#include "core/geometry/space.h"
#include "sinew/v1/rig.pb.h"

namespace sinew::job {

/// How a file node's value was brought into its space.
struct Placement {
  v1::File file;
  Mat3 turn = Mat3::Identity();  ///< From the file's axes to `axes`. It follows any mirror.
  Axes axes;
  SpaceChange change;  ///< All that was done to it.
  std::string path;    ///< The file's own, or that of a frame which was read.
};

/// A server measures a remedy on the value that it was sent. This gives the fields that the file
/// node needs for it, allowing for what the node and its file already state. A field whose value is
/// an empty word must be cleared.
[[nodiscard]] Remedy restated(const Remedy& remedy, const Placement& placement);

}  // namespace sinew::job
