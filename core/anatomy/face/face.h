#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/anatomy/anatomy.h"
#include "core/base/similarity.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

/// The names of the landmarks that lie on the skin of a face, as docs/anatomy.md lists them.
[[nodiscard]] const std::vector<std::string>& feature_names();

/// Adds the features that a human face has, but for those that `anatomy` has already. It must have
/// its roles and its skull. A head with no nose or no mouth gets only those of eyeballs.
void add_face_features(const CleanMesh& cleaned, Anatomy& anatomy);

/// Whether `skin` has a human face where `skull` looks.
[[nodiscard]] bool shows_human_face(const RayCaster& skin, const Skull& skull);

/// The features of a face, in a frame of its own. The origin is the bridge of the nose, +Z is
/// forward, and the chin is one unit down.
struct Face {
  Similarity frame;  ///< Into the scene.
  std::map<std::string, Vec3> features;
};

/// Nothing unless it has the bridge and base of a nose, a mouth with its corners, and a chin.
[[nodiscard]] std::optional<Face> face_of(const Anatomy& anatomy);

}  // namespace sinew
