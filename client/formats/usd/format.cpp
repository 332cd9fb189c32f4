#include "client/formats/format.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "client/formats/losses.h"
#include "client/formats/motion.h"
#include "client/formats/usd/call.h"
#include "client/formats/usd/readers.h"

namespace sinew::formats {
namespace {

UsdLook look_of(const Asset& asset) {
  return {asset.materials, asset.clips.empty() ? "" : asset.clips.front().name,
          asset.rig.has_value()};
}

UsdOrigin usd_origin(const Source& source, const SpaceChange& placing) {
  return {source.path, source.prim, source.parts.text(), placing};
}

/// A stage holds only the first cycle of a loop.
double in_first_cycle(const Character& character, double seconds) {
  if (character.channels.empty() || character.channels.front().loop_seconds == 0) return seconds;
  const Channel& channel = character.channels.front();
  const double cycles = std::floor((seconds - channel.loop_start) / channel.loop_seconds + 1e-4);
  return std::max(seconds - cycles * channel.loop_seconds, channel.loop_start);
}

/// Whether it is a pose that a loop has carried away from any that the stage has.
bool has_travelled(const WriteBack& result) {
  const std::optional<TimedCharacter>& rig = result.origin.asset.rig;
  if (!result.seconds || !rig) return false;
  const double seconds = *result.seconds;
  const double first = in_first_cycle(rig->character, seconds);
  return std::ranges::any_of(rig->character.channels, [&](const Channel& channel) {
    return channel.target == Channel::Target::kTranslation && channel.loop_seconds > 0 &&
           std::abs(seconds - first) > channel.loop_seconds / 2 &&
           !std::equal(channel.values.begin(), channel.values.begin() + 3,
                       channel.values.end() - 3);
  });
}

UsdOrigin usd_origin(const WriteBack& result, const Stage& stage) {
  const Origin& origin = result.origin;
  UsdOrigin own = usd_origin(origin.source, result.placing);
  if (!result.seconds || !origin.asset.rig) return own;
  const TimedCharacter& rig = *origin.asset.rig;
  own.is_posed = true;
  own.frame_offset =
      origin.start_frame - rig.start_frame * stage.frames_per_second / rig.frames_per_second;
  own.posed_at =
      rig.start_frame + in_first_cycle(rig.character, *result.seconds) * rig.frames_per_second;
  return own;
}

/// A file of one output is written back if it can be. Outputs cannot share an asset's prims, so
/// several are all written anew. Which it is to be is known only at the end.
class UsdScene : public SceneWriter {
 public:
  UsdScene(const std::filesystem::path& path, const Stage& stage)
      : path_(path), stage_(stage), anew_("write", path) {
    anew_.request()(anew_.output(), stage);
  }

  void add(double time, const std::string& name, const Geometry& geometry,
           const Asset& asset) override {
    add_record(exchange::Record::kGeometry, time, name, geometry, asset);
  }
  void add(const std::string& name, const Character& character, const Asset& asset,
           double start_frame) override {
    if (asset.is_worn && asset.rig) {
      validate(character);
      if (back_) give_up_write_back();
      return add_worn(name, asset);
    }
    add_record(exchange::Record::kCharacter, start_frame, name, character, asset);
  }
  void add(double time, const std::string& name, const Nurbs& nurbs) override {
    add_record(exchange::Record::kNurbs, time, name, nurbs, {});
  }

  bool write_back(double time, const std::string& name, const WriteBack& result) override {
    if (back_ ? back_->name != name : !begun_.empty()) return false;
    if (!stage_.is_animated && has_travelled(result)) {
      warn_of_obstacle("the loop has carried the character away from its skeleton");
      return false;
    }
    validate(result.result);
    if (!back_) begin_write_back(name, result);
    if (result.worn != nullptr) {
      back_->call.request()(look_of(*result.worn).clip, result.worn->rig);
    } else {
      back_->call.request()(true, time, result.result);
    }
    if (stage_.is_animated) return true;
    // A still that does not fit is handed back, so that it can keep its rig.
    if (run_write_back()) return true;
    back_.reset();
    return false;
  }

  OutputFile finish(Warnings& warnings) override {
    const bool is_alone = back_ && begun_.empty();
    if (is_alone && (!stage_.is_animated || run_write_back())) {
      std::ranges::move(back_->warnings, std::back_inserter(warnings));
      return {path_, read_file(back_->call.output()), std::move(back_->companions)};
    }
    if (back_) {
      give_up_write_back();
      back_->call.request()(false);
      back_->call.request().flush();
      warn_of_losses(back_->labels, back_->asset, back_->fate, {path_, warnings_});
    }
    std::ranges::move(warnings_, std::back_inserter(warnings));
    OutputFile file{path_};
    anew_.request()(exchange::Record::kEnd);
    anew_.run(warnings, file.companions);
    file.bytes = read_file(anew_.output());
    return file;
  }

