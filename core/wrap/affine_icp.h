#pragma once

#include <stop_token>

#include "core/wrap/rbf_warp.h"

namespace sinew {

/// A surface, seen from a frame in which its centroid is the origin and its RMS radius is 1. Both
/// are weighted by area, so the tessellation does not matter.
struct UnitSurface {
  /// `rotation` gives the frame's axes in the scene.
  UnitSurface(ClosestPointQuery given, const Mat3& rotation);

  /// Roughly `count` samples in the unit frame, whose weights sum to 1.
  [[nodiscard]] SurfaceSamples samples(int count) const;

  ClosestPointQuery surface;
  Similarity frame;       ///< From the unit frame to the scene.
  Mat3 covariance;        ///< In the unit frame.
  double area = 0;        ///< In the unit frame.
  bool is_sheet = false;  ///< So nearly flat that it has no outside, and may be wound either way.
};

[[nodiscard]] Eigen::Affine3d to_affine(const Similarity& similarity);

/// Two surfaces to lay one on the other. All is in their unit frames, and nothing is owned.
struct AffineProblem {
  const UnitSurface& source;
  const SurfaceSamples& source_samples;
  const UnitSurface& target;
  const SurfaceSamples& target_samples;
  const PointPairs& landmarks;
};

struct AffineSettings {
  int rounds = 20;
  /// Lets either surface have parts that the other lacks. The answer may then jump as they change.
  bool allows_partial = false;
  bool holds_rotation = false;  ///< Draws the map towards the rotation of its base.
  /// Resistance to uneven stretch. Like the hold on rotation, it fades as the fit becomes exact.
  double stiffness = 0.05;
};

/// How far a map may stretch or squash its base along any direction.
constexpr double kMostStrain = 3;

struct AffinePlacement {
  Eigen::Affine3d map;
  Mat3 base = map.linear();  ///< The reference for the map's rotation and strain.
  double strain = 1;         ///< The largest factor of stretch or squash, up to kMostStrain.
  double mismatch = 1;       ///< From 0 for a perfect match to 1 for none, at any scale.
  double distance = 0;       ///< The mean length of the pairs that count.
};

/// Affine point-to-plane ICP, with closest points in both directions and Gauss-Newton steps.
[[nodiscard]] AffinePlacement affine_icp(const AffineProblem& problem, AffinePlacement placement,
                                         const AffineSettings& settings,
                                         const std::stop_token& stop);

}  // namespace sinew
