#include "client/usd/velocities.h"

namespace sinew::usd {
namespace {

constexpr const char* kDerivedKey = "sinewDerived";

/// Empty if the two frames have nothing in common.
VtVec3fArray velocities_between(const SdfLayerHandle& layer, const SdfPath& prim, double from,
                                double to) {
  const SdfPath points = prim.AppendProperty(UsdGeomTokens->points);
  VtVec3fArray before;
  VtVec3fArray after;
  if (!layer->QueryTimeSample(points, from, &before) ||
      !layer->QueryTimeSample(points, to, &after) || before.size() != after.size())
    return {};
  // Geometry that is far from the origin has a translation, which moves in rare, large steps.
  const SdfPath anchor = prim.AppendProperty(TfToken("xformOp:translate"));
  GfVec3d start(0);
  GfVec3d end(0);
  layer->QueryTimeSample(anchor, from, &start);
  layer->QueryTimeSample(anchor, to, &end);
  const Eigen::Matrix3Xd way =
      (to_points(after).cast<double>() - to_points(before).cast<double>()).colwise() +
      to_vector(end - start);
  const Eigen::Matrix3Xf speeds =
      (way * (layer->GetTimeCodesPerSecond() / (to - from))).cast<float>();
  return to_array<GfVec3f>(speeds);
}

void derive_for(const SdfLayerHandle& layer, const SdfPath& velocities) {
  const SdfPath prim = velocities.GetPrimPath();
  const std::set<double> sampled =
      layer->ListTimeSamplesForPath(prim.AppendProperty(UsdGeomTokens->points));
  const std::vector<double> times(sampled.begin(), sampled.end());
  layer->EraseField(velocities, SdfFieldKeys->TimeSamples);
  for (std::size_t k = 0; times.size() > 1 && k < times.size(); ++k) {
    double from = times[k - (k > 0 ? 1 : 0)];
    double to = times[std::min(k + 1, times.size() - 1)];
    // Beside a gap in the shot, only the near neighbour tells of this frame's motion.
    const double back = times[k] - from;
    const double ahead = to - times[k];
    if (ahead > 0 && back > 1.5 * ahead) from = times[k];
    if (back > 0 && ahead > 1.5 * back) to = times[k];
    const VtVec3fArray found = velocities_between(layer, prim, from, to);
    layer->SetTimeSample(velocities, times[k],
                         found.empty() ? VtValue(SdfValueBlock()) : VtValue(found));
  }
}

}  // namespace

void ask_for_velocities(const UsdPrim& prim) {
  const UsdAttribute velocities = prim.GetAttribute(UsdGeomTokens->velocities);
  velocities.Block();
  velocities.SetCustomDataByKey(TfToken(kDerivedKey), VtValue(true));
}

bool is_derived(const SdfLayerHandle& layer, const SdfPath& attribute) {
  return attribute.GetNameToken() == UsdGeomTokens->velocities &&
         layer->HasFieldDictKey(attribute, SdfFieldKeys->CustomData, TfToken(kDerivedKey));
}

void derive_velocities(const SdfLayerHandle& layer) {
  std::set<SdfPath> asking;
  layer->Traverse(SdfPath::AbsoluteRootPath(), [&](const SdfPath& path) {
    if (is_derived(layer, path)) asking.insert(path);
  });
  for (const SdfPath& path : asking) derive_for(layer, path);
}

}  // namespace sinew::usd
