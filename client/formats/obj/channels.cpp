#include "client/formats/obj/channels.h"

#include <fmt/format.h>
#include <stb_image.h>

#include <cstdlib>
#include <limits>
#include <map>
#include <memory>
#include <mutex>

#include "client/formats/formats.h"

namespace sinew::formats {
namespace {

class StbImage {
 public:
  explicit StbImage(std::string_view bytes) : bytes_(bytes) {
    constexpr int kLongestSide = 8192;
    if (bytes.size() > std::numeric_limits<int>::max() ||
        stbi_info_from_memory(data(), size(), &width_, &height_, &channels_) == 0 ||
        std::min(width_, height_) < 1 || std::max(width_, height_) > kLongestSide)
      channels_ = 0;
  }

  /// Red, green, blue and alpha, as grey pictures. None if it cannot be decoded.
  [[nodiscard]] std::vector<Image> planes() {
    if (channels_ == 0) return {};
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(data(), size(), &width_, &height_, &channels_, 4), stbi_image_free);
    if (!pixels) return {};
    const std::size_t count = 1UL * width_ * height_;
    std::vector<Image> planes(4, {"texture", width_, height_, 1, std::vector<std::uint8_t>(count)});
    for (std::size_t k = 0; k < 4 * count; ++k) planes[k % 4].pixels[k / 4] = pixels.get()[k];
    return planes;
  }

 private:
  [[nodiscard]] const stbi_uc* data() const {
    return reinterpret_cast<const stbi_uc*>(bytes_.data());
  }
  [[nodiscard]] int size() const { return static_cast<int>(bytes_.size()); }

  std::string_view bytes_;
  int width_ = 0;
  int height_ = 0;
  int channels_ = 0;
};

bool are_grey_planes(const std::vector<Image>& planes) {
  constexpr int kJpegNoise = 8;
  const auto is_near = [](int a, int b) { return std::abs(a - b) <= kJpegNoise; };
  return !planes.empty() && std::ranges::equal(planes[0].pixels, planes[1].pixels, is_near) &&
         std::ranges::equal(planes[0].pixels, planes[2].pixels, is_near);
}

/// Empty if the picture will do as it is. Every frame of a shot asks again, so answers are kept.
std::string channel_as_png(const std::string& bytes, int channel) {
  static std::mutex mutex;
  static std::map<std::pair<std::size_t, int>, std::string> known;
  const std::scoped_lock lock(mutex);
  const std::pair key(std::hash<std::string>{}(bytes), channel);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  const std::vector<Image> planes = StbImage(bytes).planes();
  const bool will_do = planes.empty() || (channel < 3 && are_grey_planes(planes));
  return known[key] = will_do ? "" : encode_png(planes[channel]);
}

}  // namespace

bool is_mask_in_alpha(std::string_view image) {
  const std::vector<Image> planes = StbImage(image).planes();
  if (planes.empty()) return false;
  if (std::ranges::any_of(planes[3].pixels, [](std::uint8_t alpha) { return alpha < 255; }))
    return true;
  // A grey mask is often saved with an opaque alpha, but a picture in colour is no mask.
  return !are_grey_planes(planes);
}

bool is_grey_image(std::string_view image) { return are_grey_planes(StbImage(image).planes()); }

Texture as_grey_map(const Texture& map) {
  Texture grey = map;
  const int channel = std::clamp(map.channel, 0, 3);
  std::string png = channel_as_png(map.bytes, channel);
  if (png.empty()) return grey;
  grey.name =
      fmt::format("{}_{}.png", std::filesystem::path(map.name).stem().string(), "rgba"[channel]);
  grey.bytes = std::move(png);
  grey.channel = 0;
  return grey;
}

}  // namespace sinew::formats
