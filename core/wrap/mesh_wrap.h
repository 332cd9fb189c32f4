#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/geometry/report.h"
#include "core/parameters/wrap.h"

namespace sinew {

enum class WrapMode { kRelax, kAffine };

/// It does not own its geometry.
struct WrapOptions {
  WrapMode mode = WrapMode::kRelax;
  /// Both or neither: points paired by their "name" attribute, or else in order.
  const Geometry* source_landmarks = nullptr;
  const Geometry* target_landmarks = nullptr;
  /// Faces, cut from the source, that follow their neighbours and are not drawn to the target.
  const Geometry* source_mask = nullptr;
  /// Faces, cut from the target, that nothing is drawn to.
  const Geometry* target_mask = nullptr;
  /// More such faces of the source: names of its groups, objects or materials, or of point
  /// attributes that run from 0 for free to 1 for masked.
  std::vector<std::string> masked;
  double stiffness = parameters::Wrap::kStiffness.default_value;
  bool snap = false;  ///< End by putting each matched vertex exactly on the target.
  /// Both or neither: curves on the source, and where on the target each must go. They pair by
  /// their "object" or "group" if both sets have the same names, or else in order.
  const Geometry* source_curves = nullptr;
  const Geometry* target_curves = nullptr;
  /// The stored anatomy of each mesh. Without one, it is found by shape alone.
  const Geometry* source_anatomy = nullptr;
  const Geometry* target_anatomy = nullptr;
};

/// `source` laid on `target`, with its vertex order, faces and attributes kept. Adds figures and
/// warnings to `report`. Throws InputError for bad input, and SolveError if nothing matches.
[[nodiscard]] Geometry wrap_mesh(const Geometry& source, const Geometry& target,
                                 const WrapOptions& options, Report& report,
                                 const std::stop_token& stop = {});

}  // namespace sinew
