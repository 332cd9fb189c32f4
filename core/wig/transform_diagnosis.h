#pragma once

#include <optional>
#include <string>

#include "core/geometry/remedy.h"
#include "core/wig/head.h"

namespace sinew {

struct TransformDiagnosis {
  std::string cause;  ///< A sentence.
  Remedy remedy;      ///< For the input "hair".
};

/// The change of units, axes or handedness that would put `hair` on `head`. None if no change fits
/// far better than the hair does as it is. With `may_move`, the hair may have been shifted too.
[[nodiscard]] std::optional<TransformDiagnosis> diagnose_transform(const Geometry& hair,
                                                                   const Head& head, bool may_move);

}  // namespace sinew
