#pragma once

#include <stop_token>

#include "core/wrap/placed_source.h"

namespace sinew {

/// All the source's points: the skin's where they were `wrapped` to, and the rest carried along.
/// Clothes and hair bend with the skin, a prop keeps its shape, and any other piece, such as an
/// eye, takes one affine map.
[[nodiscard]] Positions with_carried_parts(const WrapSide& source, const PlacedSource& placed,
                                           const Positions& wrapped, const std::stop_token& stop);

/// Whether a part in that role bends with the skin under it.
[[nodiscard]] constexpr bool is_pliant(Role role) {
  return role == Role::kWorn || role == Role::kHair || role == Role::kIgnored;
}

/// The points of a connected piece that are not of the skin, or a lone point that is in no face.
struct LoosePiece {
  std::vector<int> points;
  Role role = Role::kInner;
};
[[nodiscard]] std::vector<LoosePiece> loose_pieces(const WrapSide& source,
                                                   const std::vector<int>& skin_vertices);

}  // namespace sinew
