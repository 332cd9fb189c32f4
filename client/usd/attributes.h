#pragma once

#include <array>
#include <set>
#include <string_view>

#include "core/geometry/geometry.h"

namespace sinew::usd {

using Indices = std::vector<std::int32_t>;
using Floats = std::vector<float>;

// Constants that say what Geometry has no field for. None is written as a primvar.
constexpr const char* kUnitAttribute = "meters_per_unit";
constexpr const char* kBasisAttribute = "curve_basis";  ///< "catmullRom", on linear curves.
constexpr const char* kWrapAttribute = "curve_wrap";    ///< "nonperiodic", where not pinned.

/// The label of what is in no subset, or lacks an attribute that other prims have.
constexpr const char* kNoLabel = "default";
/// In the custom data of a prim or a primvar: its name in Sinew, if USD does not allow that.
constexpr const char* kOriginalName = "sinewName";

struct PrimvarName {
  std::string_view attribute;
  std::string_view primvar;
  int width;  ///< 0 for any.
};

constexpr std::array<PrimvarName, 8> kPrimvarNames = {{{"uv", "st", 2},
                                                       {"color", "displayColor", 3},
                                                       {"alpha", "displayOpacity", 1},
                                                       {"normal", "normals", 3},
                                                       {"width", "widths", 1},
                                                       {"root_face", "skinprim", 1},
                                                       {"root_face_uv", "skinprimuv", 0},
                                                       {"rest_position", "rest", 3}}};

/// The attribute of a UV set: "uv", "uv_1" and so on.
[[nodiscard]] std::string uv_name(int set);
/// The reverse. -1 for any other name.
[[nodiscard]] int uv_set_named(std::string_view name);
/// Where the labels of parts are.
[[nodiscard]] Domain whole_part_domain(Kind kind);

[[nodiscard]] std::size_t value_count(const Attribute& attribute);
/// The attribute's values at `indices`, in that order.
[[nodiscard]] Attribute gathered(const Attribute& attribute, const Indices& indices, Domain domain);
/// The same values on a finer domain. Only curves go from elements or corners to points.
[[nodiscard]] Attribute on_domain(const Geometry& geometry, const Attribute& attribute,
                                  Domain domain);
/// Null unless it has that attribute, as floats of that width.
[[nodiscard]] Floats* floats_of(Geometry& geometry, std::string_view name, int width);
[[nodiscard]] Attribute constant_label(const std::string& name, const std::string& label);
[[nodiscard]] bool has_label(const Geometry& geometry, std::string_view name,
                             std::string_view label);

/// Removes the marked elements, and their values. Points stay.
void remove_elements(Geometry& geometry, const std::vector<bool>& is_removed);

/// `name`, numbered if need be so that it is new to `taken`, which it joins.
[[nodiscard]] std::string unique_name(const std::string& name, std::set<std::string>& taken);

}  // namespace sinew::usd
