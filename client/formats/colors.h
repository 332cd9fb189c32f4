#pragma once

#include <filesystem>

#include "core/geometry/geometry.h"

// A colour set holds the numbers of the file that it was read from. Those are linear in some
// formats and sRGB in the others.
namespace sinew::formats {

/// Whether it is `color`, `color_1` and so on, with at least three floats.
[[nodiscard]] bool is_color_set(const Attribute& attribute);

/// Whether it has colours, whose numbers mean one thing in `from` and another in `to`. False if
/// either is of no known format.
[[nodiscard]] bool needs_recoding(const Geometry& geometry, const std::filesystem::path& from,
                                  const std::filesystem::path& to);

/// Makes its colours look in `to` as they did in `from`. Alpha, and any number that is not between
/// 0 and 1, stays as it is.
void recode_colors(Geometry& geometry, const std::filesystem::path& from,
                   const std::filesystem::path& to);

}  // namespace sinew::formats
