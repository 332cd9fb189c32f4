#include "client/usd/primvar_writer.h"

#include "client/usd/attributes.h"
#include "client/usd/editing.h"
#include "client/usd/primvar_reader.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

TfToken interpolation_of(Domain domain) {
  return std::array{UsdGeomTokens->constant, UsdGeomTokens->uniform, UsdGeomTokens->vertex,
                    UsdGeomTokens->faceVarying}[static_cast<int>(domain)];
}

/// Vectors where USD has them, and otherwise plain numbers.
template <class Two, class Three, class Four, class Number>
VtValue packed(const std::vector<Number>& numbers, int width) {
  return width == 2   ? VtValue(to_array<Two>(numbers))
         : width == 3 ? VtValue(to_array<Three>(numbers))
         : width == 4 ? VtValue(to_array<Four>(numbers))
                      : VtValue(to_array<Number>(numbers));
}

VtValue packed_values(const Attribute& attribute) {
  if (const auto* floats = std::get_if<Floats>(&attribute.values))
    return packed<GfVec2f, GfVec3f, GfVec4f>(*floats, attribute.width);
  const auto& integers = std::get<Indices>(attribute.values);
  if (attribute.labels.empty()) return packed<GfVec2i, GfVec3i, GfVec4i>(integers, attribute.width);
  if (attribute.width == 1)
    return VtValue(VtStringArray(attribute.labels.begin(), attribute.labels.end()));
  VtStringArray texts;
  texts.reserve(integers.size());
  for (const int label : integers) texts.push_back(attribute.labels[label]);
  return VtValue(texts);
}

SdfValueTypeName primvar_type(const Attribute& attribute, const VtValue& values) {
  const bool is_color = attribute.name == "color" || attribute.name == "groom_color";
  if (values.IsHolding<VtVec2fArray>() && uv_set_named(attribute.name) >= 0)
    return SdfValueTypeNames->TexCoord2fArray;
  if (values.IsHolding<VtVec3fArray>() && is_color) return SdfValueTypeNames->Color3fArray;
  if (values.IsHolding<VtVec4fArray>() && is_color) return SdfValueTypeNames->Color4fArray;
  return SdfGetValueTypeNameForValue(values);
}

/// The second is whether a reader would take it for another attribute.
std::pair<std::string, bool> primvar_name(const Attribute& attribute) {
  const std::string& name = attribute.name;
  bool is_reserved = name.starts_with("skel:") || name.ends_with(":indices") || name == "indices";
  for (const PrimvarName& known : kPrimvarNames) {
    const bool fits = (known.width == 0 || known.width == attribute.width) &&
                      attribute.labels.empty() &&
                      (attribute.values.index() == 1) == (known.attribute == "root_face");
    // Normals and widths that come here are not the prim's own.
    if (known.attribute == name && fits && name != "normal" && name != "width")
      return {std::string(known.primvar), false};
    is_reserved = is_reserved || known.primvar == name;
  }
  if (!is_reserved && SdfPath::IsValidNamespacedIdentifier(name)) return {name, false};
  return {TfMakeValidIdentifier(name) + '_', true};
}

/// Sets what USD allows only one of for all frames.
void declare(const UsdAttribute& attribute, const TfToken& key, const VtValue& value) {
  VtValue old;
  if (attribute.HasAuthoredMetadata(key) && attribute.GetMetadata(key, &old) && old != value) {
    throw InputError(
        fmt::format("{} changes its {} between frames. Write each frame to a file of its own.",
                    attribute.GetPath().GetString(), key.GetString()));
  }
  attribute.SetMetadata(key, value);
}

/// The schema's own place for it, if there is one.
UsdAttribute built_in(const UsdPrim& prim, const Attribute& attribute) {
  if (attribute.values.index() != 0) return {};
  if (attribute.name == "normal" && attribute.width == 3)
    return prim.GetAttribute(UsdGeomTokens->normals);
  if (attribute.name == "velocity" && attribute.width == 3 && attribute.domain == Domain::kPoint)
    return prim.GetAttribute(UsdGeomTokens->velocities);
  if (attribute.name == "width" && attribute.width == 1)
    return prim.GetAttribute(UsdGeomTokens->widths);
  return {};
}

/// Invalid if the prim has no place for it yet.
UsdAttribute place_in(const UsdPrim& prim, const Attribute& attribute) {
  const std::string& name = attribute.name;
  std::string primvar = name == "normal"  ? "normals"
                        : name == "width" ? "widths"
                                          : primvar_name(attribute).first;
  for (const auto& [own, set] : uv_sets_of(prim)) {
    if (uv_name(set) == name) primvar = own;
  }
  for (const UsdAttribute& own :
       {prim.GetAttribute(TfToken("primvars:" + primvar)),
        name.starts_with("groom_") ? prim.GetAttribute(TfToken(name)) : UsdAttribute()}) {
    if (own && own.HasAuthoredValue()) return own;
  }
  return built_in(prim, attribute);
}

}  // namespace

