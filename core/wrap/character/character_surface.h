#pragma once

#include <optional>
#include <vector>

#include "core/anatomy/anatomy.h"
#include "core/wrap/rbf_warp.h"

namespace sinew {

/// A character's anatomy, as it bears on a wrap. It refers to the cleaned mesh.
struct CharacterSurface {
  const TriangleMesh& mesh;
  Anatomy anatomy;
  Skull skull;
  std::vector<Role> roles;  ///< Of each triangle.
  /// The triangles of its skin, and of any clothes that have no skin beneath them.
  std::vector<int> body;
  /// The vertices of `body` that lie in a cavity, such as a mouth bag, or under another piece.
  std::vector<bool> is_hidden;
  /// Of each vertex: that the user's mask covers it.
  std::vector<bool> is_masked;
};

/// What `stored` holds, or if it is null, what is found by shape alone. Throws InputError if it is
/// not the anatomy of this mesh.
[[nodiscard]] Anatomy anatomy_for(const Geometry& geometry, const CleanMesh& cleaned,
                                  const Geometry* stored);

/// How like a character a mesh is. Any mesh has an anatomy, but that of a cloth means nothing.
enum class Likeness { kNone, kLikely, kPlain };
[[nodiscard]] Likeness likeness_of(const Anatomy& anatomy);

/// Nothing if the anatomy leaves no skin.
[[nodiscard]] std::optional<CharacterSurface> character_surface(const Geometry& geometry,
                                                                const CleanMesh& cleaned,
                                                                const Anatomy& anatomy);

/// Takes one skull onto another.
[[nodiscard]] Similarity between_skulls(const Skull& from, const Skull& to);

/// The landmarks of the face that both anatomies have.
[[nodiscard]] PointPairs shared_facial_landmarks(const CharacterSurface& source,
                                                 const CharacterSurface& target);

}  // namespace sinew
