#include "tests/support/dressed.h"

#include <numbers>

#include "client/examples/bust.h"
#include "tests/support/shapes.h"

namespace sinew::test {

Geometry assembled(const std::vector<std::pair<std::string, Geometry>>& parts) {
  Geometry whole{.source = "the character", .kind = Kind::kMesh};
  std::vector<std::int32_t> objects;
  std::vector<std::string> names;
  for (const auto& [name, part] : parts) {
    whole = merged(whole, part);
    objects.resize(whole.element_count(), static_cast<std::int32_t>(names.size()));
    names.push_back(name);
  }
  whole.attributes = {{"object", Domain::kElement, 1, objects, names}};
  return whole;
}

Geometry dressed_bust() {
  const auto turned = [](const auto& profile) {
    return grid(24, 12, [&](double u, double v) -> Vec3 {
      const auto [radius, height] = profile(v);
      const double angle = 2 * std::numbers::pi * u;
      return {radius * std::sin(angle), height, radius * std::cos(angle)};
    });
  };
  const Geometry hat = turned([](double v) {
    return v < 0.25 ? std::pair(0.2 - 0.36 * v, 0.04)
                    : std::pair(0.11 * std::sqrt((1.01 - v) / 0.76), 0.04 + 0.1 * (v - 0.25));
  });
  const Geometry collar = turned([](double v) { return std::pair(0.085, -0.19 + 0.06 * v); });
  return assembled({{"a", examples::bust({.rings = 44, .sides = 36})}, {"b", hat}, {"c", collar}});
}

}  // namespace sinew::test
