#pragma once

#include <array>
#include <functional>
#include <stop_token>

#include "core/implicit/lattice.h"
#include "core/implicit/tape.h"

namespace sinew::implicit {

/// A cube of samples, whose side is eight times a power of two.
struct Block {
  Eigen::Vector3i corner;
  int side;
};

/// Z runs fastest, and X slowest.
using BlockValues = std::array<float, 512>;

/// What one thread makes of the blocks that it is given, in order.
class BlockSink {
 public:
  virtual ~BlockSink() = default;
  /// The field is negative throughout it.
  virtual void add_inside(const Block& block) = 0;
  /// The surface may pass through these eight cubed samples, or next to them. All are finite.
  virtual void add_sampled(const Block& block, const BlockValues& values) = 0;
};

/// Finds where a field changes sign, by interval arithmetic on ever smaller blocks, and samples it
/// there. It never trusts the field's size, so one that is no distance costs time but no surface.
///
/// `new_sink` is called in a fixed order, once for each share of the work. Throws InputError,
/// naming `source`, if the field is NaN, or if the work would pass the limits.
void sample_near_surface(const Tape& tape, const Lattice& lattice, const std::string& source,
                         const std::function<BlockSink&()>& new_sink, const std::stop_token& stop);

}  // namespace sinew::implicit
