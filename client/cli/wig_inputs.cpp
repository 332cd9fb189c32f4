#include "client/cli/wig_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace sinew::cli {

Axes parse_axes(const AxisArguments& arguments) {
  const auto direction = [](const std::string& name) -> Vec3 {
    return Vec3::Unit(name.back() - 'x') * (name.front() == '-' ? -1 : 1);
  };
  Axes axes{direction(arguments.up)};
  if (axes.up.z() != 0) axes.forward = -axes.up.z() * Vec3::UnitY();
  if (!arguments.forward.empty()) axes.forward = direction(arguments.forward);
  if (axes.up.dot(axes.forward) != 0) {
    throw UsageError(
        fmt::format("A head cannot stand along {} and face {}.", arguments.up, arguments.forward));
  }
  return axes;
}

std::vector<std::string> layer_names(const std::vector<std::string>& files) {
  if (files.size() == 1) return {"hair"};
  std::vector<std::string> names;
  for (const std::string& file : files) {
    // With no underscore of its own, a layer's name cannot be that of another layer's node.
    std::string stem = stem_of(file);
    std::ranges::replace_if(
        stem, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
    std::string name = "hair-" + stem;
    while (std::ranges::count(names, name) > 0) name += "-2";
    names.push_back(name);
  }
  return names;
}

std::string stem_of(const std::string& file) { return std::filesystem::path(file).stem().string(); }

}  // namespace sinew::cli
