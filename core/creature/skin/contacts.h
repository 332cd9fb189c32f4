#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/creature/skin/energy.h"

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

  /// The share of the free skin's area that is inside another limb's organs, which do not push it.
  [[nodiscard]] double overlap(const Positions& vertices) const;

 private:
  struct Floor {
    double height;  ///< Along the normal, from where the vertex was seen.
    double grip;    ///< 1 is solid, and less is a spring.
  };
  struct Escape {
    double slope;
    double ceiling;  ///< The most that a floor's height may be.
  };
  /// What a vertex has learnt of one organ, to save asking its surface again.
  struct Neighbour {
    int inner_body;
    double room;           ///< As that of Surroundings, for this organ alone.
    double home_distance;  ///< From where the vertex was carried to. NaN until it is needed,
    double home_slope;     ///< as this is.
  };
  struct Surroundings {
    Vec3 seen_at = Vec3::Zero();
    double slack = -1;  ///< With which the floors were found.
    double room = -1;   ///< It can move this far from there, and touch nothing.
    double depth = 0;
    int neighbour_count = 0;
  };
  /// Most vertices have none, so these lie apart and start with no values.
  struct Lists {
    std::array<Floor, 4> floors;
    std::array<Neighbour, 6> neighbours;
  };

  // An `index` is into the body's free vertices.
  void look_around(int index, const Vec3& position, double slack);
  void look_at_inner_bodies(int index, double slack);
  /// Updates `neighbour`, and adds its floor if that is within `slack`.
  void look_at(int index, Neighbour& neighbour, double clearance, double slack);
  void add_floor(int index, const Floor& floor);
  /// The distance from `surface` that a vertex gains for each unit that it rises from `position`.
  [[nodiscard]] double escape_slope(int vertex, const ClosestPointQuery& surface,
                                    const Vec3& position, double distance, double clearance) const;
  /// 0 for an organ of another limb: one that the vertex has no fat on, and whose own skin has
  /// turned far from this skin.
  [[nodiscard]] double kinship(int vertex, int inner_body) const;
  /// Judged from where the vertex was carried to. A push that fed on itself would snap, hand the
  /// vertex on from one organ to the next, or give the two solvers different places to settle.
  [[nodiscard]] Escape escape(int vertex, Neighbour& neighbour, const ClosestPointQuery& surface,
                              const Vec3& position, double distance, double clearance) const;

  const SkinBody& body_;
  const CarriedSkin& carried_;
  bool has_history_;
  // These have a value for each of the body's free vertices, or none if it has no organs.
  std::vector<Surroundings> around_;
  std::vector<std::uint8_t> floor_counts_;  // Apart, since every iteration reads them.
  std::unique_ptr<Lists[]> lists_;
};

}  // namespace sinew
