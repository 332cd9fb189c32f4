#include "client/usd/output_writer.h"

#include "client/usd/attributes.h"
#include "client/usd/geometry_writer.h"
#include "client/usd/material_writer.h"
#include "client/usd/messages.h"
#include "client/usd/velocities.h"
#include "core/geometry/parts.h"

namespace sinew::usd {
namespace {

std::optional<Attribute> part_labels(const Geometry& geometry, const char* name) {
  const Attribute* found = geometry.find_attribute(name);
  if (found == nullptr || found->labels.empty() || found->width != 1 ||
      found->domain != whole_part_domain(geometry.kind))
    return std::nullopt;
  return *found;
}

/// With `splits`, a label is the names of several subsets.
std::map<std::string, VtIntArray> elements_by_name(const Attribute& labels, bool splits) {
  std::map<std::string, VtIntArray> named;
  std::vector<std::vector<VtIntArray*>> lists(labels.labels.size());
  for (int element = 0; const int label : std::get<Indices>(labels.values)) {
    if (lists[label].empty()) {
      const std::string& text = labels.labels[label];
      for (const std::string& name : splits ? TfStringTokenizeToSet(text, " ") : std::set{text})
        lists[label].push_back(&named[name]);
    }
    for (VtIntArray* list : lists[label]) list->push_back(element);
    ++element;
  }
  return named;
}

}  // namespace

OutputWriter::OutputWriter(StageWriter& stage, Bundle& bundle, const std::string& name,
                           formats::UsdLook look)
    : stage_(stage),
      bundle_(bundle),
      name_(name),
      path_(stage.child(SdfPath(kRootPrim), name)),
      look_(std::move(look)) {}

void OutputWriter::write(Geometry geometry, UsdTimeCode time) {
  const bool is_mesh = geometry.kind == Kind::kMesh;
  const std::vector<NamedSubset> objects =
      is_mesh ? separate_objects(geometry) : std::vector<NamedSubset>{};
  const UsdPrim earlier = stage_.stage()->GetPrimAtPath(path_);
  if (!(earlier ? is_mesh && earlier.IsA<UsdGeomXform>() : objects.size() > 1)) {
    note_original_name(write_prim(path_, std::move(geometry), time), name_);
    return;
  }
  note_original_name(stage_.define(path_, "Xform"), name_);
  stage_.note_frame(path_, time);
  for (const auto& [name, subset] : objects) write_object(name, restricted(geometry, subset), time);
  if (objects.empty() && geometry.point_count() > 0)
    write_prim(stage_.child(path_, kNoLabel, "rest"), std::move(geometry), time);
}

UsdPrim OutputWriter::write_object(const std::string& name, Geometry geometry, UsdTimeCode time) {
  std::erase_if(geometry.attributes, [](const Attribute& own) { return own.name == "object"; });
  UsdPrim prim = write_prim(stage_.child(path_, name, "object"), std::move(geometry), time);
  note_original_name(prim, name);
  return prim;
}

UsdPrim OutputWriter::write_prim(const SdfPath& path, Geometry geometry, UsdTimeCode time) {
  const std::optional<Attribute> groups = part_labels(geometry, "group");
  const std::optional<Attribute> materials = part_labels(geometry, "material");
  const bool has_colors = floats_of(geometry, "color", 3) != nullptr;
  const bool lacks_velocities = geometry.find_attribute("velocity") == nullptr;
  const bool is_new = !stage_.stage()->GetPrimAtPath(path);
  UsdPrim prim = write_geometry(stage_, path, std::move(geometry), time);
  if (is_new && look_.is_rigged && lacks_velocities && time.IsNumeric()) ask_for_velocities(prim);
  if (groups && prim.IsA<UsdGeomMesh>()) {
    for (const auto& [name, faces] : elements_by_name(*groups, /*splits=*/true)) {
      if (name != kNoLabel) write_subset(prim, name, {}, faces, time);
    }
  }
  if (materials) bind_materials(prim, *materials, has_colors, time);
  return prim;
}

UsdPrim OutputWriter::write_subset(const UsdPrim& mesh, const std::string& name,
                                   const TfToken& family, const VtIntArray& faces,
                                   UsdTimeCode time) {
  const UsdGeomSubset subset(
      stage_.define(stage_.child(mesh.GetPath(), name, family), "GeomSubset"));
  note_original_name(subset.GetPrim(), name);
  subset.GetElementTypeAttr().Set(UsdGeomTokens->face);
  if (!family.IsEmpty()) {
    subset.GetFamilyNameAttr().Set(family);
    UsdGeomSubset::SetFamilyType(UsdGeomImageable(mesh), family, UsdGeomTokens->nonOverlapping);
  }
  stage_.set(subset.GetIndicesAttr(), VtValue(faces), time);
  return subset.GetPrim();
}

void OutputWriter::bind_materials(const UsdPrim& prim, const Attribute& labels, bool has_colors,
                                  UsdTimeCode time) {
  const std::map<std::string, VtIntArray> named = elements_by_name(labels, /*splits=*/false);
  const std::string& whole =
      whole_materials_.try_emplace(prim.GetPath(), named.size() == 1 ? named.begin()->first : "")
          .first->second;
  for (const auto& [name, faces] : named) {
    const auto known = std::ranges::find(look_.materials, name, &formats::Material::name);
    const bool is_known = known != look_.materials.end();
    if (name.empty() || (name == kNoLabel && !is_known)) continue;
    if (name != whole && !prim.IsA<UsdGeomMesh>()) {
      if (is_known)
        warn(prim.GetPath().GetString() +
             " can be bound to only one material, so it keeps only their names.");
      continue;
    }
    const SdfPath looks = stage_.child(SdfPath(kRootPrim), "Looks", "materials");
    const SdfPath place = stage_.child(looks, name, path_.GetString());
    if (!stage_.stage()->GetPrimAtPath(place)) {
      std::ignore = stage_.define(looks, "Scope");
      const UsdShadeMaterial made(stage_.define(place, "Material"));
      note_original_name(made.GetPrim(), name);
      if (is_known) write_material(made, *known, has_colors, bundle_);
    }
    const UsdPrim bound =
        name == whole ? prim : write_subset(prim, name, UsdShadeTokens->materialBind, faces, time);
    if (!bound.HasAPI<UsdShadeMaterialBindingAPI>())
      UsdShadeMaterialBindingAPI::Apply(bound).Bind(UsdShadeMaterial::Get(stage_.stage(), place));
    if (is_known && known->is_double_sided) UsdGeomGprim(prim).GetDoubleSidedAttr().Set(true);
  }
}

}  // namespace sinew::usd