void replace_primvar(StageWriter& stage, const UsdPrim& prim, const Attribute& attribute,
                     UsdTimeCode time) {
  VtValue values = packed_values(attribute);
  UsdAttribute own = place_in(prim, attribute);
  if (!own) {
    const auto [name, is_disguised] = primvar_name(attribute);
    own = UsdGeomPrimvarsAPI(prim).CreatePrimvar(TfToken(name), primvar_type(attribute, values));
    if (is_disguised) own.SetCustomDataByKey(TfToken(kOriginalName), VtValue(attribute.name));
  }
  if (VtValue cast = VtValue::CastToTypeid(values, own.GetTypeName().GetType().GetTypeid());
      cast.IsEmpty()) {
    own.SetTypeName(primvar_type(attribute, values));
  } else {
    values = std::move(cast);
  }
  const UsdGeomPrimvar primvar(own);
  // On a mesh, "varying" has one value for each point too.
  TfToken old;
  own.GetMetadata(UsdGeomTokens->interpolation, &old);
  const TfToken wanted = interpolation_of(attribute.domain);
  const bool is_alike =
      old == wanted ||
      (old == UsdGeomTokens->varying && wanted == UsdGeomTokens->vertex && prim.IsA<UsdGeomMesh>());
  if (!is_alike && own.GetName() != UsdGeomTokens->velocities &&
      !own.GetName().GetString().starts_with("groom_"))
    own.SetMetadata(UsdGeomTokens->interpolation, wanted);
  stage.set(own, values, time);
  if (!primvar) return;
  const int group = attribute.width > (attribute.labels.empty() ? 4 : 1) ? attribute.width : 1;
  if (primvar.GetElementSize() != group) own.SetMetadata(UsdGeomTokens->elementSize, group);
  if (!attribute.labels.empty() && attribute.width == 1) {
    stage.set(primvar.CreateIndicesAttr(),
              VtValue(to_array<int>(std::get<Indices>(attribute.values))), time);
  } else if (primvar.IsIndexed() && time.IsDefault()) {
    replace_values(primvar.GetIndicesAttr(), VtValue(SdfValueBlock()));
  } else if (primvar.IsIndexed()) {
    primvar.BlockIndices();
  }
}

void write_primvars(StageWriter& stage, const UsdPrim& prim, const Geometry& geometry,
                    UsdTimeCode time) {
  std::set<std::string> taken;
  for (const Attribute& attribute : geometry.attributes) {
    if (attribute.name == kUnitAttribute || attribute.name == kBasisAttribute ||
        attribute.name == kWrapAttribute)
      continue;
    // An empty frame has no labels either, so its type is unknown.
    if (value_count(attribute) == 0 && attribute.values.index() == 1 && attribute.labels.empty())
      continue;
    const VtValue values = packed_values(attribute);
    const VtValue interpolation(interpolation_of(attribute.domain));
    if (const UsdAttribute own = built_in(prim, attribute)) {
      stage.set(own, values, time);
      if (attribute.name != "velocity") declare(own, UsdGeomTokens->interpolation, interpolation);
      continue;
    }
    const auto [wanted, is_disguised] = primvar_name(attribute);
    const TfToken name(unique_name(wanted, taken));
    const SdfValueTypeName type = primvar_type(attribute, values);
    const UsdGeomPrimvarsAPI primvars(prim);
    if (primvars.HasPrimvar(name))
      declare(primvars.GetPrimvar(name), SdfFieldKeys->TypeName, VtValue(type.GetAsToken()));
    const UsdGeomPrimvar primvar = primvars.CreatePrimvar(name, type);
    declare(primvar, UsdGeomTokens->interpolation, interpolation);
    if (attribute.width > (attribute.labels.empty() ? 4 : 1))
      declare(primvar, UsdGeomTokens->elementSize, VtValue(attribute.width));
    if (is_disguised || name != wanted)
      primvar.GetAttr().SetCustomDataByKey(TfToken(kOriginalName), VtValue(attribute.name));
    stage.set(primvar, values, time);
    if (!attribute.labels.empty() && attribute.width == 1) {
      stage.set(primvar.CreateIndicesAttr(),
                VtValue(to_array<int>(std::get<Indices>(attribute.values))), time);
    }
  }
}

}  // namespace sinew::usd
