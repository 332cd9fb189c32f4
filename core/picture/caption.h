#pragma once

#include <string_view>

#include "core/geometry/image.h"

namespace sinew {

/// Writes lines of dark text with their top left corner at (x, y), cut off after `width` pixels.
/// The font is ASCII, so other characters show as question marks.
void draw_caption(Image& image, int x, int y, int width, std::string_view text);

}  // namespace sinew
