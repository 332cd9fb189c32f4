#pragma once

#include <optional>
#include <vector>

#include "core/anatomy/face/face.h"
#include "core/wig/cranium.h"

namespace sinew {

/// Where hair grows. Between the others lies a margin, whose hair may be of either kind.
enum class Zone { kScalp, kFace, kBody, kUnsure };

/// Tells the zone of a place near a character: by the features of its face, or else by its cranium.
class SkinZones {
 public:
  /// Keeps a reference to `head`.
  explicit SkinZones(const Head& head);

  [[nodiscard]] Zone operator()(const Vec3& position) const;

  /// 1 on the head and under its jaw, and 0 from the shoulders on.
  [[nodiscard]] double head_share(const Vec3& position) const;

 private:
  Cranium cranium_;
  std::vector<Vec3> lids_;
  std::optional<Similarity> to_face_;
  double ear_depth_ = 0;  // Behind the bridge of the nose, in the face's frame.
};

}  // namespace sinew
