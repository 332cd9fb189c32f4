#include "core/picture/picture.h"

#include <fmt/format.h>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/picture/caption.h"
#include "core/picture/stage.h"

namespace sinew {

Image draw_picture(const std::vector<Panel>& panels, const PictureOptions& options,
                   const std::stop_token& stop) {
  constexpr double kMostPixels = 1e8;
  const int size = options.tile_size;
  if (panels.empty() || options.views.empty()) {
    throw InputError("A picture needs at least one panel and one view.");
  }
  require_in_range(parameters::Picture::kTileSize, size);
  const int count = static_cast<int>(panels.size());
  const int views = static_cast<int>(options.views.size());
  if (1.0 * views * count * size * size > kMostPixels) {
    throw InputError(
        fmt::format("{} panels of {} views at {} pixels pass {:g} pixels. Use smaller tiles.",
                    count, views, size, kMostPixels));
  }
  Image image{"the picture", count * size, views * size, 3};
  image.pixels.assign(3L * image.width * image.height, kPaper);
  const std::vector<Palette> palettes(panels.begin(), panels.end());
  // Large tiles go one at a time, which bounds the memory in use.
  const int tiles_per_task = size > 512 ? count * views : 1;
  parallel_for(count, tiles_per_task, [&](int p) {
    const Stage stage(panels[p], palettes[p], options);
    parallel_for(views, tiles_per_task,
                 [&](int v) { stage.draw(options.views[v], p * size, v * size, image, stop); });
  });
  for (int p = 0; p < count; ++p) {
    std::string text = panels[p].caption;
    if (!text.empty()) text += '\n';
    draw_caption(image, p * size + 8, 6, size - 16, text.append(palettes[p].legend()));
  }
  return image;
}

}  // namespace sinew
