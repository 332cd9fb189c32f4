#pragma once

#include <stop_token>
#include <vector>

#include "core/wig/seat/hair_paths.h"

namespace sinew {

struct SeatOptions {
  /// The height over the skin that lifted hair aims for, as a share of the scalp's size, in
  /// (0, 0.5]. Hair that was lower on the source aims for less.
  double clearance = 0.03;
  /// From 0 to 1: how much of the stretch that a differently shaped head gave the strands is taken
  /// back out of them.
  double keep_length = 0.5;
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
                                               const Head& target, const SeatOptions& options = {},
                                               const std::stop_token& stop = {});

}  // namespace sinew
