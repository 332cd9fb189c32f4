#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew::test {

/// One mesh, with each part's name in the face label "object".
[[nodiscard]] Geometry assembled(const std::vector<std::pair<std::string, Geometry>>& parts);

/// The example bust, "a", in a brimmed hat, "b", and a collar, "c". The names give nothing away.
[[nodiscard]] Geometry dressed_bust();

}  // namespace sinew::test
