#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/implicit/field.h"
#include "core/parameters/implicit.h"

namespace sinew::implicit {

struct Ellipsoid {
  Vec3 radii;
};

struct RoundedBox {
  Vec3 size;  ///< From face to face.
  double rounding = 0;
};

/// Two spheres and the cone that touches both. Equal radii make a capsule.
struct RoundCone {
  Vec3 start;
  Vec3 end;
  double start_radius = 0;
  double end_radius = 0;
};

struct Sphere {
  double radius = 0;
};

/// Around the Y axis.
struct Torus {
  double radius = 0;
  double tube_radius = 0;
};

/// The shapes beneath it combine among themselves, and then count as one.
struct Group {};

/// With none, a shape only moves its children.
using Form = std::variant<std::monostate, Group, Sphere, Ellipsoid, RoundedBox, RoundCone, Torus>;

struct Shape {
  std::string name;
  Form form;
  Vec3 translate = Vec3::Zero();
  Vec3 rotate = Vec3::Zero();  ///< Degrees about X, then Y, then Z.
  Vec3 scale{parameters::Scale::kX.default_value, parameters::Scale::kY.default_value,
             parameters::Scale::kZ.default_value};
  std::string parent;  ///< An earlier shape, or empty.
  Operation operation = Operation::kUnion;
  std::optional<double> blend;  ///< In scene units. By default, a quarter of its own radius.
  double presence = parameters::Shape::kPresence.default_value;
  std::vector<std::string> parts;
};

constexpr int kMostShapes = 10'000;
constexpr int kMostParts = 256;

/// The field of shapes that combine in the order listed, with its bounds and a default voxel size.
/// `soon` is the same rig a short `seconds` later, which gives it its motion. A part made only of
/// shapes that cut is those shapes. Throws InputError, naming the shape, for a size that is
/// negative or not finite, a repeated name, or an unknown parent.
[[nodiscard]] Field shape_field(const std::vector<Shape>& now, const std::vector<Shape>& soon,
                                double seconds, const std::string& source);

/// The bounds of the shapes themselves, present or not, without the swelling of their blends.
[[nodiscard]] Eigen::AlignedBox3d shape_bounds(const std::vector<Shape>& shapes,
                                               const std::string& source);

}  // namespace sinew::implicit
