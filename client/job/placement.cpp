#include "client/job/placement.h"

#include <algorithm>

#include "client/job/spaces.h"
#include "core/base/decimal.h"
#include "core/geometry/space.h"

namespace sinew::job {
namespace {

using Triple = std::array<double, 3>;

template <class Wanted>
std::optional<Wanted> setting_of(const Remedy& remedy, const std::string& field) {
  const auto found = std::ranges::find(remedy.settings, field, &Remedy::Setting::field);
  if (found == remedy.settings.end()) return std::nullopt;
  const auto* value = std::get_if<Wanted>(&found->value);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::optional<Vec3> axis_of(const Remedy& remedy, const std::string& field) {
  return parse_axis(setting_of<std::string>(remedy, field).value_or(""));
}

/// Without the noise that a product leaves in the last digits.
double typable(double number) { return as_decimal(static_cast<float>(number)); }

}  // namespace

Remedy restated(const Remedy& remedy, const Placement& placement) {
  const auto& [file, turn, axes, change, path] = placement;
  Remedy result{.input = remedy.input, .node = remedy.node};
  const auto head = setting_of<std::string>(remedy, "space_of");
  SpaceChange cure;
  if (const auto axis = axis_of(remedy, "mirror")) {
    cure.turn -= 2 * *axis * axis->transpose();
    // Two mirrors make no mirror. Any turn that they leave is found by the next solve.
    const std::string own = axis_name((turn.transpose() * *axis).cwiseAbs());
    result.settings.push_back({"mirror", file.mirror().empty() ? own : ""});
  }
  if (const auto up = axis_of(remedy, "up")) {
    const auto forward = axis_of(remedy, "forward");
    const Axes found = Space{{}, up, forward}.axes();
    if (head) cure.turn = axes.rotation() * found.rotation().transpose();
    result.settings.push_back({"up", axis_name(turn.transpose() * found.up)});
    if (forward || !turn.isIdentity() || !file.forward().empty())
      result.settings.push_back({"forward", axis_name(turn.transpose() * found.forward)});
  }
  if (const auto scale = setting_of<double>(remedy, "scale")) {
    cure.scale = *scale;
    result.settings.push_back(
        {"scale", file.has_scale() ? typable(*scale * file.scale()) : *scale});
  }
  const auto shift = setting_of<Triple>(remedy, "offset");
  if (shift || (file.has_offset() && !cure.is_identity())) {
    Triple offset = shift.value_or(Triple{});
    const Vec3 stated = cure.scale * cure.turn * wire::decode(file.offset());
    for (int k = 0; k < 3 && file.has_offset(); ++k) offset[k] = typable(offset[k] + stated[k]);
    result.settings.push_back({"offset", offset});
  }
  if (head && file.space_of().empty()) result.settings.push_back({"space_of", *head});
  return result;
}

}  // namespace sinew::job
