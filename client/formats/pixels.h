#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sinew::formats {

struct Pixels {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgba;
};

/// Nothing unless it is a PNG, JPEG, TGA, BMP, GIF or PSD of at most 16,384 pixels a side.
[[nodiscard]] std::optional<Pixels> decode_pixels(std::string_view bytes);
[[nodiscard]] bool has_alpha_channel(std::string_view bytes);
[[nodiscard]] std::string as_png(const Pixels& pixels);

}  // namespace sinew::formats
