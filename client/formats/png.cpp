#include <fmt/format.h>
#include <png.h>

#include "client/formats/files.h"
#include "client/formats/formats.h"
#include "client/formats/input_limits.h"
#include "client/formats/pixels.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

/// libpng would need all the chunks before the pixels, and these two numbers have a fixed place.
void check_png_start(std::string_view start, const std::string& name) {
  constexpr png_uint_32 kLongestSide = 16'384;
  const auto* bytes = reinterpret_cast<png_const_bytep>(start.data());
  if (start.size() < 24 || png_sig_cmp(bytes, 0, 8) != 0)
    throw InputError(name + ": it is not a PNG file, or is cut off. Save it again as PNG.");
  const png_uint_32 width = png_get_uint_32(bytes + 16);
  const png_uint_32 height = png_get_uint_32(bytes + 20);
  if (start.substr(12, 4) != "IHDR")
    throw InputError(name + ": it does not begin with its size. Save it again as PNG.");
  if (width <= kLongestSide && height <= kLongestSide) return;
  throw InputError(
      fmt::format("{}: it is {} by {} pixels, and the limit is {} a side. Scale it down.", name,
                  width, height, kLongestSide));
}

std::string png_of(const std::vector<std::uint8_t>& pixels, int width, int height,
                   png_uint_32 format, std::string_view name) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(width),
                .height = static_cast<png_uint_32>(height),
                .format = format,
                .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw WriteError(fmt::format("{}: it cannot be encoded as PNG ({}).", name, png.message));
  bytes.resize(size);
  return bytes;
}

}  // namespace

Image read_png(const std::filesystem::path& path) {
  Image image{.source = printable(path.string())};
  const std::string bytes = read_within(path, kMostPngBytes, "PNG", check_png_start);
  check_png_start(bytes, image.source);
  png_image png{.version = PNG_IMAGE_VERSION};
  const auto fail = [&](std::string_view cause) {
    const std::string message = fmt::format("{}: {}. Save it again as PNG.", image.source, cause);
    png_image_free(&png);
    throw InputError(message);
  };
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0) fail(png.message);
  png.format = PNG_FORMAT_RGB;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // The same paint means the same at either depth.
  image.width = static_cast<int>(png.width);
  image.height = static_cast<int>(png.height);
  image.pixels.resize(3UL * png.width * png.height);
  if (png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr) == 0) fail(png.message);
  return image;
}

std::string encode_png(const Image& image) {
  return png_of(image.pixels, image.width, image.height,
                image.channels == 1 ? png_uint_32{PNG_FORMAT_GRAY} : PNG_FORMAT_RGB, image.source);
}

std::string as_png(const Pixels& pixels) {
  return png_of(pixels.rgba, pixels.width, pixels.height, PNG_FORMAT_RGBA, "A texture");
}

}  // namespace sinew::formats
