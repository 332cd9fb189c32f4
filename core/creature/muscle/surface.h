#pragma once

#include <array>
#include <string>

#include "core/geometry/nurbs.h"

namespace sinew {

/// Control rings along a muscle: a cubic with clamped, even knots.
constexpr int kMuscleRings = 15;
using RingValues = std::array<double, kMuscleRings>;
using RingVectors = std::array<Vec3, kMuscleRings>;

/// The parameter at which each ring has most effect, from 0 to 1.
[[nodiscard]] const RingValues& ring_shares();

/// The approximate maximum of the spline with these control values.
[[nodiscard]] double spline_peak(const RingValues& values);

/// Each ring is the ellipse centre + up cos θ + side sin θ, and so is every section between them.
/// side × up points from origin to insertion. The first and last rings have no size.
struct MuscleRings {
  RingVectors centre;
  RingVectors up;
  RingVectors side;

  /// The exact volume that the surface encloses.
  [[nodiscard]] double volume() const;
  /// Scales each ring by 1 + σ `bulge`, with the σ that gives `wanted`, as far as a muscle can thin
  /// or swell. Returns the volume reached.
  double swell_to(double wanted, const RingValues& bulge);
  /// Whether it bends more tightly than it is thick, so that the surface crosses itself.
  [[nodiscard]] bool folds() const;
  /// For each ring, the factor on its size that would keep it clear of folding: 1 if it is clear.
  [[nodiscard]] RingValues room_to_bend() const;

  [[nodiscard]] NurbsSurface surface(std::string name) const;
};

}  // namespace sinew
