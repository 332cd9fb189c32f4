#pragma once

#include <Eigen/Core>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace sinew {

using Vec3 = Eigen::Vector3d;
using Mat3 = Eigen::Matrix3d;
using Points = Eigen::Matrix3Xf;     ///< One column per point, relative to some origin.
using Positions = Eigen::Matrix3Xd;  ///< One column per point, in the scene's own space.

enum class Kind { kPoints, kCurves, kMesh };

/// How a curve's points define its shape. Bézier points run knot, handle, handle, knot.
enum class Basis { kLinear, kBezier, kBSpline };

/// What an attribute has one value for. An element is a face or a curve, and a corner is one use
/// of a point by an element.
enum class Domain { kConstant, kElement, kPoint, kCorner };

struct Attribute {
  std::string name;
  Domain domain = Domain::kPoint;
  int width = 1;  ///< Numbers per value: 2 for a UV, 3 for a colour.
  std::variant<std::vector<float>, std::vector<std::int32_t>> values;
  std::vector<std::string> labels;  ///< If not empty, integer values index these names.
};

/// Which way a character stands and looks. Both are unit vectors, at right angles.
struct Axes {
  Vec3 up = Vec3::UnitY();
  Vec3 forward = Vec3::UnitZ();
  /// Of a character that has turned within its scene: its `up` and `forward` before the turn.
  std::optional<std::pair<Vec3, Vec3>> unturned;

  /// Turns a character that is Y up and faces +Z into this orientation.
  [[nodiscard]] Mat3 rotation() const;
  /// After the character has turned within its scene.
  [[nodiscard]] Axes turned(const Mat3& turn) const;
  /// Those that a file or a client is given. A pose does not change which way a scene is up.
  [[nodiscard]] Axes of_scene() const;
};

/// A mesh, a set of curves or a set of points, exactly as the user gave it.
struct Geometry {
  std::string source;  ///< File or node name, quoted in errors.
  Kind kind = Kind::kPoints;
  Basis basis = Basis::kLinear;
  Axes axes;
  Vec3 origin = Vec3::Zero();  ///< Added to every point, so that far geometry keeps its precision.
  Points points;
  std::vector<std::int32_t> offsets = {0};  ///< Element e owns corners offsets[e] to offsets[e+1].
  std::vector<std::int32_t> corners;        ///< The 0-based point of each corner.
  std::vector<Attribute> attributes;

  [[nodiscard]] int point_count() const { return static_cast<int>(points.cols()); }
  [[nodiscard]] int element_count() const { return static_cast<int>(offsets.size()) - 1; }
  [[nodiscard]] int count(Domain domain) const;
  /// Which of an attribute's values holds at one corner of one element.
  [[nodiscard]] int value_index(Domain domain, int element_index, int corner) const;

  /// The points of one face or curve, in order. A strand of hair starts at its root.
  [[nodiscard]] std::span<const std::int32_t> element(int index) const {
    return {corners.data() + offsets[index], corners.data() + offsets[index + 1]};
  }
  void add_element(std::span<const std::int32_t> point_indices);

  [[nodiscard]] Vec3 position(int point) const { return origin + points.col(point).cast<double>(); }
  [[nodiscard]] Positions positions() const;
  /// Replaces the points, choosing an origin that keeps their precision.
  void set_positions(const Positions& positions);

  [[nodiscard]] const Attribute* find_attribute(std::string_view name) const;
  /// Adds the attribute, or replaces the one of the same name.
  void set_attribute(Attribute attribute);

  [[nodiscard]] std::size_t byte_size() const;
};

/// Throws InputError, naming the element, if a point is not finite or the arrays disagree.
void validate(const Geometry& geometry);

/// Throws InputError unless `posed` has the points of `rest` and, if it has elements at all, the
/// same ones.
void require_same_topology(const Geometry& rest, const Geometry& posed);

/// `rest` with new points. A mesh's "normal" attribute turns with it; all else passes through.
[[nodiscard]] Geometry deformed(const Geometry& rest, const Vec3& origin, Points points);
[[nodiscard]] Geometry deformed(const Geometry& rest, const Positions& positions);

}  // namespace sinew
