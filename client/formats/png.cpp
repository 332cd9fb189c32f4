#include <fmt/format.h>
#include <png.h>

#include "client/formats/files.h"
#include "client/formats/formats.h"
#include "core/geometry/errors.h"

namespace sinew::formats {

Image read_png(const std::filesystem::path& path) {
  constexpr png_uint_32 kLongestSide = 16'384;
  Image image{.source = printable(path.string())};
  const std::string bytes = read_file(path);
  png_image png{.version = PNG_IMAGE_VERSION};
  const auto fail = [&](std::string_view cause) {
    const std::string message = fmt::format("{}: {}. Save it again as PNG.", image.source, cause);
    png_image_free(&png);
    throw InputError(message);
  };
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0) fail(png.message);
  if (png.width > kLongestSide || png.height > kLongestSide) {
    fail(fmt::format("it is {} by {} pixels, and the limit is {} a side", png.width, png.height,
                     kLongestSide));
  }
  png.format = PNG_FORMAT_RGB;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // The same paint means the same at either depth.
  image.width = static_cast<int>(png.width);
  image.height = static_cast<int>(png.height);
  image.pixels.resize(3UL * png.width * png.height);
  if (png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr) == 0) fail(png.message);
  return image;
}

std::string encode_png(const Image& image) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(image.width),
                .height = static_cast<png_uint_32>(image.height),
                .format = image.channels == 1 ? png_uint_32{PNG_FORMAT_GRAY} : PNG_FORMAT_RGB,
                .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) ==
      0) {
    throw WriteError(
        fmt::format("{}: it cannot be encoded as PNG ({}).", image.source, png.message));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace sinew::formats
