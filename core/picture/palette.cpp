#include "core/picture/palette.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "core/geometry/errors.h"

namespace sinew {
namespace {

bool is_colour(const Attribute& attribute) {
  return attribute.name == "color" && attribute.width >= 3 &&
         std::holds_alternative<std::vector<float>>(attribute.values);
}

/// From indigo to yellow. It grows lighter all the way, so that it reads in grey too.
Colour ramp(double share) {
  const std::array<Colour, 5> stops = {Colour(0.22, 0.14, 0.48), Colour(0.16, 0.42, 0.72),
                                       Colour(0.14, 0.66, 0.62), Colour(0.56, 0.83, 0.34),
                                       Colour(1.0, 0.92, 0.25)};
  const int stop = std::min(static_cast<int>(4 * share), 3);
  return stops[stop] + (4 * share - stop) * (stops[stop + 1] - stops[stop]);
}

/// Steps by the golden angle, so that near numbers get far hues.
Colour hue(double number) {
  const Colour turns = number * std::numbers::phi + Colour(0, 1, 2) / 3;
  return 0.6 + 0.36 * (2 * std::numbers::pi * turns).cos();
}

}  // namespace

Palette::Palette(const Panel& panel) : name_(panel.attribute) {
  if (name_.empty()) return;
  std::set<std::string> names;
  bool has_points = false;
  bool has_empty_subject = false;
  for (const auto* group : {&panel.bodies, &panel.hair, &panel.interior, &panel.faults}) {
    for (const Geometry* geometry : *group) {
      const bool is_empty =
          geometry->count(geometry->kind == Kind::kPoints ? Domain::kPoint : Domain::kElement) == 0;
      has_points = has_points || !is_empty;
      has_empty_subject = has_empty_subject || (is_empty && group != &panel.faults);
      for (const Attribute& attribute : geometry->attributes) names.insert(attribute.name);
      const Attribute* shown = geometry->find_attribute(name_);
      if (shown == nullptr) continue;
      is_whole_ = is_whole_ && !std::holds_alternative<std::vector<float>>(shown->values);
      std::visit(
          [&](const auto& values) {
            for (const double value : values) {
              least_ = std::min(least_, value);
              most_ = std::max(most_, value);
            }
          },
          shown->values);
    }
  }
  if (names.contains(name_) || has_empty_subject || !has_points) return;
  throw InputError(
      fmt::format("Nothing in the panel \"{}\" has the attribute \"{}\". {}", panel.caption, name_,
                  names.empty() ? "Its geometry has no attributes, so name none."
                                : fmt::format("Name one of these: {}.", fmt::join(names, ", "))));
}

Tint Palette::tint(const Geometry& geometry) const {
  return tint(name_.empty() ? nullptr : geometry.find_attribute(name_));
}

Tint Palette::body_tint(const Geometry& body) const {
  if (!name_.empty()) return tint(body);
  const Attribute* own = body.find_attribute("color");
  return tint(own != nullptr && is_colour(*own) ? own : nullptr);
}

Tint Palette::tint(const Attribute* attribute) const {
  if (attribute == nullptr) return {};
  const Eigen::Index width = attribute->width;
  const bool is_as_given = is_colour(*attribute);
  const auto on_screen = [&](const Colour& value) -> Colour {
    if (is_as_given) return value.max(0).min(1);
    if (width > 1) {
      const double reach = std::max(-least_, most_);
      return 0.5 + value * (reach > 0 ? 0.5 / reach : 0);
    }
    if (is_whole_) return hue(value[0]);
    return ramp(most_ > least_ ? (value[0] - least_) / (most_ - least_) : 0.5);
  };
  Tint result{attribute->domain};
  std::visit(
      [&](const auto& values) {
        result.colours.resize(3, std::ssize(values) / width);
        for (Eigen::Index index = 0; index < result.colours.cols(); ++index) {
          Colour value = Colour::Zero();
          for (int c = 0; c < 3 && c < width; ++c) value[c] = values[index * width + c];
          result.colours.col(index) = on_screen(value).square().cast<float>();
        }
      },
      attribute->values);
  return result;
}

std::string Palette::legend() const {
  if (least_ > most_) return name_;
  const int digits = is_whole_ ? 10 : 3;
  return fmt::format("{0}: {1:.{3}g} to {2:.{3}g}", name_, least_, most_, digits);
}

}  // namespace sinew
