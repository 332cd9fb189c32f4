#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sinew {

/// An 8-bit picture, row by row from the top.
struct Image {
  std::string source;  ///< File or node name, quoted in errors.
  int width = 0;
  int height = 0;
  int channels = 3;  ///< 1 for grey, 3 for RGB.
  std::vector<std::uint8_t> pixels;
};

}  // namespace sinew
