#include "core/mesh/fitted_attributes.h"

#include <algorithm>
#include <array>

#include "core/base/decimal.h"
#include "core/base/parallel.h"
#include "core/base/similarity.h"
#include "core/geometry/point_values.h"
#include "core/geometry/space.h"

namespace sinew {
namespace {

const Attribute* find_directions(const Geometry& rest, std::string_view name) {
  const Attribute* found = rest.find_attribute(name);
  const bool turns_with_faces = name == "normal" && rest.kind == Kind::kMesh;
  const bool fits = found != nullptr && found->width == 3 &&
                    std::holds_alternative<std::vector<float>>(found->values);
  return fits && !turns_with_faces ? found : nullptr;
}

/// For each value on `domain`, two points between which its curve runs there.
std::vector<std::array<int, 2>> tangent_ends(const Geometry& curves, Domain domain) {
  std::vector<std::array<int, 2>> ends(curves.count(domain));
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    const int first = curves.offsets[curve];
    const int last = curves.offsets[curve + 1] - 1;
    const int reach = domain == Domain::kElement ? last - first : 1;
    for (int corner = first; corner <= last; ++corner) {
      ends[curves.value_index(domain, curve, corner)] = {
          curves.corners[std::max(corner - reach, first)],
          curves.corners[std::min(corner + reach, last)]};
    }
  }
  return ends;
}

}  // namespace

bool has_directions(const Geometry& rest) {
  return find_directions(rest, "normal") != nullptr || find_directions(rest, "velocity") != nullptr;
}

void turn_directions(const Geometry& rest, const Mat3& rotation, Geometry& fitted) {
  for (const std::string_view name : {"normal", "velocity"}) {
    const Attribute* given = find_directions(rest, name);
    // Points alone may stand for posed curves, and have no place for a value of a curve.
    if (given == nullptr || fitted.count(given->domain) != rest.count(given->domain)) continue;
    Attribute turned = *given;
    const int count = rest.count(turned.domain);
    auto vectors = Points::Map(std::get<std::vector<float>>(turned.values).data(), 3, count);
    std::vector<std::array<int, 2>> ends;
    if (name == "normal" && turned.domain != Domain::kConstant)
      ends = tangent_ends(rest, turned.domain);
    parallel_for(count, 4096, [&](int k) {
      Vec3 vector = rotation * vectors.col(k).cast<double>();
      if (!ends.empty()) {
        const auto tangent = [&](const Geometry& curves) -> Vec3 {
          return (curves.points.col(ends[k][1]) - curves.points.col(ends[k][0])).cast<double>();
        };
        const Vec3 before = rotation * tangent(rest);
        const Vec3 after = tangent(fitted);
        if (!before.isZero(0) && !after.isZero(0))
          vector = rotation_between(before, after) * vector;
      }
      vectors.col(k) = vector.cast<float>();
    });
    fitted.set_attribute(std::move(turned));
  }
}

void adopt_units(Geometry& fitted, const Geometry& target, std::optional<double> factor) {
  constexpr std::string_view kUnits = "meters_per_unit";
  const double from = as_decimal(static_cast<float>(constant_value(fitted, kUnits)));
  const double to = as_decimal(static_cast<float>(constant_value(target, kUnits)));
  const double scale = factor.value_or(from > 0 && to > 0 ? from / to : 1);
  if (scale != 1) scale_lengths(fitted, scale);
  if (to > 0) {
    fitted.set_attribute(constant_attribute(std::string(kUnits), to));
  } else {
    std::erase_if(fitted.attributes, [&](const Attribute& own) { return own.name == kUnits; });
  }
}

}  // namespace sinew
