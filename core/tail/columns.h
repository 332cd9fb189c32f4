#pragma once

#include <vector>

#include "core/tail/spokes.h"

namespace sinew::tail {

/// Row 1 holds the feathers' roots, and rows are a segment apart. They run on well past a spoke's
/// tip, since a feather on the inside of a bend needs more of them.
constexpr int kRows = kSegments * 4 / 3 + 3;

/// The lofted curves from root to tip. Positions are in tail lengths, from the tail's origin.
struct Columns {
  struct Joint {
    Vec3 position;
    Vec3 side;
  };

  int count = 0;
  double overhang = 0;  ///< The share of the fan by which they pass each outer spoke.
  /// The width that is added evenly across each row. It holds the outer feathers' vanes, and keeps
  /// a surface under spokes that coincide.
  double padding = 0;
  std::vector<Joint> joints;

  [[nodiscard]] Joint& at(int row, int column) { return joints[1L * row * count + column]; }
  [[nodiscard]] const Joint& at(int row, int column) const {
    return joints[1L * row * count + column];
  }
};

/// Blends the spokes' rotations, and carries them on past the outer ones, so every column keeps
/// its length. Throws InputError if two neighbours are nearly half a turn apart.
[[nodiscard]] Columns loft(const Spokes& spokes, double hub_radius, double overhang,
                           double padding);

struct March {
  Surroundings surroundings;
  Vec3 origin;
  double length;
};

/// The distances kept from the robe and from the ground, in tail lengths.
using Clearances = std::array<double, 2>;

/// Walks down each column, turning each segment away from what it nears and keeping its length.
[[nodiscard]] Columns march(Columns columns, const March& settings,
                            const Clearances& clearances = {});

/// The clearances that keep the feathers clear too, where the tail's face is turned to an obstacle.
[[nodiscard]] Clearances clearances_for(const Columns& marched, const March& settings,
                                        double thickness);

}  // namespace sinew::tail
