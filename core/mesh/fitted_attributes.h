#pragma once

#include <optional>

#include "core/geometry/geometry.h"

// The attributes of geometry that has been fitted into another's space.
namespace sinew {

/// Whether `turn_directions` has anything to do.
[[nodiscard]] bool has_directions(const Geometry& rest);

/// Gives `fitted` the "velocity" of `rest` and, unless it is a mesh, its "normal", both turned by
/// `rotation`. A curve's normals then turn the least that follows its tangents.
void turn_directions(const Geometry& rest, const Mat3& rotation, Geometry& fitted);

/// Scales the lengths and velocities of `fitted` from its own "meters_per_unit" to the target's, if
/// both have one. A `factor` takes the place of that ratio. It then has the target's units.
void adopt_units(Geometry& fitted, const Geometry& target, std::optional<double> factor = {});

}  // namespace sinew
