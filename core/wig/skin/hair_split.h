#pragma once

#include "core/geometry/parts.h"
#include "core/wig/roots.h"

namespace sinew {

/// A layer's scalp hair, which moves in a shell, and the rest, which rides the skin: beards, brows,
/// lashes and fur. A strand, or a connected piece of cards, is never divided.
class HairSplit {
 public:
  HairSplit(const Geometry& hair, const Roots& roots, const Head& head);

  [[nodiscard]] bool has_skin_hair() const { return !skin_.elements.empty(); }
  /// Either may have no points.
  [[nodiscard]] Geometry scalp_hair(const Geometry& hair) const { return restricted(hair, scalp_); }
  [[nodiscard]] Geometry skin_hair(const Geometry& hair) const { return restricted(hair, skin_); }

  /// `hair` with the points of its two parts. Throws InputError if they are not those parts.
  [[nodiscard]] Geometry joined(const Geometry& hair, const Geometry& scalp,
                                const Geometry& skin) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  Subset scalp_;
  Subset skin_;
};

/// The points of each connected piece of cards, whose seams need not be welded.
[[nodiscard]] std::vector<std::vector<int>> card_pieces(const Geometry& cards);

}  // namespace sinew
