#pragma once

#include <map>
#include <set>

#include "client/usd/openusd.h"
#include "client/usd/sample_times.h"
#include "core/geometry/geometry.h"

namespace sinew::usd {

// In a layer's custom data, for what upAxis cannot say.
constexpr const char* kUpKey = "sinewUp";
constexpr const char* kForwardKey = "sinewForward";

/// The axes that an upAxis implies.
[[nodiscard]] Axes standard_axes(bool is_z_up);

/// Throws InputError if the file is missing, empty or damaged.
[[nodiscard]] SdfLayerRefPtr open_layer(const std::string& path);

/// Its start and end time codes, or nothing.
[[nodiscard]] std::vector<double> declared_range(const SdfLayerHandle& layer);

[[nodiscard]] Eigen::Affine3d world_transform(const UsdPrim& prim, UsdTimeCode time);
/// Its name, or the one that Sinew had to change for USD.
[[nodiscard]] std::string original_name(const UsdPrim& prim);
/// None unless it is a mesh.
[[nodiscard]] std::vector<UsdGeomSubset> face_subsets(const UsdPrim& prim);

/// Throws Unfit if it is a class or a prototype, which a stage shows only through other prims.
void require_shown_as_itself(const UsdPrim& prim);

/// One showing of a prim.
struct Placed {
  UsdPrim prim;
  /// Applies after the prim's own place in the stage. It is the identity outside point instancers.
  Eigen::Affine3d instance = Eigen::Affine3d::Identity();
  std::vector<UsdPrim> instancers;
};

/// The part of a stage that is under one prim.
class Scene {
 public:
  /// Throws InputError if it cannot be opened, or has no such prim. An empty one means all.
  Scene(const std::string& path, const std::string& prim);
  Scene(UsdStageRefPtr stage, const std::string& prim);

  [[nodiscard]] const UsdStageRefPtr& stage() const { return stage_; }
  [[nodiscard]] const UsdPrim& root() const { return root_; }
  /// A stage for a layer that is made from this one. Throws Unfit if it lacks what this one finds.
  [[nodiscard]] UsdStageRefPtr open_beside(const SdfLayerHandle& layer) const;
  [[nodiscard]] UsdTimeCode start() const;
  [[nodiscard]] std::vector<double> range() const { return declared_range(stage_->GetRootLayer()); }
  [[nodiscard]] double frames_per_second() const;
  [[nodiscard]] double meters_per_unit() const;
  [[nodiscard]] Axes axes() const;
  /// Gives it the stage's axes and unit.
  void describe(Geometry& geometry) const;

  /// The geometry prims that a render would show. The chosen prim itself always counts.
  [[nodiscard]] std::vector<Placed> visible(UsdTimeCode time) const;

  /// Of a geometry prim or a subset: for previews if it has one, and else for final renders.
  [[nodiscard]] UsdShadeMaterial bound_material(const UsdPrim& prim) const;
  /// That material's name, numbered if an earlier one has it too. Empty if there is none.
  [[nodiscard]] std::string material_label(const UsdPrim& prim) const;

 private:
  struct Bindings {
    UsdShadeMaterialBindingAPI::BindingsCache at_prims;
    UsdShadeMaterialBindingAPI::CollectionQueryCache collections;
  };

  UsdStageRefPtr stage_;
  UsdPrim root_;
  mutable Bindings preview_bindings_;
  mutable Bindings full_bindings_;
  mutable bool has_named_materials_ = false;
  mutable std::map<SdfPath, std::string> material_labels_;
  mutable std::set<std::string> material_names_;
};

}  // namespace sinew::usd
