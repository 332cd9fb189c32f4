#include "client/usd/primvar_reader.h"

#include "client/usd/messages.h"

namespace sinew::usd {
namespace {

/// The one value or the array that it holds, or null if it holds another type.
template <class Item>
const Item* held_items(const VtValue& value, std::size_t& count) {
  count = 1;
  if (value.IsHolding<Item>()) return &value.UncheckedGet<Item>();
  if (!value.IsHolding<VtArray<Item>>()) return nullptr;
  static const Item none{};
  const auto& array = value.UncheckedGet<VtArray<Item>>();
  count = array.size();
  return array.empty() ? &none : array.cdata();
}

template <class Number, class Item>
bool take_items(const VtValue& value, Attribute& attribute) {
  std::size_t count = 0;
  const auto* first = reinterpret_cast<const Number*>(held_items<Item>(value, count));
  if (first == nullptr) return false;
  if constexpr (!std::is_same_v<Number, Item>) attribute.width = sizeof(Item) / sizeof(Number);
  const Number* last = first + count * attribute.width;
  if constexpr (std::is_integral_v<Number>) {
    if (sizeof(Number) > sizeof(int) &&
        std::any_of(first, last, [](Number n) { return n != static_cast<Number>(int(n)); }))
      return false;
  }
  attribute.values.emplace<std::is_integral_v<Number> ? 1 : 0>(first, last);
  return true;
}

template <class Number, class... Items>
bool take_numbers(const VtValue& value, Attribute& attribute) {
  return take_items<Number, Number>(value, attribute) ||
         (take_items<Number, Items>(value, attribute) || ...);
}

template <class Text>
bool take_labels(const VtValue& value, Attribute& attribute) {
  std::size_t count = 0;
  const Text* texts = held_items<Text>(value, count);
  if (texts == nullptr) return false;
  std::map<std::string, int> numbers;
  Indices& values = attribute.values.emplace<Indices>(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string& text = texts[i];
    const auto [found, is_new] = numbers.emplace(text, numbers.size());
    if (is_new) attribute.labels.push_back(text);
    values[i] = found->second;
  }
  return true;
}

bool take_values(const VtValue& value, Attribute& a) {
  return take_numbers<float, GfVec2f, GfVec3f, GfVec4f, GfQuatf>(value, a) ||
         take_numbers<double, GfVec2d, GfVec3d, GfVec4d, GfQuatd, GfMatrix3d, GfMatrix4d>(value,
                                                                                          a) ||
         take_numbers<GfHalf, GfVec2h, GfVec3h, GfVec4h, GfQuath>(value, a) ||
         take_numbers<int, GfVec2i, GfVec3i, GfVec4i>(value, a) || take_numbers<bool>(value, a) ||
         take_numbers<unsigned char>(value, a) || take_numbers<unsigned>(value, a) ||
         take_numbers<std::int64_t>(value, a) || take_labels<std::string>(value, a) ||
         take_labels<TfToken>(value, a);
}

Attribute spread_over_points(const Attribute& attribute, const VaryingPlaces& varying) {
  Attribute result = gathered(attribute, varying.before, Domain::kPoint);
  if (auto* values = std::get_if<Floats>(&result.values)) {
    const auto after = std::get<Floats>(gathered(attribute, varying.after, Domain::kPoint).values);
    for (std::size_t i = 0; i < after.size(); ++i)
      (*values)[i] += varying.shares[i / result.width] * (after[i] - (*values)[i]);
  }
  return result;
}

struct PrimvarSource {
  UsdAttribute attribute;
  std::string name;
  TfToken interpolation;  ///< If empty, the count of values decides.
  int element_size = 1;
  UsdAttribute indices;
};

Domain domain_of(const TfToken& interpolation, const Geometry& geometry, std::size_t count) {
  if (interpolation.IsEmpty()) {
    if (count == 1) return Domain::kConstant;
    return std::cmp_equal(count, geometry.element_count()) ? Domain::kElement : Domain::kPoint;
  }
  if (interpolation == UsdGeomTokens->constant) return Domain::kConstant;
  if (interpolation == UsdGeomTokens->uniform)
    return geometry.kind == Kind::kPoints ? Domain::kConstant : Domain::kElement;
  const bool is_corner =
      interpolation == UsdGeomTokens->faceVarying && geometry.kind == Kind::kMesh;
  return is_corner ? Domain::kCorner : Domain::kPoint;
}

std::string attribute_name(const PrimvarSource& source, int width) {
  const VtValue original = source.attribute.GetCustomDataByKey(TfToken(kOriginalName));
  if (original.IsHolding<std::string>()) return original.UncheckedGet<std::string>();
  for (const PrimvarName& known : kPrimvarNames) {
    if (known.primvar == source.name && (known.width == 0 || known.width == width))
      return std::string(known.attribute);
  }
  return source.name;
}

void read_primvar(const PrimvarSource& source, UsdTimeCode time, const VaryingPlaces& varying,
                  Geometry& geometry) {
  VtValue value;
  if (!source.attribute || !source.attribute.Get(&value, time)) return;
  const auto leave_out = [&](const std::string& cause) {
    warn(fmt::format("{} {}, so it is left out.", source.attribute.GetPath().GetString(), cause));
  };
  Attribute attribute;
  if (!take_values(value, attribute)) return leave_out("holds neither 32-bit numbers nor text");
  const std::size_t items = value_count(attribute);
  const bool is_indexed = source.indices && source.indices.HasAuthoredValue();
  attribute.domain = domain_of(source.interpolation, geometry, items);
  if (items == 0 && geometry.count(attribute.domain) > 0) return;
  // A constant may be a list of any length.
  const bool is_list = source.interpolation == UsdGeomTokens->constant && !is_indexed &&
                       source.name != "widths" && source.name != "displayColor" &&
                       source.name != "displayOpacity";
  const std::size_t group = is_list ? items : std::max(source.element_size, 1);
  if (items % group != 0 || group > (1U << 24)) return leave_out("does not fit its elementSize");
  attribute.width *= static_cast<int>(group);
  attribute.name = attribute_name(source, attribute.width);

  if (VtIntArray indices; is_indexed && source.indices.Get(&indices, time)) {
    const auto is_outside = [&](int i) {
      return i < 0 || std::cmp_greater_equal(i, items / group);
    };
    if (std::any_of(indices.cbegin(), indices.cend(), is_outside))
      return leave_out("has an index beyond its values");
    attribute = gathered(attribute, {indices.cbegin(), indices.cend()}, attribute.domain);
  }
  const bool is_spread =
      !varying.shares.empty() && (source.interpolation == UsdGeomTokens->varying ||
                                  source.interpolation == UsdGeomTokens->faceVarying);
  const std::size_t needed = is_spread ? varying.count : geometry.count(attribute.domain);
  // Exporters often give one width, and forget to say that it is constant.
  if (needed != 1 && value_count(attribute) == 1 && source.name == "widths") {
    attribute.domain = Domain::kConstant;
  } else if (value_count(attribute) != needed) {
    return leave_out(fmt::format("has {} values, but needs {}", value_count(attribute), needed));
  } else if (is_spread) {
    attribute = spread_over_points(attribute, varying);
  }
  geometry.set_attribute(std::move(attribute));
}

/// Some exporters give UVs as plain pairs of numbers, under one of the usual names.
bool is_uv_set(const UsdGeomPrimvar& primvar) {
  const TfType type = primvar.GetTypeName().GetType();
  if (!(type.IsA<VtVec2fArray>() || type.IsA<VtVec2dArray>() || type.IsA<VtVec2hArray>()) ||
      primvar.GetElementSize() != 1 || primvar.GetAttr().HasCustomDataKey(TfToken(kOriginalName)))
    return false;
  const std::string stem = TfStringTrimRight(primvar.GetPrimvarName(), "_0123456789");
  return primvar.GetTypeName().GetRole() == SdfValueRoleNames->TextureCoordinate || stem == "st" ||
         stem == "uv" || stem == "UVMap" || stem == "map";
}

}  // namespace

std::map<std::string, int> uv_sets_of(const UsdPrim& prim) {
  if (!prim.IsA<UsdGeomMesh>()) return {};
  std::vector<std::string> names;
  for (const UsdGeomPrimvar& primvar : UsdGeomPrimvarsAPI(prim).FindPrimvarsWithInheritance()) {
    if (is_uv_set(primvar)) names.push_back(primvar.GetPrimvarName());
  }
  std::ranges::sort(names, TfDictionaryLessThan());
  std::map<std::string, int> sets;
  std::set<int> taken;
  const auto claim = [&](const std::string& name, int set) {
    if (set >= 0 && !sets.contains(name) && taken.insert(set).second) sets[name] = set;
  };
  if (std::ranges::count(names, "st") > 0) claim("st", 0);
  for (const std::string& name : names) claim(name, uv_set_named(name));
  for (int set = 0; const std::string& name : names) {
    while (!sets.contains(name)) claim(name, set++);
  }
  return sets;
}

void read_primvars(const UsdPrim& prim, UsdTimeCode time, const VaryingPlaces& varying,
                   Geometry& geometry) {
  const auto read = [&](const PrimvarSource& source) {
    read_primvar(source, time, varying, geometry);
  };
  const UsdGeomPointBased shape(prim);
  read({shape.GetNormalsAttr(), "normals", shape.GetNormalsInterpolation()});
  read({shape.GetVelocitiesAttr(), "velocity", UsdGeomTokens->vertex});
  if (const UsdGeomCurves curves{prim})
    read({curves.GetWidthsAttr(), "widths", curves.GetWidthsInterpolation()});
  if (const UsdGeomPoints points{prim}) {
    read({points.GetWidthsAttr(), "widths", points.GetWidthsInterpolation()});
    read({points.GetIdsAttr(), "id", UsdGeomTokens->vertex});
  }
  // Converters from Alembic leave Unreal's groom attributes outside the primvars.
  for (const UsdAttribute& attribute : prim.GetAuthoredAttributes()) {
    if (attribute.GetName().GetString().starts_with("groom_"))
      read({attribute, attribute.GetName()});
  }
  const std::map<std::string, int> uv_sets = uv_sets_of(prim);
  for (const UsdGeomPrimvar& primvar : UsdGeomPrimvarsAPI(prim).FindPrimvarsWithInheritance()) {
    const std::string name = primvar.GetPrimvarName();
    if (name.starts_with("skel:")) continue;
    read({primvar.GetAttr(), uv_sets.contains(name) ? uv_name(uv_sets.at(name)) : name,
          primvar.GetInterpolation(), primvar.GetElementSize(), primvar.GetIndicesAttr()});
  }
}

}  // namespace sinew::usd
