#include "core/picture/glow.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"

namespace sinew {
namespace {

using Light = Eigen::Array4f;  // A colour times its opacity, then the opacity.

/// A place along a curve. Lengths are in pixels.
struct Spark {
  Eigen::Vector2d place;
  double radius = 0;
  double strength = 0;
  Colour colour;
};

/// Each pixel keeps the strongest stroke, so that joints are no brighter than the rest.
void draw_stroke(const Spark& a, const Spark& b, int size, std::vector<Light>& layer) {
  const double margin = std::max(a.radius, b.radius) + 1;
  const auto on_tile = [&](const Eigen::Array2d& place) -> Eigen::Array2i {
    return place.max(0).min(size).cast<int>();
  };
  const Eigen::Array2i low = on_tile(a.place.cwiseMin(b.place).array() - margin);
  const Eigen::Array2i high = on_tile(a.place.cwiseMax(b.place).array() + margin + 1);
  const Eigen::Vector2d step = b.place - a.place;
  const double length_squared = std::max(step.squaredNorm(), 1e-12);
  for (int y = low.y(); y < high.y(); ++y) {
    for (int x = low.x(); x < high.x(); ++x) {
      const Eigen::Vector2d offset = Eigen::Vector2d(x + 0.5, y + 0.5) - a.place;
      const double t = std::clamp(offset.dot(step) / length_squared, 0.0, 1.0);
      const double radius = std::lerp(a.radius, b.radius, t);
      const double cover = std::min({radius + 0.5 - (offset - t * step).norm(), 2 * radius, 1.0});
      const auto opacity = static_cast<float>(cover * std::lerp(a.strength, b.strength, t));
      Light& light = layer[1L * y * size + x];
      if (opacity > light[3])
        light << opacity * (a.colour + t * (b.colour - a.colour)).cast<float>(), opacity;
    }
  }
}

/// Blurs along rows and transposes, so that twice is a blur in both directions.
std::vector<Light> blur_and_turn(const std::vector<Light>& layer, int size) {
  const int reach = size / 60 + 1;
  Eigen::ArrayXf weights = (-3 * Eigen::ArrayXf::LinSpaced(2 * reach + 1, -1, 1).square()).exp();
  weights /= weights.sum();
  std::vector<Light> turned(layer.size());
  parallel_for(size, 16, [&](int y) {
    for (int x = 0; x < size; ++x) {
      Light sum = Light::Zero();
      for (int k = std::max(x - reach, 0); k <= std::min(x + reach, size - 1); ++k)
        sum += weights[k - x + reach] * layer[1L * y * size + k];
      turned[1L * x * size + y] = sum;
    }
  });
  return turned;
}

}  // namespace

void add_glow(const std::vector<const Geometry*>& interior, const Palette& palette,
              const RayCaster& ray_caster, const Camera& camera, std::vector<Colour>& tile,
              const std::stop_token& stop) {
  const int size = camera.size;
  std::vector<Light> layer(tile.size(), Light::Zero());
  for (const Geometry* curves : interior) {
    const Tint tint = palette.tint(*curves);
    const Attribute* width = curves->find_attribute("width");
    const Domain domain = width != nullptr ? width->domain : Domain::kPoint;
    const auto widths = point_values(*curves, "width", 1, domain);
    const auto spark = [&](int curve, int corner) {
      const Vec3 place = camera.project(curves->position(curves->corners[corner]));
      const auto cover = ray_caster.trace(camera.ray_start(place.x(), place.y()),
                                          -camera.towards_eye(), place.z());
      const double depth = cover ? (place.z() - cover->distance) / camera.span : 0;
      const double diameter = widths.size() > 0
                                  ? widths(0, curves->value_index(domain, curve, corner))
                                  : 0.003 * camera.span;
      return Spark{place.head<2>(), std::clamp(diameter / camera.span, 0.0, 1.0) * size / 2,
                   0.35 + 0.65 * std::exp(-8 * depth),
                   tint.empty() ? Colour(1, 0.42, 0.06) : tint.at(*curves, curve, corner)};
    };
    for (int curve = 0; curve < curves->element_count(); ++curve) {
      throw_if_stopped(stop);
      Spark last = spark(curve, curves->offsets[curve]);
      for (int corner = curves->offsets[curve] + 1; corner < curves->offsets[curve + 1]; ++corner) {
        const Spark next = spark(curve, corner);
        draw_stroke(last, next, size, layer);
        last = next;
      }
    }
  }
  const std::vector<Light> halo = blur_and_turn(blur_and_turn(layer, size), size);
  for (std::size_t pixel = 0; pixel < tile.size(); ++pixel) {
    tile[pixel] = (1 - layer[pixel][3]) * tile[pixel] +
                  (layer[pixel] + 1.2F * halo[pixel]).head<3>().cast<double>();
  }
}

}  // namespace sinew
