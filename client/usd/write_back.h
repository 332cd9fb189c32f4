#pragma once

#include "client/formats/usd/shots.h"
#include "client/usd/bundle.h"
#include "client/usd/piece.h"
#include "client/usd/selection.h"

namespace sinew::usd {

/// Puts results into the asset that they deform. A still is an edited copy of the asset's root
/// layer. A shot is a new layer, which has the asset as its sublayer. Its functions throw Unfit if
/// the asset cannot take the result.
class WriteBack {
 public:
  WriteBack(formats::UsdOrigin origin, const formats::UsdStage& options, Kind kind, Bundle& bundle);

  /// Once for a still, and by rising time for a shot.
  void add(double time, const Geometry& result);
  /// A still of hair, with its wearer's rig. The prim at the top of it becomes the SkelRoot.
  void add_worn(const formats::TimedCharacter& worn, const std::string& clip);
  [[nodiscard]] SdfLayerRefPtr finish();

 private:
  [[nodiscard]] UsdStageRefPtr open(const formats::UsdStage& options, Bundle& bundle) const;
  void keep_selected();
  void add_still(const Geometry& result);
  void add_frame(double time, const Geometry& result);
  void add_velocities(double time, const Geometry& result);
  void add_attributes(const Geometry& result, UsdTimeCode time, UsdTimeCode placed_at);
  void set_outer_extents(const Geometry& result, UsdTimeCode time, UsdTimeCode placed_at);

  formats::UsdOrigin origin_;
  Scene asset_;
  Selection selection_;
  StageWriter writer_;
  std::vector<Piece> pieces_;
  std::set<std::string> changed_;  // The attributes that some frame has changed.
  std::vector<double> times_;
};

}  // namespace sinew::usd
