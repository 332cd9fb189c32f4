#pragma once

#include <optional>

#include "core/base/similarity.h"
#include "core/geometry/report.h"
#include "core/wig/roots.h"

namespace sinew {

/// Finds the places on a head whose UV stands for another place too.
class UvOverlaps {
 public:
  explicit UvOverlaps(const Head& head);

  [[nodiscard]] bool is_ambiguous(const SurfacePoint& place) const;
  [[nodiscard]] std::size_t byte_size() const { return kBytesPerTriangle * flat_.triangle_count(); }

 private:
  static constexpr std::size_t kBytesPerTriangle = 200;  // An estimate, with the BVH.

  TriangleMesh flat_;
  std::optional<RayCaster> rays_;
};

/// Records where refitted curves stand on their new head. Each strand gets "root_face" and, if the
/// head has UVs, "root_uv"; each point gets its "rest_position". A root UV from the source is kept
/// as "source_root_uv", so that the wig's own textures still apply, and Unreal's and Blender's
/// names for it take the new one. Cards come back unchanged.
///
/// `hair` is on `head`, both at rest, and `roots` are those of the same hair on its source.
/// Warns of roots whose UV stands for another place on the head too.
[[nodiscard]] Geometry attach(const Geometry& hair, const Roots& roots, const Head& head,
                              const UvOverlaps& overlaps, Report& report);

/// The Procrustes fit from `rest` to `hair`. It uses the roots, or all points if there are fewer
/// than three roots.
[[nodiscard]] Similarity overall_motion(const Geometry& rest, const Roots& roots,
                                        const Geometry& hair);

}  // namespace sinew
