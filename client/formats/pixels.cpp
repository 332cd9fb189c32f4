#include "client/formats/pixels.h"

#include <stb_image.h>

#include <algorithm>
#include <limits>
#include <memory>

namespace sinew::formats {
namespace {

/// All zeros if it cannot be decoded.
struct PictureHeader {
  int width = 0;
  int height = 0;
  int channels = 0;
};

PictureHeader header_of(std::string_view bytes) {
  PictureHeader header;
  const bool is_read = !bytes.empty() && bytes.size() <= std::numeric_limits<int>::max() &&
                       stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                                             static_cast<int>(bytes.size()), &header.width,
                                             &header.height, &header.channels) != 0;
  return is_read ? header : PictureHeader{};
}

}  // namespace

std::optional<Pixels> decode_pixels(std::string_view bytes) {
  constexpr int kLongestSide = 16'384;
  constexpr std::size_t kMostPixelsPerByte = 8192 + 256;  // Deflate's best, at one bit a pixel.
  const PictureHeader header = header_of(bytes);
  Pixels pixels{header.width, header.height};
  if (std::min(pixels.width, pixels.height) < 1 ||
      std::max(pixels.width, pixels.height) > kLongestSide ||
      static_cast<std::size_t>(pixels.width) * pixels.height > kMostPixelsPerByte * bytes.size())
    return std::nullopt;
  int channels = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                            static_cast<int>(bytes.size()), &pixels.width, &pixels.height,
                            &channels, 4),
      stbi_image_free);
  if (!decoded) return std::nullopt;
  pixels.rgba.assign(decoded.get(), decoded.get() + std::size_t{4} * pixels.width * pixels.height);
  return pixels;
}

bool has_alpha_channel(std::string_view bytes) {
  const int channels = header_of(bytes).channels;
  return channels == 2 || channels == 4;
}

}  // namespace sinew::formats
