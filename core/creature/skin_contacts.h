#pragma once

#include <array>
#include <vector>

#include "core/creature/skin_body.h"

namespace sinew {

/// Keeps the skin out of the organs in one pose. It refers to both of its arguments.
///
/// An organ pushes only on skin that it lies beneath. Where a limb folds, skin passes into the next
/// limb's organs from outside, and is left alone: pushing it would crumple it. The grip fades from
/// one case to the other, so nothing pops.
class SkinContacts {
 public:
  /// With `has_history`, an organ with no fat keeps hold of skin that it has pushed far.
  SkinContacts(const SkinBody& body, const CarriedSkin& carried, bool has_history);

  /// Finds the tangent planes of the organs near each vertex.
  void find(const Positions& vertices, const Positions& pushes);

  /// Grows or shrinks the push on each vertex by how far it is behind its planes: Uzawa's method,
  /// which makes contact firm without changing the matrix.
  void resist(const Positions& vertices, Positions& pushes) const;

  /// Moves what is still too deep straight out.
  void push_out(Positions& vertices);

  /// The furthest that a free vertex has sunk into an organ beneath it, beyond its depth at rest.
  [[nodiscard]] double penetration(const Positions& vertices);

 private:
  struct Plane {
    Vec3 normal;
    double excess;  ///< Of the distance over the clearance, where the vertex was seen.
    double grip;
  };
  struct Surroundings {
    Vec3 seen_at = Vec3::Zero();
    double room = -1;  ///< It can move this far from there, and touch nothing.
    double depth = 0;
    int count = 0;
    std::array<Plane, 4> planes;
  };

  void look_around(int vertex, const Vec3& position, double slack);
  [[nodiscard]] double facing(int vertex, const Surface& surface, const SurfacePoint& foot) const;
  [[nodiscard]] double grip(int vertex, int organ, const Surface& surface,
                            const SurfacePoint& foot) const;

  const SkinBody& body_;
  const CarriedSkin& carried_;
  bool has_history_;
  std::vector<Surroundings> around_;
};

}  // namespace sinew
