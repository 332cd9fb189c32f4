#pragma once

#include <optional>
#include <string>

#include "core/geometry/space.h"
#include "sinew/v1/rig.pb.h"
#include "wire/values.h"

namespace sinew::job {

/// What a file's numbers mean, as far as anyone has said.
struct Space {
  std::optional<double> meters_per_unit;
  std::optional<Vec3> up;
  std::optional<Vec3> forward;

  /// With what it lacks taken from `other`.
  [[nodiscard]] Space or_else(const Space& other) const;
  /// Throws InputError if it stands and faces along one axis.
  [[nodiscard]] Axes axes() const;
};

/// "z", "-y" and so on. Empty gives none. Throws InputError for another word.
[[nodiscard]] std::optional<Vec3> parse_axis(const std::string& name);

/// "m", "cm" and so on, in metres. Empty gives none. Throws InputError for another word.
[[nodiscard]] std::optional<double> parse_units(const std::string& units);

/// The word for that many metres, or else empty.
[[nodiscard]] std::string units_name(std::optional<double> meters);

/// What the node's own fields say. Throws InputError if any of them makes no sense.
[[nodiscard]] Space stated_space(const v1::File& file);

/// What the file that `value` was read from says.
[[nodiscard]] Space declared_space(const Value& value, const std::string& path);

[[nodiscard]] Mat3 turn_between(const Space& from, const Space& to);

/// Mirrors and scales as `file` asks, goes from one space to the other, and offsets.
[[nodiscard]] SpaceChange change_between(const v1::File& file, const Space& from, const Space& to);

/// Applies that change. Throws InputError if its numbers then overflow.
void bring_into(Value& value, const v1::File& file, const Space& from, const Space& to);

/// Relabels a value that stands along another axis, and moves nothing.
void declare_up(Value& value, const Vec3& up);

/// Does nothing to a value that is no geometry or character.
void set_meters_per_unit(Value& value, std::optional<double> meters);

}  // namespace sinew::job
