#pragma once

#include <array>
#include <vector>

#include "core/anatomy/body.h"

namespace sinew {

/// The share of a straight limb, from its root to its finger or toe, at which it is hinged.
constexpr double kHingeShare = 0.41;

/// A limb that has no name yet.
struct Limb {
  Vec3 root;
  Vec3 middle;
  Vec3 tip;
  double size = 0;  ///< Its area or its volume, to compare with others that were found with it.
  bool is_flat = false;

  [[nodiscard]] double length() const { return (middle - root).norm() + (tip - middle).norm(); }
};

struct Limbs {
  std::vector<std::array<Limb, 2>> pairs;  ///< Left, then right.
  std::vector<Limb> singles;
  bool are_jointed = false;
};

/// Where limbs are sought from.
struct Trunk {
  int head = 0;      ///< In the body's tree.
  int thickest = 0;  ///< The same, for a creature that is all head.
  Vec3 left;
};

/// Straight steps through some places.
class Polyline {
 public:
  explicit Polyline(std::vector<Vec3> places);

  [[nodiscard]] double length() const { return distances_.back(); }
  /// How far along it one of its places is.
  [[nodiscard]] double distance_of(std::size_t place) const { return distances_[place]; }
  /// Its ends hold beyond them.
  [[nodiscard]] Vec3 at(double distance) const;
  [[nodiscard]] double gap_to(const Vec3& position) const;
  /// The median depth of a solid along it, between two shares of its length.
  [[nodiscard]] double girth(const Solid& solid, double from, double to) const;

 private:
  std::vector<Vec3> places_;
  std::vector<double> distances_;
};

/// The branches of the body's tree that have air around them.
[[nodiscard]] Limbs medial_limbs(const Body& body, const Skull& skull, const Trunk& trunk);

/// The chains of a skeleton's joints that move skin. None if the surface has no skeleton.
[[nodiscard]] Limbs jointed_limbs(const Surface& surface, const Body& body, const Skull& skull,
                                  const Trunk& trunk);

}  // namespace sinew
