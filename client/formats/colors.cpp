#include "client/formats/colors.h"

#include <algorithm>
#include <cmath>

#include "client/formats/format.h"
#include "client/formats/usd.h"

namespace sinew::formats {
namespace {

bool has_linear_colors(const std::filesystem::path& path) {
  return is_gltf(path) || is_usd(path) || extension_of(path) == ".abc";
}

double linear_of_srgb(double level) {
  return level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4);
}

double srgb_of_linear(double light) {
  return light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

}  // namespace

bool is_color_set(const Attribute& attribute) {
  constexpr std::string_view kStem = "color_";
  const std::string& name = attribute.name;
  const bool is_numbered = name.starts_with(kStem) && name != kStem &&
                           name.find_first_not_of("0123456789", kStem.size()) == std::string::npos;
  return (name == "color" || is_numbered) && attribute.width >= 3 &&
         std::holds_alternative<std::vector<float>>(attribute.values);
}

bool needs_recoding(const Geometry& geometry, const std::filesystem::path& from,
                    const std::filesystem::path& to) {
  return !format_of(from).name.empty() && !format_of(to).name.empty() &&
         has_linear_colors(from) != has_linear_colors(to) &&
         std::ranges::any_of(geometry.attributes, is_color_set);
}

void recode_colors(Geometry& geometry, const std::filesystem::path& from,
                   const std::filesystem::path& to) {
  if (!needs_recoding(geometry, from, to)) return;
  const auto recode = has_linear_colors(to) ? linear_of_srgb : srgb_of_linear;
  for (Attribute& attribute : geometry.attributes) {
    if (!is_color_set(attribute)) continue;
    auto& numbers = std::get<std::vector<float>>(attribute.values);
    for (std::ptrdiff_t k = 0; k < std::ssize(numbers); ++k) {
      if (k % attribute.width < 3 && numbers[k] > 0 && numbers[k] < 1)
        numbers[k] = static_cast<float>(recode(numbers[k]));
    }
  }
}

}  // namespace sinew::formats
