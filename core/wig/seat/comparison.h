#pragma once

#include <optional>

#include "core/wig/drape/body_scale.h"

namespace sinew {

/// The part of a long layer that is under the ears. It lies on whatever body is there, and parts
/// around it.
class HangingPart {
 public:
  /// `hair` samples the layer. Keeps a reference to `source`.
  HangingPart(const Positions& hair, const Head& source);

  [[nodiscard]] bool has(const Vec3& position) const;

 private:
  const Head& source_;
  bool is_long_ = false;
};

/// How a layer's shape has changed in a refit. A change in hair that hangs counts half, and a
/// length between the head's scale and the body's is no change. None of it is owned.
struct Comparison {
  const Geometry& before;
  const Geometry& after;
  double width;  ///< Of the wig on the source.
  double scale;  ///< Of the head, from the source to the target.
  const BodyScale& body_scale;
  const HangingPart& hanging;

  // The first three are logarithms of ratios.
  [[nodiscard]] double stretch() const;
  /// Of the one segment or edge that has grown most.
  [[nodiscard]] double worst_stretch() const;
  /// Leaves out hair that hangs.
  [[nodiscard]] double neighbour_shear() const;
  [[nodiscard]] double bend_degrees() const;
};

/// The quantile that a figure reports, so that a few outliers do not decide it.
constexpr double kQualityQuantile = 0.95;

/// About `most` of the points that the elements use, at most.
[[nodiscard]] Positions sampled_positions(const Geometry& hair, int most);

}  // namespace sinew
