#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/creature/skin/energy.h"

namespace sinew {

/// Contact constraints that keep the skin out of the inner bodies in one pose, solved by Uzawa's
/// method. It keeps references to the body and the carried skin.
///
/// Skin is pushed along its own carried normal, and by distances alone. Those are continuous in the
/// pose, so nothing pops, whereas the nearest way out of a body flips at its medial axis. A body
/// acts only on skin that can leave it along that normal. Where a limb folds, skin enters the next
/// limb's bodies from outside, and is left alone: pushing it would crumple it.
class SkinContacts {
 public:
  /// With `has_history`, an inner body with no fat keeps hold of skin that it has pushed far.
  SkinContacts(const SkinBody& body, const CarriedSkin& carried, bool has_history);

  /// Collision detection: finds the floor that each nearby inner body sets for each vertex.
  void find(const Positions& vertices, const Eigen::VectorXd& pushes);

  /// The Uzawa update: changes each vertex's push, its Lagrange multiplier, by how far it is below
  /// its floors. That makes contact firm without changing the matrix.
  void resist(const SkinSystem& system, const Positions& vertices, Eigen::VectorXd& pushes) const;

  /// Moves what is still too deep straight out.
  void push_out(Positions& vertices);

  /// The furthest that a free vertex has sunk into an inner body, beyond its depth at rest.
  [[nodiscard]] double penetration(const Positions& vertices);

  /// The share of the free skin's area inside another limb's inner bodies, which do not push it.
  [[nodiscard]] double overlap(const Positions& vertices) const;

 private:
  /// A one-sided constraint on a vertex along its normal.
  struct Floor {
    double height;  ///< Along the normal, from where the vertex was seen.
    double grip;    ///< 1 is solid, and less is a spring.
  };
  struct Escape {
    double slope;    ///< See `escape_slope`.
    double ceiling;  ///< The most that a floor's height may be.
  };
  /// One vertex's cached queries of one inner body.
  struct Neighbour {
    int inner_body;
    double room;           ///< How far the vertex can move and not touch this body.
    double home_distance;  ///< The signed distance at the carried position. NaN until needed.
    double home_slope;     ///< The escape slope at the carried position. NaN until needed.
  };
  struct Surroundings {
    Vec3 seen_at = Vec3::Zero();  ///< Where the vertex was at its last query.
    double slack = -1;            ///< The margin within which floors were collected.
    double room = -1;             ///< How far it can move from `seen_at` and touch nothing.
    double depth = 0;
    int neighbour_count = 0;
  };
  /// A vertex's floors and neighbours. Most have none, so these are stored apart, uninitialised.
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
  /// From 1 down to 0 for an inner body of another limb: one that the vertex has no fat on, and
  /// whose own skin has rotated far from this skin.
  [[nodiscard]] double same_limb_share(int vertex, int inner_body) const;
  /// How the vertex can leave the body, judged at its carried position. Judged at its current one,
  /// a push would feed on itself: it would snap, hand the vertex from one body to the next, or give
  /// the two solvers different equilibria.
  [[nodiscard]] Escape escape(int vertex, Neighbour& neighbour, const ClosestPointQuery& surface,
                              const Vec3& position, double distance, double clearance) const;

  const SkinBody& body_;
  const CarriedSkin& carried_;
  bool has_history_;
  // These have a value for each of the body's free vertices, or none without inner bodies.
  std::vector<Surroundings> around_;
  std::vector<std::uint8_t> floor_counts_;  // Apart, since every iteration reads them.
  std::unique_ptr<Lists[]> lists_;
};

}  // namespace sinew
