#pragma once

#include <cstdint>
#include <vector>

#include "core/wrap/character/body_proxy.h"

namespace sinew {

/// A limb, a finger or a toe.
struct Extremity {
  int tip = 0;
  double start = 0;  ///< The level at which it parts from the nearest of its fellows.
  double length = 0;
  std::vector<Extremity> digits;  ///< None, or two and more. One has the limb's own tip.
};

/// A loop around the body at one level.
struct Ring {
  Vec3 centre;
  double radius;
};

/// The moments of a band of vertices.
class RingSum {
 public:
  /// `origin` is any place nearby.
  explicit RingSum(Vec3 origin) : origin_(std::move(origin)) {}

  void add(const BodyProxy& proxy, int vertex, double share);
  [[nodiscard]] bool is_empty() const { return total_ == 0; }
  /// The shares fell to zero over `width` to each side.
  [[nodiscard]] Ring ring(double width, double least_radius) const;

 private:
  Vec3 origin_;
  Vec3 sum_ = Vec3::Zero();
  double squares_ = 0;
  double total_ = 0;
};

/// The merge tree of geodesic distance from the crown, which is called the level. Its branches are
/// the limbs and the digits, in any pose, and even where they touch.
class LimbTree {
 public:
  /// A bit for each of some tips.
  using Tips = std::uint64_t;

  explicit LimbTree(const CharacterSurface& of);

  /// Takes stubbier branches for limbs too, up to `count` in all, since another body has so many.
  void seek_limbs(std::size_t count);

  /// For each vertex, which of `tips` lie beyond it. A side branch has none.
  [[nodiscard]] std::vector<Tips> tips_beyond(const std::vector<int>& tips) const;

  /// On the way from the crown to `tip`, at `level`, and blurred over `width` to each side.
  [[nodiscard]] Ring ring(int tip, double level, double width) const;
  /// At a share of the extremity's length.
  [[nodiscard]] Ring ring(const Extremity& extremity, double share) const {
    return ring(extremity.tip, extremity.start + share * extremity.length, 0.15 * extremity.length);
  }

  const CharacterSurface& character;
  BodyProxy proxy;
  Eigen::VectorXd levels;
  double height = 0;       ///< The greatest level of a limb.
  std::vector<int> order;  ///< The vertices, by falling level.
  std::vector<int> below;  ///< Each vertex's parent in the tree. The crown is its own.
  std::vector<Extremity> limbs;

 private:
  struct Branch {
    int tip;
    int saddle;
    double length;
    bool is_slender;
  };
  void find_branches();
  [[nodiscard]] std::vector<Extremity> extremities(const std::vector<int>& tips) const;
  /// The limb that the branch is a digit of, or -1. `beyond` is that of the limbs' tips.
  [[nodiscard]] int limb_with_digit(const Branch& branch, const std::vector<Tips>& beyond) const;
  void add_limbs(std::size_t count, bool takes_stubs);
  void find_digits(const std::vector<Tips>& beyond);

  std::vector<Branch> branches_;  // Longest first.
};

}  // namespace sinew
