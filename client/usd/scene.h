#pragma once

#include <set>

#include "client/usd/openusd.h"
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
/// Adds the times at which it, or a prim above it, has a sample of any attribute. A spline counts
/// as sampled in every frame.
void add_sample_times(const UsdPrim& prim, std::set<double>& times);
/// Adds every whole frame between the first time and the last, for motion that is not linear.
/// Throws InputError if they are too many.
void add_whole_frames(std::set<double>& times);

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

  [[nodiscard]] const UsdPrim& root() const { return root_; }
  [[nodiscard]] UsdTimeCode start() const;
  [[nodiscard]] std::vector<double> range() const { return declared_range(stage_->GetRootLayer()); }
  [[nodiscard]] double frames_per_second() const;
  [[nodiscard]] double meters_per_unit() const;
  [[nodiscard]] Axes axes() const;
  /// Gives it the stage's axes and unit.
  void describe(Geometry& geometry) const;

  /// The geometry prims that a render would show. The chosen prim itself always counts.
  [[nodiscard]] std::vector<Placed> visible(UsdTimeCode time) const;

 private:
  UsdStageRefPtr stage_;
  UsdPrim root_;
};

}  // namespace sinew::usd
