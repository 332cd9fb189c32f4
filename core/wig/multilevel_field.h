#pragma once

#include <span>
#include <vector>

#include "core/wig/lattice.h"

namespace sinew {

/// A smooth displacement field that is fitted to scattered moves, by multilevel B-spline
/// approximation: Lee, Wolberg and Shin, 1997. It starts at zero.
class MultilevelField {
 public:
  /// Its lattices cover `box`, with cells of `size` times each of `cells`, from coarse to fine.
  MultilevelField(const Eigen::AlignedBox3f& box, std::span<const double> cells, double size);

  /// Adds a fit of the first `levels` lattices to the `moves` at `places`, and returns what it
  /// gives there. The fourth number of a move is its weight. Under about 1, the field fades.
  Points add(Eigen::Matrix4Xf moves, const Points& places, std::size_t levels);

  /// Adds the field at `places` to `points`.
  void displace(const Points& places, Points& points) const;

 private:
  std::vector<Lattice> lattices_;
  std::vector<Lattice::Field> fields_;
};

}  // namespace sinew
