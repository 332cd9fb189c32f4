#pragma once

#include <array>

#include "core/geometry/geometry.h"

namespace sinew::tail {

/// One feather, in the form that is instanced. Sizes are shares of its own length.
struct Feather {
  /// Its base is at the origin, its length along +Y, its width along X and its bow along Z. Faces
  /// that are too long to bend are split. Throws InputError if it has no faces or no length.
  explicit Feather(const Geometry& given);

  static constexpr int kSamples = 32;

  Geometry mesh;
  double length = 0;  ///< In scene units.
  /// Per point: its share of the length, its offset sideways, and its share of the bow.
  Eigen::Matrix3Xf places;
  float half_width = 0;
  float bow = 0;
  float longest_face = 0;
  std::array<float, kSamples + 1> widest_face{};  ///< From the base up to each share of the length.
  std::array<float, kSamples + 1> shaft_bow{};    ///< The share of the bow along its middle.
};

/// A peacock's eye feather, one unit long, with "uv" and "color".
[[nodiscard]] Geometry peacock_feather();

/// As triangles, with edges halved until none spans more than these along Y and X. The given points
/// come first, and attributes are blended.
[[nodiscard]] Geometry split_long_faces(const Geometry& mesh, double along, double across);

}  // namespace sinew::tail
