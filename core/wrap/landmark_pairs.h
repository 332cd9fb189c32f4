#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/wrap/rbf_warp.h"

namespace sinew {

/// What messages call the things that landmarks lie on.
struct LandmarkWords {
  std::string_view one = "mesh";
  std::string_view many = "meshes";
  std::string_view example;  ///< Follows the advice to add a landmark.
};

/// One value of a labelled attribute, in lower case.
[[nodiscard]] std::string pairing_name(const Attribute& names, int index);

/// Whether three of them are well off a line, and so can fix a turn.
[[nodiscard]] bool are_spread(const Positions& positions);

/// Pairs landmarks, which are points with a labelled "name" attribute, by name in either case and
/// in the source's order. If neither set has names, they pair in order. A curvenet stands for the
/// knots of its first curve. Throws InputError unless there are three pairs that are not in a line.
[[nodiscard]] PointPairs pair_landmarks(const Geometry& of_source, const Geometry& of_target,
                                        std::vector<std::string>& warnings,
                                        const LandmarkWords& words = {});

}  // namespace sinew
