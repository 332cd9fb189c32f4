#pragma once

#include <optional>
#include <vector>

#include "core/creature/skin.h"
#include "core/creature/skin/capsule.h"
#include "core/spatial/closest_point.h"

namespace sinew {

/// One connected piece of one object beneath the skin, such as a muscle or a bone.
struct InnerBody {
  int beneath = 0;          ///< The index of the user's mesh that it is from.
  std::vector<int> points;  ///< Each vertex's point in that mesh.
  TriangleMesh rest;
  std::vector<int> twins;  ///< See `twin_edges`. Empty if it is closed.
  double weight = 1;

  [[nodiscard]] bool is_open() const { return !twins.empty(); }
};

struct PosedInnerBody {
  Positions vertices;
  Eigen::AlignedBox3d box;
  Capsule capsule;
  std::optional<ClosestPointQuery> surface;  ///< None if it has collapsed.
};

/// Closed bodies are wound outwards, and open ones towards the nearest of the `skin`'s vertices.
/// Throws InputError for a weight out of range, or something that has points but no faces.
[[nodiscard]] std::vector<InnerBody> find_inner_bodies(const std::vector<Beneath>& beneath,
                                                       const TriangleMesh& skin);

/// `beneath` has the points of each of the user's meshes.
[[nodiscard]] std::vector<PosedInnerBody> pose_inner_bodies(
    const std::vector<InnerBody>& inner_bodies, const std::vector<Positions>& beneath);

}  // namespace sinew
