#pragma once

#include <stop_token>
#include <vector>

#include "core/creature/muscle.h"
#include "core/geometry/character.h"
#include "core/geometry/report.h"

namespace sinew {

struct FirstSetup {
  /// With no profile. There may be none, for a character with no limb.
  std::vector<Muscle> muscles;
  /// Closed meshes at rest, each face's "object" naming the joint that carries it.
  Geometry bones;
  /// The character's mesh, with no attributes but the skin's maps, such as "bound" and "slide".
  Geometry maps;
};

/// Places muscles and bones in the limbs of any skinned character, and binds its face, hands, feet
/// and props. Throws InputError if it has no skin.
[[nodiscard]] FirstSetup propose_setup(const Character& character, Report& report,
                                       const std::stop_token& stop = {});

}  // namespace sinew
