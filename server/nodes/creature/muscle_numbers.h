#pragma once

#include "core/creature/muscle.h"
#include "server/nodes/numbers.h"

namespace sinew::server {

constexpr auto kMuscleNumbers = std::to_array<NamedNumber<Muscle>>({
    {"belly", &Muscle::belly},
    {"origin_tendon", &Muscle::origin_tendon},
    {"insertion_tendon", &Muscle::insertion_tendon},
    {"tendon_radius", &Muscle::tendon_radius},
    {"lift", &Muscle::lift},
    {"twist", &Muscle::twist},
    {"volume_preservation", &Muscle::volume_preservation},
    {"activation", &Muscle::activation},
    {"gain", &Muscle::gain},
    {"lead_seconds", &Muscle::lead_seconds},
    {"contraction", &Muscle::contraction},
    {"jiggle", &Muscle::jiggle},
    {"jiggle_frequency", &Muscle::jiggle_frequency},
    {"jiggle_damping", &Muscle::jiggle_damping},
});

}  // namespace sinew::server
