#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/spatial/closest_point.h"
#include "core/wrap/character/limb_tree.h"

namespace sinew {

/// The source or the target of a wrap, cleaned and masked. Its members refer to each other.
struct WrapSide {
  /// Throws InputError if all of it is masked.
  WrapSide(const Geometry& given, const Geometry* mask, const std::vector<std::string>& names);
  WrapSide(const WrapSide&) = delete;
  WrapSide& operator=(const WrapSide&) = delete;

  /// Takes it for a character: leaves only its body in play, and masks what is hidden of that. The
  /// source's clothes are carried, and the target's stand in for any skin that it lacks.
  /// With `needs_limbs`, it does nothing unless the result is a body.
  void use_anatomy(const Anatomy& anatomy, bool is_source, bool needs_limbs);

  /// Makes these hidden triangles like any others.
  void reveal(const std::vector<int>& triangles);

  /// The triangles of the pieces that are wrapped themselves: those whose unmasked area is over
  /// `loose_share` of the largest's.
  [[nodiscard]] std::vector<int> skin_triangles(double loose_share) const;
  [[nodiscard]] TriangleMesh unmasked_skin(double loose_share) const;

  /// Masked faces too. Only landmarks and curves need it, so it is built on first use.
  const ClosestPointQuery& whole() { return whole_ ? *whole_ : whole_.emplace(cleaned.mesh); }

  const Geometry& geometry;
  CleanMesh cleaned;
  Eigen::Matrix3Xd masked;    ///< Of each corner, from 0 to 1.
  std::vector<int> in_play;   ///< Triangles.
  std::vector<int> unmasked;  ///< Of those.
  std::optional<CharacterSurface> character;
  std::optional<LimbTree> body;  ///< Of a character that has limbs.

 private:
  [[nodiscard]] std::vector<int> unmasked_of(const std::vector<int>& triangles,
                                             const Eigen::Matrix3Xd& corners) const;

  Eigen::Matrix3Xd masked_by_user_ = masked;
  std::optional<ClosestPointQuery> whole_;
};

}  // namespace sinew
