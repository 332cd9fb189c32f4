#include "core/geometry/texture.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sinew {

double sample_map(const Image& map, const Eigen::Vector2d& uv) {
  const auto wrapped = [](double t) { return t >= 0 && t <= 1 ? t : t - std::floor(t); };
  const double x = std::clamp(wrapped(uv.x()) * map.width - 0.5, 0.0, map.width - 1.0);
  const double y = std::clamp((1 - wrapped(uv.y())) * map.height - 0.5, 0.0, map.height - 1.0);
  const auto at = [&](double column, double row) {
    const auto first =
        map.pixels.begin() +
        (static_cast<std::ptrdiff_t>(row) * map.width + static_cast<int>(column)) * map.channels;
    return std::accumulate(first, first + map.channels, 0.0) / (255.0 * map.channels);
  };
  const auto along = [&](double row) {
    return std::lerp(at(std::floor(x), row), at(std::ceil(x), row), x - std::floor(x));
  };
  return std::lerp(along(std::floor(y)), along(std::ceil(y)), y - std::floor(y));
}

}  // namespace sinew
