#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/implicit/field.h"
#include "core/parameters/implicit.h"

namespace sinew::implicit {

struct MaskTerm {
  std::string part;  ///< Empty means the whole body.
  Operation operation = Operation::kUnion;
  double offset = parameters::PartMasks::Term::kOffset.default_value;
};

struct Mask {
  std::string name;
  std::vector<MaskTerm> region;  ///< None means everywhere.
  std::vector<double> value = {1};
  double falloff = parameters::PartMasks::Mask::kFalloff.default_value;
};

/// `mesh` with a point attribute for each name among the masks. Each mask paints its value over
/// what is there, or else over zero. No masks means one for each part. Throws InputError for an
/// unknown part, or a value that does not fit.
[[nodiscard]] Geometry paint_masks(Geometry mesh, const Field& field, std::vector<Mask> masks,
                                   const std::stop_token& stop = {});

}  // namespace sinew::implicit
