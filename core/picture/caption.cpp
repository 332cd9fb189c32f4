#include "core/picture/caption.h"

#include <stb_easy_font.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace sinew {

void draw_caption(Image& image, int x, int y, int width, std::string_view text) {
  const int zoom = width < 300 ? 1 : 2;
  std::string ascii(text.substr(0, 400));
  std::ranges::replace_if(
      ascii, [](char c) { return c != '\n' && (c < ' ' || c > '~'); }, '?');
  struct Corner {
    float x, y, z, colour;
  };
  std::vector<std::array<Corner, 4>> strokes(16 * ascii.size());
  strokes.resize(stb_easy_font_print(0, 0, ascii.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof(strokes[0]))));
  for (const auto& stroke : strokes) {
    const int left = x + zoom * static_cast<int>(stroke[0].x);
    const int right = std::min({x + zoom * static_cast<int>(stroke[2].x), x + width, image.width});
    const int bottom = std::min(y + zoom * static_cast<int>(stroke[2].y), image.height);
    for (int row = y + zoom * static_cast<int>(stroke[0].y); row < bottom && left < right; ++row) {
      std::fill_n(image.pixels.begin() + (1L * row * image.width + left) * image.channels,
                  (right - left) * image.channels, 50);
    }
  }
}

}  // namespace sinew
