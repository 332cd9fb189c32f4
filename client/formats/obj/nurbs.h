#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry/nurbs.h"

namespace sinew::formats {

/// As OBJ's free-form surfaces, with every digit. Throws InputError if one is not valid.
[[nodiscard]] std::string encode_nurbs(const Nurbs& nurbs);

/// The B-spline and Bézier surfaces of an OBJ file, or nothing if it has no `surf` statement. Each
/// is named by its `o`, or else its `g`. Polygons beside them are left out, with a warning. Throws
/// InputError for damage, for other bases, and for a trim that is not the surface's own border.
[[nodiscard]] std::optional<Nurbs> parse_nurbs(std::string_view text, const std::string& name,
                                               std::vector<std::string>* warnings = nullptr);

}  // namespace sinew::formats
