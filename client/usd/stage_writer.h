#pragma once

#include <map>
#include <set>

#include "client/formats/usd.h"
#include "client/usd/openusd.h"

namespace sinew::usd {

/// Everything is under it, so that one reference or one set of clips takes all.
constexpr const char* kRootPrim = "/World";

/// Keeps a name that USD does not allow, or that another prim has taken.
void note_original_name(const UsdPrim& prim, const std::string& name);

/// Whether it keeps its samples even if they are all alike. Velocities need the points' times.
[[nodiscard]] bool is_always_sampled(const SdfPath& attribute);

/// A stage that is built frame by frame.
class StageWriter {
 public:
  explicit StageWriter(const formats::UsdStage& options);
  /// For a stage that has prims already.
  StageWriter(const formats::UsdStage& options, UsdStageRefPtr stage);

  [[nodiscard]] const UsdStageRefPtr& stage() const { return stage_; }
  [[nodiscard]] const formats::UsdStage& options() const { return options_; }
  /// The default time, unless the stage is animated.
  [[nodiscard]] UsdTimeCode time_code(double time) const;
  /// The same path for the same parent, name and sort of child, and otherwise a new one.
  [[nodiscard]] SdfPath child(const SdfPath& parent, const std::string& name,
                              const std::string& sort = {});
  /// Throws InputError if it was of another type in an earlier frame.
  [[nodiscard]] UsdPrim define(const SdfPath& path, const char* type);
  void set(const UsdAttribute& attribute, VtValue value, UsdTimeCode time);
  /// Gives the prim a translation near `origin`, and returns that.
  Vec3 anchor(const UsdPrim& prim, const Vec3& origin, double size, UsdTimeCode time);
  /// Its children that are not written in that frame are absent from it.
  void note_frame(const SdfPath& prim, UsdTimeCode time);
  void note_axes(const Axes& axes);

  [[nodiscard]] SdfLayerRefPtr finish();

 private:
  struct Track {
    VtValue last;
    bool varies = false;
  };

  void settle_tracks();
  void settle_absences();

  formats::UsdStage options_;
  UsdStageRefPtr stage_;
  Axes axes_;
  std::map<std::tuple<SdfPath, std::string, std::string>, SdfPath> children_;
  std::map<SdfPath, std::set<std::string>> child_names_;
  std::map<SdfPath, Vec3> anchors_;
  std::map<SdfPath, Track> tracks_;
  std::map<SdfPath, std::set<double>> prim_times_;
};

}  // namespace sinew::usd
