#include "client/usd/sample_times.h"

#include "client/usd/messages.h"
#include "core/base/ranges.h"

namespace sinew::usd {
namespace {

std::set<double> spline_times(const UsdAttribute& attribute) {
  const TsSpline spline = attribute.GetSpline();
  std::set<double> times;
  for (const TsKnot& knot : spline.GetKnots()) times.insert(knot.GetTime());
  if (times.empty()) return times;
  const UsdStageWeakPtr stage = attribute.GetStage();
  const bool goes_on = spline.HasLoops() || spline.GetPreExtrapolation().mode > TsExtrapHeld ||
                       spline.GetPostExtrapolation().mode > TsExtrapHeld;
  if (goes_on && stage->HasAuthoredTimeCodeRange())
    times.insert({stage->GetStartTimeCode(), stage->GetEndTimeCode()});
  add_whole_frames(times);
  return times;
}

void add_times_of(const UsdAttribute& attribute, std::set<double>& times) {
  std::vector<double> own;
  attribute.GetTimeSamples(&own);
  if (attribute.HasSpline()) std::ranges::copy(spline_times(attribute), std::back_inserter(own));
  if (!std::ranges::all_of(own, [](double time) { return std::isfinite(time); }))
    refuse(attribute.GetPrim(), "has a sample at a time that is not finite");
  times.insert(own.begin(), own.end());
}

}  // namespace

void add_whole_frames(std::set<double>& times) {
  const double first = std::ceil(*times.begin());
  const double span = *times.rbegin() - first;
  if (!(span <= kMostFrames))
    throw InputError(fmt::format("its animation is over {} frames long. Shorten it.", kMostFrames));
  for (int frame = 0; frame <= span; ++frame) times.insert(first + frame);
}

void add_transform_times(const UsdPrim& prim, std::set<double>& times) {
  bool is_reset = false;
  for (UsdPrim above = prim; above && !is_reset; above = above.GetParent()) {
    const UsdGeomXformable xformable(above);
    if (!xformable) continue;
    for (const UsdGeomXformOp& step : xformable.GetOrderedXformOps(&is_reset))
      add_times_of(step.GetAttr(), times);
  }
}

void add_sample_times(const UsdPrim& prim, std::set<double>& times) {
  add_transform_times(prim, times);
  for (UsdPrim above = prim; above && !above.IsPseudoRoot(); above = above.GetParent()) {
    for (const UsdAttribute& attribute : above.GetAuthoredAttributes()) {
      if (above == prim || attribute.GetName() == UsdGeomTokens->visibility ||
          UsdGeomPrimvar::IsPrimvar(attribute))
        add_times_of(attribute, times);
    }
  }
}

}  // namespace sinew::usd
