#pragma once

#include <Eigen/Geometry>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry/geometry.h"

// What reading and writing share: the names of things, and changes to a geometry's arrays.
namespace sinew::formats::alembic {

using Indices = std::vector<std::int32_t>;
using Floats = std::vector<float>;

// Attributes that say what Geometry has no field for, as they do for USD.
constexpr const char* kCurveBasis = "curve_basis";  ///< "catmullRom", on linear curves.
constexpr const char* kCurveWrap = "curve_wrap";    ///< "nonperiodic", where ends are not pinned.
constexpr const char* kHole = "hole";               ///< 1 on the holes of a subdivision surface.
/// The label of a face that is in no set, or lacks an attribute that other objects have.
constexpr const char* kNoLabel = "default";

// Metadata that Sinew writes, for what Alembic has no place for. Names are percent-encoded.
constexpr const char* kNameKey = "sinewName";            ///< An object's or an attribute's own.
constexpr const char* kAttributeKey = "sinewAttribute";  ///< That a face set is a label of.
constexpr const char* kFillerKey = "sinewFiller";        ///< It is there only because it must be.
constexpr const char* kUnitKey = "sinewMetersPerUnit";
constexpr const char* kAxesKey = "sinewAxes";  ///< Up and forward: six numbers.
constexpr const char* kRateKey = "_ai_DCC_FPS";

/// An attribute that a schema has a property of its own for.
struct StandardProperty {
  std::string_view schema;
  std::string_view property;
  std::string_view attribute;
  int width;
};

constexpr std::array<StandardProperty, 11> kStandardProperties = {{
    {"PolyMesh", "N", "normal", 3},
    {"PolyMesh", "uv", "uv", 2},
    {"PolyMesh", ".velocities", "velocity", 3},
    {"SubD", "uv", "uv", 2},
    {"SubD", ".velocities", "velocity", 3},
    {"Curve", "N", "normal", 3},
    {"Curve", "uv", "uv", 2},
    {"Curve", "width", "width", 1},
    {"Curve", ".velocities", "velocity", 3},
    {"Points", ".widths", "width", 1},
    {"Points", ".velocities", "velocity", 3},
}};

/// The numbers in `curveBasisAndType`.
namespace curve_codes {
enum Type { kCubic, kLinear, kVariableOrder };
enum BasisCode { kNoBasis, kBezier, kBSpline, kCatmullRom, kHermite, kPower };
}  // namespace curve_codes

/// The faces or curves of a geometry that has them, and else its points.
[[nodiscard]] Domain domain_of_parts(const Geometry& geometry);

[[nodiscard]] Attribute one_label(const Geometry& geometry, std::string name, std::string label,
                                  Domain domain);
[[nodiscard]] bool has_label(const Geometry& geometry, std::string_view name,
                             std::string_view label);
void erase_attribute(Geometry& geometry, std::string_view name);

[[nodiscard]] Indices counting(int first, int count);
[[nodiscard]] std::size_t value_count(const Attribute& attribute);
[[nodiscard]] Attribute gathered(const Attribute& attribute, const Indices& indices, Domain domain);
/// The same values on a finer domain. Only curves go from elements or corners to points.
[[nodiscard]] Attribute on_domain(const Geometry& geometry, const Attribute& attribute,
                                  Domain domain);

/// Between Alembic's clockwise faces and Sinew's. The last corner becomes the first, as in the
/// exporters of Maya and Blender, so a mesh has the faces that it has in their other formats.
void reverse_winding(Geometry& mesh);

/// With its normals, velocities and widths. Mirrored faces still face outwards.
void transform(Geometry& geometry, const Eigen::Affine3d& map);

}  // namespace sinew::formats::alembic
