#pragma once

#include <stop_token>
#include <vector>

#include "core/wig/lattice.h"
#include "core/wig/roots.h"
#include "core/wig/scalp.h"
#include "core/wig/strand_mender.h"

namespace sinew {

struct SeatOptions {
  /// The height over the skin that lifted hair aims for, as a share of the scalp's size, in
  /// (0, 0.5]. Hair that was lower on the source aims for less.
  double clearance = 0.03;
  /// From 0 to 1: how much of the stretch that a differently shaped head gave the strands is taken
  /// back out of them.
  double keep_length = 0.5;
};

/// The finish of a refit: seats roots on the target's real skin, as high over it as they were on
/// the source, and keeps hair out of the head, ears and shoulders.
///
/// Corrections are found strand by strand, but applied as a smooth field of space, so neighbours
/// move together. Only the small remainder is applied to each strand alone.
class Seating {
 public:
  Seating(const Geometry& hair, const Roots& roots, const Head& source, const Scalp& scalp);

  /// `hair` is the bound hair, roughly in place on `target`, and `scalp` a pose of the bound scalp.
  /// The same bits at any thread count. Throws InputError if an option is out of range.
  [[nodiscard]] Geometry evaluate(const Geometry& hair, const ScalpPose& scalp, const Head& target,
                                  const SeatOptions& options = {},
                                  const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  struct Path {
    int begin;  // In `point_of_slot_` and `rest_`.
    int end;
    std::optional<Anchor> root;
  };
  struct Pass;

  void add_paths(const Roots& roots, const Scalp& scalp);
  void measure_rest(const Head& source);
  [[nodiscard]] double root_scale(const ScalpPose& scalp) const;
  [[nodiscard]] Points smooth_correction(const Pass& pass) const;
  void cover_crown(const Vec3& crown, double scale, Points& points) const;

  Geometry hair_;
  double size_;
  double crown_gap_ = 0;     // From the top of the source to the nearest hair.
  std::vector<Path> paths_;  // Root first. A vertex of a card is a path of one point.
  std::vector<int> point_of_slot_;
  std::vector<RestPoint> rest_;
  std::vector<int> sampled_paths_;  // Enough of them to find the field from.
  std::vector<int> sample_starts_;
  Points sample_rest_;
  std::vector<Lattice> lattices_;  // Coarse, then fine.
};

}  // namespace sinew
