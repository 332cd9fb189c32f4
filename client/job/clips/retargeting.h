#pragma once

#include <vector>

#include "client/formats/formats.h"
#include "core/geometry/space.h"

namespace sinew::job {

/// The channels of `clip`, for `character`'s joints and morphs of the same names. Each bone keeps
/// its length and points as its partner does, and the hips travel in proportion to the legs. `up`
/// is the character's, and `declared` takes the clip's axes and unit to its own. Throws InputError
/// if too few names match.
[[nodiscard]] std::vector<Channel> retarget(const Character& clip, const Character& character,
                                            const Vec3& up, const SpaceChange& declared,
                                            formats::Warnings& warnings);

}  // namespace sinew::job
