#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/geometry/report.h"
#include "core/implicit/circuits/nest.h"
#include "core/parameters/implicit.h"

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
  double min_depth = parameters::Circuits::kMinDepth.default_value;
  double max_depth = parameters::Circuits::kMaxDepth.default_value;
  double carve = parameters::Circuits::kCarve.default_value;
  double speed = parameters::Circuits::kSpeed.default_value;
  double width = parameters::Circuits::kWidth.default_value;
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
