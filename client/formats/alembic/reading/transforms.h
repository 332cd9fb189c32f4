#pragma once

#include <Eigen/Geometry>

#include "client/formats/alembic/archive/archive.h"

namespace sinew::formats::alembic {

/// The high four bits of each byte of `.ops`.
enum class Operation { kScale, kTranslate, kRotate, kMatrix, kRotateX, kRotateY, kRotateZ };
constexpr int kOperationShift = 4;

/// Of an object's `.xform`. Between samples each operation's numbers are blended, and a matrix or
/// an axis and angle turn by the shortest way. Throws InputError if it is damaged.
[[nodiscard]] Eigen::Affine3d local_transform(const Property& xform, Moment moment);

/// Whether its parent's transform applies too.
[[nodiscard]] bool inherits(const Property& xform, Moment moment);

}  // namespace sinew::formats::alembic
