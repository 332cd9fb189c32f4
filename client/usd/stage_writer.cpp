#include "client/usd/stage_writer.h"

#include <utime.h>

#include <ctime>

#include "client/usd/attributes.h"
#include "client/usd/messages.h"
#include "client/usd/scene.h"
#include "core/geometry/errors.h"

namespace sinew::usd {

void save_layer(const SdfLayerHandle& layer, const std::string& path) {
  const bool is_package = path.ends_with(".usdz");
  const std::string layer_path = is_package ? path + ".usdc" : path;
  bool is_saved = layer->Export(layer_path);
  if (is_saved && is_package) {
    // A package records its members' local times, which would make every one differ.
    std::tm date{.tm_mday = 1, .tm_year = 100, .tm_isdst = -1};
    const std::time_t fixed = std::mktime(&date);
    const utimbuf times{fixed, fixed};
    utime(layer_path.c_str(), &times);
    SdfZipFileWriter package = SdfZipFileWriter::CreateNew(path);
    is_saved = !package.AddFile(layer_path, "stage.usdc").empty() && package.Save();
  }
  if (!is_saved) throw std::runtime_error("a temporary file failed: make room in TMPDIR");
}

bool is_always_sampled(const SdfPath& attribute) {
  const TfToken& name = attribute.GetNameToken();
  return name == UsdGeomTokens->points || name == UsdGeomTokens->velocities ||
         name == UsdGeomTokens->extent;
}

StageWriter::StageWriter(const formats::UsdStage& options)
    : options_(options), stage_(UsdStage::CreateInMemory()) {
  const double unit = options.meters_per_unit.value_or(1);
  for (const double number : {options.frames_per_second, unit}) {
    if (!std::isfinite(number) || number <= 0)
      throw InputError("its frame rate and its unit must be positive.");
  }
  stage_->SetDefaultPrim(define(SdfPath(kRootPrim), "Xform"));
  stage_->SetTimeCodesPerSecond(options.frames_per_second);
  stage_->SetFramesPerSecond(options.frames_per_second);
  // The unit has often been a float, and 0.01 should read as 0.01.
  const auto rounded = static_cast<float>(unit);
  UsdGeomSetStageMetersPerUnit(
      stage_, rounded == unit ? TfStringToDouble(fmt::format("{}", rounded)) : unit);
}

UsdTimeCode StageWriter::time_code(double time) const {
  if (!std::isfinite(time)) throw InputError("the time of a frame must be finite.");
  return options_.is_animated ? UsdTimeCode(time) : UsdTimeCode::Default();
}

SdfPath StageWriter::child(const SdfPath& parent, const std::string& name) {
  SdfPath& path = children_[{parent, name}];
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
  if (time.IsNumeric()) {
    Track& track = tracks_[attribute.GetPath()];
    // Equal arrays then share their memory.
    if (track.last == value) {
      value = track.last;
    } else {
      track.varies = !track.last.IsEmpty();
      track.last = value;
    }
    prim_times_[attribute.GetPrimPath()].insert(time.GetValue());
  }
  attribute.Set(value, time);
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

void StageWriter::save(const std::string& path) {
  settle_tracks();
  std::set<double> times;
  for (const auto& [prim, own] : prim_times_) times.insert({*own.begin(), *own.rbegin()});
  if (!times.empty()) {
    stage_->SetStartTimeCode(*times.begin());
    stage_->SetEndTimeCode(*times.rbegin());
  }
  const bool is_z_up = std::abs(axes_.up.z()) > std::abs(axes_.up.y());
  UsdGeomSetStageUpAxis(stage_, is_z_up ? UsdGeomTokens->z : UsdGeomTokens->y);
  const Axes standard = standard_axes(is_z_up);
  if (!axes_.up.isApprox(standard.up, 1e-6))
    warn("USD stands only along +Y or +Z, so other programs will show it turned.");
  if (axes_.up != standard.up || axes_.forward != standard.forward) {
    stage_->GetRootLayer()->SetCustomLayerData(
        {{kUpKey, VtValue(GfVec3d(axes_.up.data()))},
         {kForwardKey, VtValue(GfVec3d(axes_.forward.data()))}});
  }
  save_layer(stage_->GetRootLayer(), path);
}

}  // namespace sinew::usd
