#include "client/job/spaces.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <regex>

#include "client/formats/usd.h"
#include "core/geometry/errors.h"
#include "core/parameters/rig.h"

namespace sinew::job {
namespace {

std::map<std::string, double> unit_sizes() {
  return {{"mm", 1e-3}, {"cm", 0.01},   {"dm", 0.1},   {"m", 1},
          {"km", 1e3},  {"in", 0.0254}, {"ft", 0.3048}};
}

/// Null for a value that has none.
template <class AnyValue>
auto* mesh_of(AnyValue& value) {
  auto* character = std::get_if<Character>(&value);
  return character != nullptr ? &character->mesh : std::get_if<Geometry>(&value);
}

}  // namespace

Space Space::or_else(const Space& other) const {
  return {meters_per_unit ? meters_per_unit : other.meters_per_unit, up ? up : other.up,
          forward || (up && up != other.axes().up) ? forward : other.forward};
}

Axes Space::axes() const {
  Axes axes = usual_axes(up.value_or(Vec3::UnitY()));
  axes.forward = forward.value_or(axes.forward);
  // The axes of a tilted head are at right angles only to rounding.
  if (std::abs(axes.up.dot(axes.forward)) < 1e-6) return axes;
  throw InputError(fmt::format("A head cannot stand along {} and face {}.", axis_name(axes.up),
                               axis_name(axes.forward)));
}

std::optional<Vec3> parse_axis(const std::string& name) {
  if (name.empty()) return std::nullopt;
  if (name.size() > 2 || !std::regex_match(name, std::regex("[-+]?[xyzXYZ]")))
    throw InputError(fmt::format("{:?} is not an axis. Write one such as z or -y.", name));
  return Vec3::Unit(std::tolower(name.back()) - 'x') * (name.front() == '-' ? -1 : 1);
}

std::optional<double> parse_units(const std::string& units) {
  if (units.empty()) return std::nullopt;
  if (unit_sizes().contains(units)) return unit_sizes().at(units);
  throw InputError(fmt::format("{:?} is not a unit. Write mm, cm, dm, m, km, in or ft.", units));
}

std::string units_name(std::optional<double> meters) {
  for (const auto& [name, size] : unit_sizes()) {
    if (size == meters) return name;
  }
  return {};
}

Space stated_space(const v1::File& file) {
  std::ignore = parse_axis(file.mirror());
  if (file.has_scale() &&
      !(parameters::File::kScale.allows(file.scale()) && std::isfinite(file.scale())))
    throw InputError(fmt::format("A scale must be over 0, and this is {}.", file.scale()));
  if (!wire::decode(file.offset()).allFinite()) throw InputError("An offset must be finite.");
  Space space{parse_units(file.units()), parse_axis(file.up()), parse_axis(file.forward())};
  if (space.up) std::ignore = space.axes();
  return space;
}

Space declared_space(const Value& value, const std::string& path) {
  if (const auto* nurbs = std::get_if<Nurbs>(&value); nurbs != nullptr && formats::is_usd(path)) {
    // Surfaces have no attribute to carry their unit in.
    formats::Warnings ignored;
    return {formats::read_usd_nurbs(path, {}, ignored).meters_per_unit, nurbs->axes.up};
  }
  const Geometry* mesh = mesh_of(value);
  if (mesh == nullptr) return {};
  const formats::Format::Space declared = formats::format_of(path).space;
  if (declared == formats::Format::Space::kMetresYUp) return {1, Vec3::UnitY()};
  Space space{formats::meters_per_unit(*mesh)};
  const Axes& axes = mesh->axes;
  if (declared == formats::Format::Space::kDeclared || axes.up != Axes{}.up) space.up = axes.up;
  if (axes.forward != usual_axes(axes.up).forward) space.forward = axes.forward;
  return space;
}

Mat3 turn_between(const Space& from, const Space& to) {
  // A format says which way is up, but not which way its characters face.
  const Mat3 target = (from.forward ? to.axes() : usual_axes(to.axes().up)).rotation();
  const Mat3 source = from.axes().rotation();
  if (target == source) return Mat3::Identity();  // The product would be that only to rounding.
  return target * source.transpose();
}

SpaceChange change_between(const v1::File& file, const Space& from, const Space& to) {
  SpaceChange change{turn_between(from, to),
                     file.has_scale() ? file.scale() : parameters::File::kScale.default_value,
                     wire::decode(file.offset())};
  if (const auto axis = parse_axis(file.mirror()))
    change.turn *= Mat3::Identity() - 2 * *axis * axis->transpose();
  if (from.meters_per_unit && to.meters_per_unit)
    change.scale *= *from.meters_per_unit / *to.meters_per_unit;
  return change;
}

void bring_into(Value& value, const v1::File& file, const Space& from, const Space& to) {
  const SpaceChange change = change_between(file, from, to);
  set_meters_per_unit(value, std::nullopt);
  std::visit(
      [&](auto& own) {
        if constexpr (requires { change_space(own, change); }) {
          change_space(own, change);
          if (!change.is_identity()) validate(own);
        }
      },
      value);
  if (Geometry* mesh = mesh_of(value)) mesh->axes = to.axes();
  if (auto* nurbs = std::get_if<Nurbs>(&value)) nurbs->axes = to.axes();
}

void declare_up(Value& value, const Vec3& up) {
  Geometry* mesh = mesh_of(value);
  auto* nurbs = std::get_if<Nurbs>(&value);
  if (mesh != nullptr && mesh->axes.up != up) mesh->axes = usual_axes(up);
  if (nurbs != nullptr && nurbs->axes.up != up) nurbs->axes = usual_axes(up);
}

void set_meters_per_unit(Value& value, std::optional<double> meters) {
  if (Geometry* mesh = mesh_of(value)) formats::set_meters_per_unit(*mesh, meters);
}

}  // namespace sinew::job
