#include "client/usd/stage_writer.h"

#include "client/usd/attributes.h"
#include "client/usd/editing.h"
#include "client/usd/velocities.h"
#include "core/geometry/errors.h"

namespace sinew::usd {

void note_original_name(const UsdPrim& prim, const std::string& name) {
  if (prim.GetName().GetString() != name)
    prim.SetCustomDataByKey(TfToken(kOriginalName), VtValue(name));
}

bool is_always_sampled(const SdfPath& attribute) {
  const TfToken& name = attribute.GetNameToken();
  return name == UsdGeomTokens->points || name == UsdGeomTokens->velocities ||
         name == UsdGeomTokens->extent;
}

StageWriter::StageWriter(const formats::UsdStage& options, UsdStageRefPtr stage)
    : options_(options), stage_(std::move(stage)) {
  for (const double number : {options.frames_per_second, options.meters_per_unit.value_or(1)}) {
    if (!std::isfinite(number) || number <= 0)
      throw InputError("its frame rate and its unit must be positive.");
  }
}

StageWriter::StageWriter(const formats::UsdStage& options)
    : StageWriter(options, UsdStage::CreateInMemory()) {
  stage_->SetDefaultPrim(define(SdfPath(kRootPrim), "Xform"));
  stage_->SetTimeCodesPerSecond(options.frames_per_second);
  stage_->SetFramesPerSecond(options.frames_per_second);
}

UsdTimeCode StageWriter::time_code(double time) const {
  if (!std::isfinite(time)) throw InputError("the time of a frame must be finite.");
  return options_.is_animated ? UsdTimeCode(time) : UsdTimeCode::Default();
}

SdfPath StageWriter::child(const SdfPath& parent, const std::string& name,
                           const std::string& sort) {
  SdfPath& path = children_[{parent, name, sort}];
  if (path.IsEmpty())
    path =
        parent.AppendChild(TfToken(unique_name(TfMakeValidIdentifier(name), child_names_[parent])));
  return path;
}

UsdPrim StageWriter::define(const SdfPath& path, const char* type) {
  if (const UsdPrim old = stage_->GetPrimAtPath(path); old && old.GetTypeName() != type) {
    throw InputError(fmt::format("{} changes from {} to {}. Write each frame to a file of its own.",
                                 path.GetString(), old.GetTypeName().GetString(), type));
  }
  return stage_->DefinePrim(path, TfToken(type));
}

void StageWriter::set(const UsdAttribute& attribute, VtValue value, UsdTimeCode time) {
  if (time.IsDefault()) return replace_values(attribute, value);
  Track& track = tracks_[attribute.GetPath()];
  // Equal arrays then share their memory.
  if (track.last == value) {
    value = track.last;
  } else {
    track.varies = !track.last.IsEmpty();
    track.last = value;
  }
  note_frame(attribute.GetPrimPath(), time);
  attribute.Set(value, time);
}

void StageWriter::note_frame(const SdfPath& prim, UsdTimeCode time) {
  if (time.IsNumeric()) prim_times_[prim].insert(time.GetValue());
}

Vec3 StageWriter::anchor(const UsdPrim& prim, const Vec3& origin, double size, UsdTimeCode time) {
  // Near the origin, plain points are as precise, and suit programs that ignore transforms.
  Vec3 place = origin.norm() > 8 * size ? origin : Vec3::Zero();
  if (time.IsNumeric()) {
    // Renderers add a transform's motion to the velocities, which hold it already. So it moves
    // only in rare, large steps, on a grid that frames in separate files agree on.
    const double step = size > 0 ? std::exp2(std::ceil(std::log2(64 * size))) : 1;
    place = (origin / step).array().round() * step + 0.0;
    const auto old = anchors_.find(prim.GetPath());
    if (old != anchors_.end() && (size == 0 || (old->second - origin).norm() < 8 * step))
      place = old->second;
  }
  const UsdGeomXformable xformable(prim);
  if (anchors_.insert_or_assign(prim.GetPath(), place).second) xformable.AddTranslateOp();
  set(xformable.GetTranslateOp().GetAttr(), VtValue(GfVec3d(place.data())), time);
  return place;
}

void StageWriter::note_axes(const Axes& axes) {
  if (axes_.up == Axes{}.up && axes_.forward == Axes{}.forward) axes_ = axes;
}

void StageWriter::settle_tracks() {
  const SdfLayerHandle layer = stage_->GetRootLayer();
  for (const auto& [path, track] : tracks_) {
    const std::set<double>& times = prim_times_[path.GetPrimPath()];
    // Without a block, a frame that lacks an attribute would get another frame's.
    bool has_gaps = false;
    for (const double time : times) {
      if (layer->QueryTimeSample(path, time)) continue;
      layer->SetTimeSample(path, time, SdfValueBlock());
      has_gaps = true;
    }
    // A lone frame may become a clip, which gives only samples.
    if (track.varies || has_gaps || times.size() == 1 || is_always_sampled(path)) continue;
    layer->EraseField(path, SdfFieldKeys->TimeSamples);
    layer->SetField(path, SdfFieldKeys->Default, track.last);
  }
}

void StageWriter::settle_absences() {
  for (const auto& [path, own] : prim_times_) {
    const auto parent = prim_times_.find(path.GetParentPath());
    if (parent == prim_times_.end() || parent->second.size() <= own.size()) continue;
    const UsdPrim prim = stage_->GetPrimAtPath(path);
    const UsdGeomSubset subset(prim);
    for (const double time : std::set(parent->second)) {
      if (subset && !own.contains(time)) set(subset.GetIndicesAttr(), VtValue(VtIntArray()), time);
      if (prim.IsA<UsdGeomMesh>())
        UsdGeomMesh(prim).GetVisibilityAttr().Set(
            own.contains(time) ? UsdGeomTokens->inherited : UsdGeomTokens->invisible, time);
    }
  }
}

SdfLayerRefPtr StageWriter::finish() {
  settle_absences();
  settle_tracks();
  std::set<double> times;
  for (const auto& [prim, own] : prim_times_) times.insert({*own.begin(), *own.rbegin()});
  if (!times.empty()) {
    stage_->SetStartTimeCode(*times.begin());
    stage_->SetEndTimeCode(*times.rbegin());
  }
  if (options_.is_animated) derive_velocities(stage_->GetRootLayer());
  declare_space(stage_, axes_, options_.meters_per_unit.value_or(1));
  return stage_->GetRootLayer();
}

}  // namespace sinew::usd
