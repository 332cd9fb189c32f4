#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/geometry/report.h"
#include "core/implicit/circuits/nest.h"

namespace sinew::implicit {

/// A nest in one frame. It does not own what it points to.
struct PosedNest {
  const Nest* nest;
  const Geometry* surface;  ///< What the nest fills, in this frame. It may be empty.
  Mat3 turn = Mat3::Identity();
  double presence = 1;                ///< Scales its widths.
  const Geometry* carried = nullptr;  ///< At rest. It moves as the nest does.
};

struct CircuitOptions {
  std::uint32_t seed = 0;
  double min_depth = 0.08;  ///< This and the next are shares of the thickness, from 0 to 1.
  double max_depth = 0.45;
  double carve = 0.35;   ///< The share of a curve that shows at once. From 1 on, it shows whole.
  double speed = 0.5;    ///< Cycles per second of the fastest curve.
  double width = 0.008;  ///< A diameter, as a share of the nest's rest thickness.
};

struct CarvedCircuits {
  /// With "id" and "nest", and per point "along", "width", "velocity" and "ray_multiplier".
  Geometry curves;
  /// The merged geometry that the present nests carry, with "nest" and "velocity".
  Geometry carried;
};

/// The travelling pieces of the nests' curves at one time, all inside `body`, whose
/// "ray_multiplier" scales their depth if it has one. Reports the share that had to be cut out.
/// Throws InputError if a mesh is wide open, or an option is out of range.
[[nodiscard]] CarvedCircuits carve_circuits(const Geometry& body,
                                            const std::vector<PosedNest>& nests, double seconds,
                                            const CircuitOptions& options, Report& report,
                                            const std::stop_token& stop = {});

}  // namespace sinew::implicit
