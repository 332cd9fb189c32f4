#pragma once

#include "core/anatomy/layers.h"

namespace sinew {

/// For each piece: whether it may be of the body, or over its head. A floor or a sword is not.
[[nodiscard]] std::vector<bool> body_pieces(const Surface& surface);

/// Whether a piece is large and has no inside, as a cape.
[[nodiscard]] bool is_sheet(const Surface& surface, const Body& body, int piece);

/// Of each piece, once the head is known.
[[nodiscard]] std::vector<Role> piece_roles(const Surface& surface, const Body& body,
                                            const HeadLayers& layers);

}  // namespace sinew
