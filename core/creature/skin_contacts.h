#pragma once

#include <array>
#include <vector>

#include "core/creature/skin_energy.h"

namespace sinew {

/// Keeps the skin out of the organs in one pose. It refers to both of its arguments.
///
/// Skin is pushed along its own carried normal, and by distances alone. Those are continuous in the
/// pose, so nothing pops, whereas the nearest way out of an organ flips at its core. An organ grips
/// only skin that gets clear of it that way. Where a limb folds, skin enters the next limb's organs
/// from outside, and is left alone: pushing it would crumple it.
class SkinContacts {
 public:
  /// With `has_history`, an organ with no fat keeps hold of skin that it has pushed far.
  SkinContacts(const SkinBody& body, const CarriedSkin& carried, bool has_history);

  /// Finds how high the organs near each vertex want it.
  void find(const Positions& vertices, const Eigen::VectorXd& pushes);

  /// Grows or shrinks the push on each vertex by how far it is too low: Uzawa's method, which makes
  /// contact firm without changing the matrix.
  void resist(const SkinSystem& system, const Positions& vertices, Eigen::VectorXd& pushes) const;

  /// Moves what is still too deep straight out.
  void push_out(Positions& vertices);

  /// The furthest that a free vertex has sunk into an organ beneath it, beyond its depth at rest.
  [[nodiscard]] double penetration(const Positions& vertices);

 private:
  struct Floor {
    double height;  ///< Along the normal, from where the vertex was seen.
    double grip;    ///< 1 is solid, and less is a spring.
  };
  struct Escape {
    double slope;
    double ceiling;  ///< The most that a floor's height may be.
  };
  struct Surroundings {
    Vec3 seen_at = Vec3::Zero();
    double room = -1;  ///< It can move this far from there, and touch nothing.
    double depth = 0;
    int count = 0;
    std::array<Floor, 4> floors;

    void add(const Floor& floor);
  };

  void look_around(int vertex, const Vec3& position, double slack);
  /// The distance from `surface` that a vertex gains for each unit that it rises from `position`.
  [[nodiscard]] double escape_slope(int vertex, const Surface& surface, const Vec3& position,
                                    double distance, double clearance) const;
  /// 0 for an organ of another limb: one that the vertex has no fat on, and whose own skin has
  /// turned far from this skin.
  [[nodiscard]] double kinship(int vertex, int organ) const;
  /// Judged from where the vertex was carried to. A push that fed on itself would snap, hand the
  /// vertex on from one organ to the next, or give the two solvers different places to settle.
  [[nodiscard]] Escape escape(int vertex, int organ, const Surface& surface, const Vec3& position,
                              double distance, double clearance) const;

  const SkinBody& body_;
  const CarriedSkin& carried_;
  bool has_history_;
  std::vector<Surroundings> around_;
};

}  // namespace sinew
