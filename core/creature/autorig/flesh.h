#pragma once

#include <optional>
#include <vector>

#include "core/geometry/character.h"
#include "core/mesh/triangle_mesh.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

/// A cross-section of a limb.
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

  /// The cross-section through the point `through`, normal to the unit vector `along`. The first
  /// ray runs along the unit vector `across`. None unless skin within `reach` surrounds it.
  [[nodiscard]] std::optional<FleshSection> section(const Vec3& through, const Vec3& along,
                                                    const Vec3& across, double reach) const;

  /// The distance to the skin along a unit vector, or `reach` if that is less.
  [[nodiscard]] double depth(const Vec3& from, const Vec3& direction, double reach) const;

  CleanMesh clean;
  Eigen::VectorXd areas;        ///< Per vertex.
  std::vector<int> point;       ///< Per vertex: one of the user's points that it stands for.
  std::vector<int> main_joint;  ///< Per vertex: the joint with the most weight.
  std::vector<bool> is_rigid;   ///< Per vertex: its piece moves as one, as a prop does.
  std::vector<bool> is_loose;   ///< Per vertex: its piece is small, as an eyelash is.
  double size = 0;              ///< The skin's greatest length, in any direction.

 private:
  RayCaster ray_caster_;
};

}  // namespace sinew
