#pragma once

#include <functional>
#include <stop_token>

#include "core/wrap/wrap_side.h"

namespace sinew {

/// Unmasks each cavity of the source's head that the target has too, in the same shape, as two
/// morphs of one base mesh do. To wrap one onto the other is then better than to carry it.
/// `map_at` roughly takes the source to the target around a vertex. Returns whether there was one.
bool unmask_like_cavities(WrapSide& source, WrapSide& target,
                          const std::function<Eigen::Affine3d(int)>& map_at,
                          const std::stop_token& stop);

}  // namespace sinew