 private:
  struct Attempt {
    Attempt(const char* command, const std::filesystem::path& path) : call(command, path) {}

    UsdCall call;
    Warnings warnings;
    std::vector<OutputFile> companions;
    // For writing it anew after all.
    std::string name;
    Asset asset;
    Geometry labels;
    RigFate fate = RigFate::kLost;
  };

  template <class Value>
  void add_record(exchange::Record record, double time, const std::string& name, const Value& value,
                  const Asset& asset) {
    validate(value);
    if (back_) give_up_write_back();
    if (begun_.insert(name).second)
      anew_.request()(exchange::Record::kLook, time, name, look_of(asset));
    anew_.request()(record, time, name, value);
  }

  void add_worn(const std::string& name, const Asset& asset) {
    begun_.insert(name);
    anew_.request()(exchange::Record::kLook, 0.0, name, look_of(asset));
    if (asset.rig) anew_.request()(exchange::Record::kWorn, 0.0, name, *asset.rig);
  }

  void begin_write_back(const std::string& name, const WriteBack& result) {
    const bool is_worn = result.worn != nullptr;
    back_ = std::make_unique<Attempt>(is_worn ? "write-back-worn" : "write-back", path_);
    back_->name = name;
    back_->asset = is_worn ? *result.worn : result.origin.asset;
    erase_extras(back_->asset.extras, {&kAnimatedPoints, 1});  // A write-back names those too.
    back_->fate = result.origin.is_posed ? RigFate::kBaked : RigFate::kLost;
    if (is_worn) back_->fate = RigFate::kKept;
    if (const Attribute* used = result.result.find_attribute("material"))
      back_->labels.set_attribute(*used);
    back_->call.request()(back_->call.output(), stage_, usd_origin(result, stage_));
  }

  bool run_write_back() {
    std::string obstacle;
    back_->call.request()(false);
    back_->call.run(back_->warnings, obstacle, back_->companions);
    if (!obstacle.empty()) warn_of_obstacle(obstacle);
    return obstacle.empty();
  }

  void warn_of_obstacle(const std::string& obstacle) {
    warnings_.push_back(
        fmt::format("{}: it is written anew, without the input's hierarchy, because {}.",
                    printable(path_.string()), printable(obstacle)));
  }

  void give_up_write_back() {
    if (!begun_.insert(back_->name).second) return;
    if (back_->asset.is_worn) return add_worn(back_->name, back_->asset);
    anew_.request()(exchange::Record::kLook, 0.0, back_->name, look_of(back_->asset));
    anew_.request()(exchange::Record::kFrames, 0.0, back_->name, back_->call.request_path());
  }

  std::filesystem::path path_;
  Stage stage_;
  UsdCall anew_;
  std::set<std::string> begun_;  // The outputs that are being written anew.
  std::unique_ptr<Attempt> back_;
  Warnings warnings_;
};

std::optional<OutputFile> copy_usd(const Copy& copy, const Writing& writing) {
  if (copy.clip) return std::nullopt;
  UsdCall call("copy", writing.path);
  call.request()(call.output(), usd_origin(copy.source, copy.change), copy.axes.up,
                 copy.axes.forward, copy.meters_per_unit);
  std::string obstacle;
  OutputFile file{writing.path};
  call.run(writing.warnings, obstacle, file.companions);
  if (!obstacle.empty()) return std::nullopt;
  file.bytes = read_file(call.output());
  return file;
}

}  // namespace

Format usd_format() {
  return {
      .name = "USD",
      .extensions = {".usd", ".usda", ".usdc", ".usdz"},
      .kinds = {Kind::kMesh, Kind::kCurves, Kind::kPoints},
      .space = Format::Space::kDeclared,
      .holds_materials = true,
      .holds_rigs = true,
      .holds_bezier_handles = true,
      .read_samples = read_usd_with_paths,
      .read_character = read_usd_character_with_paths,
      .read_asset = read_usd_asset,
      .open_scene = [](const std::filesystem::path& path, const Stage& stage)
          -> std::unique_ptr<SceneWriter> { return std::make_unique<UsdScene>(path, stage); },
      .copy = copy_usd,
  };
}

}  // namespace sinew::formats
