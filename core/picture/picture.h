#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/geometry/image.h"
#include "core/parameters/picture.h"

namespace sinew {

enum class View { kFront, kSide, kBack, kTop, kThreeQuarter };

/// One subject of a picture. It does not own its geometry.
struct Panel {
  std::string caption;
  std::vector<const Geometry*> bodies;  ///< In grey clay, or in their own "color".
  /// Curves or cards. A strand has the same colour in every panel, and a yellow root. The camera
  /// frames the hair if there is any, and takes its axes from the first thing that it frames.
  std::vector<const Geometry*> hair;
  std::vector<const Geometry*> faults;  ///< Points, in red, seen through everything.
  /// Curves that glow through the bodies, as thick as their "width" if they have one.
  std::vector<const Geometry*> interior;
  /// Shown as colour on whatever has it, with its range under the caption.
  std::string attribute;
};

struct PictureOptions {
  std::vector<View> views = {View::kFront, View::kSide, View::kBack};
  int tile_size = parameters::Picture::kTileSize.default_value;
};

/// Draws the panels side by side, with their views one under another. Throws InputError if
/// there is no panel or view, if nothing in a panel has its attribute, or if the picture would pass
/// 100 megapixels. Empty geometry is left out.
[[nodiscard]] Image draw_picture(const std::vector<Panel>& panels,
                                 const PictureOptions& options = {},
                                 const std::stop_token& stop = {});

}  // namespace sinew
