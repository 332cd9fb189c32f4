#pragma once

#include <vector>

#include "core/creature/autorig/limbs.h"
#include "core/creature/muscle.h"
#include "core/geometry/report.h"

// What the first setup puts in and on the limbs that it has found.
namespace sinew {

/// A flexor and an extensor for each segment, each as large as fits under the skin. Warns of any
/// for which there is no room. Their names may repeat.
[[nodiscard]] std::vector<Muscle> limb_muscles(const Character& character, const Flesh& flesh,
                                               const Limb& limb, Report& report);

/// A closed capsule for each joint of each segment, which swells to a knob at the hinge.
[[nodiscard]] Geometry limb_bones(const Character& character, const Flesh& flesh,
                                  const std::vector<Limb>& limbs);

/// The character's mesh, with only "bound", "slide" and "fat_keep".
[[nodiscard]] Geometry first_maps(const Character& character, const Flesh& flesh,
                                  const BodyPlan& plan);

}  // namespace sinew
