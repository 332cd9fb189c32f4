#pragma once

#include <stop_token>
#include <vector>

#include "core/parameters/wig.h"
#include "core/wig/drape/body_scale.h"
#include "core/wig/seat/hair_paths.h"

namespace sinew {

struct SeatOptions {
  /// Hair that was lower on the source aims for less.
  double clearance = parameters::SeatHair::kClearance.default_value;
  double keep_length = parameters::SeatHair::kKeepLength.default_value;
};

struct PosedLayer {
  const HairPaths& rest;
  const Geometry& posed;   ///< The same hair, roughly in place on the target.
  const Geometry& shaped;  ///< The same hair on the source, with the lengths and curls to keep.
  bool is_rigid;           ///< If so, it only turns, scales and moves.
};

/// The finish of a refit: seats roots on the target's real skin, as high over it as they were on
/// the source, and keeps hair out of the head, ears and shoulders.
///
/// Corrections are found strand by strand, but applied to all layers as one multilevel B-spline
/// field, so neighbours move together. Only the small remainder is applied to each strand alone.
/// The same bits at any thread count. There must be a layer. Throws InputError if an option is out
/// of range.
[[nodiscard]] std::vector<Geometry> seat_groom(const std::vector<PosedLayer>& layers,
                                               const Scalp& scalp, const ScalpPose& pose,
                                               const Collider& target, const BodyScale& scale = {},
                                               const SeatOptions& options = {},
                                               const std::stop_token& stop = {});

}  // namespace sinew
