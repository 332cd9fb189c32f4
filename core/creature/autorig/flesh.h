#pragma once

#include <optional>
#include <vector>

#include "core/geometry/character.h"
#include "core/mesh/triangle_mesh.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

/// A cut across a limb.
struct FleshSection {
  Vec3 centre;
  double radius = 0;  ///< The median distance from the centre to the skin.
};

/// A character's welded mesh at rest, measured from inside. Rays stop at the innermost layer, so
/// clothes, holes and overlaps do not mislead it.
class Flesh {
 public:
  /// Throws InputError if no face of the character bends with its joints.
  explicit Flesh(const Character& character);

  /// The cut at `through`, across the unit vector `along`, starting its rays from the unit vector
  /// `across`. None unless skin within `reach` surrounds it.
  [[nodiscard]] std::optional<FleshSection> section(const Vec3& through, const Vec3& along,
                                                    const Vec3& across, double reach) const;

  /// The distance to the skin along a unit vector, or `reach` if that is less.
  [[nodiscard]] double depth(const Vec3& from, const Vec3& direction, double reach) const;

  CleanMesh clean;
  // These have a value for each vertex.
  Eigen::VectorXd areas;
  std::vector<int> point;       ///< One of the user's points that it stands for.
  std::vector<int> main_joint;  ///< The one with the most weight.
  std::vector<bool> is_rigid;   ///< Its whole piece moves as one, as a prop does.
  std::vector<bool> is_loose;   ///< Its piece is a small one, such as an eyelash or a strap.
  double size = 0;              ///< The skin's greatest length, in any direction.

 private:
  RayCaster ray_caster_;
};

}  // namespace sinew
