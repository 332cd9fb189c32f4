#pragma once

#include <vector>

#include "core/base/similarity.h"
#include "core/solve/local_rotations.h"
#include "core/wig/head.h"
#include "core/wrap/conform.h"

namespace sinew {

/// A position bound to the source scalp, by its closest point's barycentric weights and an offset.
struct Anchor {
  Eigen::Vector3i vertices;
  Vec3 weights;
  Vec3 offset;
};

/// The source scalp in a new shape: a map from the source head to the target.
struct ScalpPose {
  Similarity overall;  ///< The least-squares (Procrustes) fit from the rest scalp.
  Axes axes;           ///< The target's axes.
  Positions vertices;
  MatrixField rotations;  ///< Per vertex: the local rotation from rest.

  [[nodiscard]] Vec3 carry(const Anchor& anchor) const;
};

/// The source scalp, bound once for any number of targets and poses.
class Scalp {
 public:
  /// Throws InputError if `rest` has no face with any area.
  explicit Scalp(const Geometry& rest);

  /// About the width of a full wig's roots. Every tolerance of a refit is a share of it.
  [[nodiscard]] double size() const { return size_; }

  [[nodiscard]] Vec3 centre() const { return clean_.mesh.vertices.rowwise().mean(); }

  [[nodiscard]] const ClosestPointQuery& surface() const { return surface_; }

  [[nodiscard]] Anchor anchor(const Vec3& position) const;

  /// Settles a roughly posed copy of the scalp onto the target's real skin.
  [[nodiscard]] Geometry conform(const Geometry& posed, const Head& target) const;

  /// Throws InputError unless `posed` is the rest scalp with its points moved.
  [[nodiscard]] ScalpPose pose(const Geometry& posed) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  Geometry rest_;
  CleanMesh clean_;
  ClosestPointQuery surface_;
  Eigen::VectorXd areas_;
  double size_;
  Conformer conformer_;
  LocalRotations rotations_;
};

/// One mesh of a scalp and a patch of other skin, with no attributes.
[[nodiscard]] Geometry with_patch(const Geometry& scalp, const Geometry& patch);

}  // namespace sinew
