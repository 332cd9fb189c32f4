#pragma once

#include <array>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/implicit/expression/tape.h"
#include "core/implicit/meshing/lattice.h"

namespace sinew::implicit {

constexpr int kBlockSide = 8;

/// A cube of a lattice's samples.
struct SampledBlock {
  /// Sets `inside` from `values`.
  void mark_inside();

  Eigen::Vector3i corner;               ///< A multiple of the side.
  std::array<float, 512> values;        ///< Finite. Z runs fastest, and X slowest.
  std::array<std::uint8_t, 64> inside;  ///< For each row along Z, a bit for each negative value.
};

using SampledBlocks = std::vector<std::unique_ptr<SampledBlock>>;

/// Finds where a field changes sign, by interval arithmetic on an octree, and samples it there.
/// It assumes no Lipschitz bound, so a field that is no distance costs time but loses no surface.
///
/// Gives every block with a corner of a cell that the surface crosses, along a space-filling curve.
/// The lattice's outermost samples count as outside. Throws InputError, naming `source`, if the
/// field is NaN, or if the work would pass the limits.
[[nodiscard]] SampledBlocks sample_near_surface(const Tape& tape, const Lattice& lattice,
                                                const std::string& source,
                                                const std::stop_token& stop);

}  // namespace sinew::implicit
