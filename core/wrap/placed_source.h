#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/wrap/affine_wrap.h"
#include "core/wrap/guide_curves.h"
#include "core/wrap/mesh_wrap.h"
#include "core/wrap/relax.h"
#include "core/wrap/tangles.h"
#include "core/wrap/wrap_side.h"

namespace sinew {

/// The source, roughly on the target and ready to be relaxed.
struct PlacedSource {
  /// Takes these triangles of `side` as the skin, where they lie in the source.
  PlacedSource(const WrapSide& side, const std::vector<int>& triangles);

  Positions points;           ///< All the source's.
  std::vector<int> vertices;  ///< The number in the cleaned source of each vertex of the skin.
  RestShape original;
  RelaxSource skin;
  std::optional<AffineFit> fit;  ///< Unless it was posed.
  double size = 0;               ///< The length that `skin.scales` are factors on.
  SurfaceSamples pulls;          ///< Of the target, with their areas.
};

/// Everything that both ways of placing need. Nothing is owned.
struct PlacingProblem {
  WrapSide& source;
  WrapSide& target;
  const WrapOptions& options;
  const PointPairs& landmarks;
  const GuideCurves& curves;
  const std::stop_token& stop;
};

/// By the best affine map, and for a relax by a smooth warp after it.
[[nodiscard]] PlacedSource place_by_alignment(const PlacingProblem& problem, Report& report);

/// By posing one body as the other is. Nothing unless both are bodies, whose limbs pair up.
[[nodiscard]] std::optional<PlacedSource> place_by_posing(const PlacingProblem& problem);

}  // namespace sinew
