#include "client/formats/obj/channels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

#include "client/formats/formats.h"
#include "client/formats/pixels.h"

namespace sinew::formats {
namespace {

bool are_grey(const Pixels& pixels) {
  constexpr int kJpegNoise = 8;
  for (auto pixel = pixels.rgba.begin(); pixel != pixels.rgba.end(); pixel += 4) {
    if (std::max(std::abs(pixel[0] - pixel[1]), std::abs(pixel[0] - pixel[2])) > kJpegNoise)
      return false;
  }
  return true;
}

Image plane_of(const Pixels& pixels, int channel) {
  Image plane{"texture", pixels.width, pixels.height, 1,
              std::vector<std::uint8_t>(pixels.rgba.size() / 4)};
  for (std::size_t k = 0; k < plane.pixels.size(); ++k)
    plane.pixels[k] = pixels.rgba[4 * k + channel];
  return plane;
}

/// Empty if the picture will do as it is. Every frame of a shot asks again, so answers are kept.
SharedBytes channel_as_png(const std::string& bytes, int channel) {
  static std::mutex mutex;
  static std::map<std::pair<std::size_t, int>, SharedBytes> known;
  const std::scoped_lock lock(mutex);
  const std::pair key(std::hash<std::string>{}(bytes), channel);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  const std::optional<Pixels> pixels = decode_pixels(bytes);
  if (!pixels || (channel < 3 && are_grey(*pixels))) return known[key];
  return known[key] = SharedBytes(encode_png(plane_of(*pixels, channel)));
}

}  // namespace

PictureTraits traits_of_picture(std::string_view image) {
  const std::optional<Pixels> pixels = decode_pixels(image);
  if (!pixels) return {};
  const bool is_grey = are_grey(*pixels);
  // A grey mask is often saved with an opaque alpha, but a picture in colour is no mask.
  return {.is_grey = is_grey,
          .is_mask_in_alpha = !is_grey || std::ranges::min(plane_of(*pixels, 3).pixels) < 255};
}

Texture as_grey_map(const Texture& map) {
  Texture grey = map;
  const int channel = std::clamp(map.channel, 0, 3);
  SharedBytes png = channel_as_png(*map.bytes, channel);
  if (png->empty()) return grey;
  grey.name =
      fmt::format("{}_{}.png", std::filesystem::path(map.name).stem().string(), "rgba"[channel]);
  grey.bytes = std::move(png);
  grey.channel = 0;
  return grey;
}

}  // namespace sinew::formats
