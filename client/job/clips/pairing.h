#pragma once

#include <vector>

#include "client/formats/formats.h"
#include "core/geometry/character.h"

namespace sinew::job {

/// Which joints of a character follow which of a clip's skeleton. Lists are by the character's
/// joints, and hold its joints but for `source`.
struct Pairing {
  std::vector<int> source;  ///< Or -1.
  std::vector<int> above;   ///< The nearest ancestor that is paired, or -1.
  /// Those that it is nearest above, if they or their descendants carry some of the mesh.
  std::vector<std::vector<int>> below;
  int hips = -1;  ///< Where the paired skeleton first branches, or else its top.

  [[nodiscard]] bool is_under_hips(int joint) const;
};

/// Warns of joints that find no partner. Throws InputError, naming them, if too few do.
[[nodiscard]] Pairing pair_joints(const Character& character, const Character& clip,
                                  formats::Warnings& warnings);

}  // namespace sinew::job
