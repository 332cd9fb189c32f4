#include "client/formats/writing.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/codecs.h"
#include "client/formats/colors.h"
#include "client/formats/losses.h"
#include "client/formats/motion.h"
#include "client/formats/obj/nurbs.h"
#include "client/formats/polylines.h"
#include "core/geometry/errors.h"
#include "core/geometry/rebinding.h"

namespace sinew::formats {
namespace {

SpaceChange one_after_another(const SpaceChange& first, const SpaceChange& second) {
  return {second.turn * first.turn, second.scale * first.scale,
          second.scale * second.turn * first.offset + second.offset};
}

/// What makes it Y up, and in metres.
SpaceChange to_metres_y_up(const Geometry& geometry) {
  return {usual_axes(geometry.axes.up).rotation().transpose(),
          meters_per_unit(geometry).value_or(1)};
}

}  // namespace

FileWriter::FileWriter(std::filesystem::path path, const Stage& stage, bool as_text)
    : path_(std::move(path)), format_(format_of(path_)), stage_(stage), as_text_(as_text) {
  if (!format_.is_written()) {
    throw InputError(fmt::format("{}: Sinew writes geometry as {}.", printable(path_.string()),
                                 fmt::join(writable_extensions(), ", ")));
  }
  if (format_.open_scene != nullptr) scene_ = format_.open_scene(path_, stage_);
}

void FileWriter::add(double time, const std::string& name, const Geometry& geometry,
                     const Origin* origin) {
  if (has_smooth_curves(geometry) && !format_.holds_bezier_handles) {
    warnings_.push_back(
        fmt::format("{}: its smooth curves are written as polylines, through points on them.",
                    printable(path_.string())));
    return add(time, name, evaluated_polylines(geometry), origin);
  }
  // A VRM is an avatar, with a skeleton of its own.
  if (origin != nullptr && origin->bind_to_wearer && format_.holds_rigs && !stage_.is_animated &&
      extension_of(path_) != ".vrm" && add_worn(name, geometry, *origin))
    return;
  const bool is_recoded = origin != nullptr && needs_recoding(geometry, origin->source.path, path_);
  const bool is_standard = format_.space == Format::Space::kMetresYUp;
  if (!is_recoded && !is_standard) return add_in_file_space(time, name, geometry, origin, {});
  Geometry own = geometry;
  if (is_recoded) recode_colors(own, origin->source.path, path_);
  if (!is_standard) return add_in_file_space(time, name, own, origin, {});
  const SpaceChange change = to_metres_y_up(geometry);
  change_space(own, change);
  own.axes = {};
  set_meters_per_unit(own, std::nullopt);
  add_in_file_space(time, name, own, origin, change);
}

void FileWriter::add_in_file_space(double time, const std::string& name, const Geometry& geometry,
                                   const Origin* origin, const SpaceChange& change) {
  if (origin != nullptr) {
    const WriteBack result{*origin, geometry, origin->seconds_at(time, stage_.frames_per_second),
                           one_after_another(origin->placing, change)};
    if (write_back(time, name, result) || add_with_rig(name, geometry, *origin)) return;
  }
  static const Asset kBare;
  const Asset& asset = origin != nullptr ? origin->asset : kBare;
  if (origin != nullptr && told_.insert(name).second)
    warn_of_losses(geometry, asset, origin->is_posed ? RigFate::kBaked : RigFate::kLost, writing());
  if (scene_) return scene_->add(time, name, geometry, asset);
  AttributeSource attributes(geometry);
  file_ = format_.write(geometry, attributes, asset, writing());
  warn_of_lost_attributes(geometry, attributes, writing());
}

bool FileWriter::write_back(double time, const std::string& name, const WriteBack& result) {
  const Origin& origin = result.origin;
  if (!origin.is_written_back || &format_of(origin.source.path) != &format_) return false;
  if (scene_ && scene_->write_back(time, name, result)) {
    if (!origin.is_posed && told_.insert(name).second) warn_of_lost_motion(origin.asset, writing());
    return true;
  }
  if (format_.write_back == nullptr) return false;
  std::optional<OutputFile> file = format_.write_back(result, writing());
  if (file) file_ = std::move(*file);
  return file.has_value();
}

bool FileWriter::add_worn(const std::string& name, Geometry hair, const Origin& origin) {
  recode_colors(hair, origin.source.path, path_);
  std::optional<Asset> worn;
  try {
    worn = origin.bind_to_wearer(hair);
  } catch (const InputError& error) {
    warnings_.push_back(
        fmt::format("{}: it is not skinned. {}", printable(path_.string()), error.what()));
  }
  if (!worn || !worn->rig) return false;
  const bool is_standard = format_.space == Format::Space::kMetresYUp;
  const SpaceChange change = is_standard ? to_metres_y_up(hair) : SpaceChange{};
  Asset& asset = *worn;
  Geometry& mesh = worn->rig->character.mesh;
  change_space(asset, change);
  if (is_standard) {
    mesh.axes = {};
    set_meters_per_unit(mesh, std::nullopt);
  }
  asset.is_worn = true;
  asset.materials = origin.asset.materials;
  asset.extras = origin.asset.extras;
  erase_extras(asset.extras, kLimitsOfRig);
  if (write_back(1, name, {origin, mesh, {}, one_after_another(origin.placing, change), &asset})) {
    warn_of_losses(mesh, {.clips = std::move(asset.clips)}, RigFate::kKept, writing());
  } else {
    add_rig(name, asset);
  }
  return true;
}

bool FileWriter::add_with_rig(const std::string& name, const Geometry& geometry,
                              const Origin& origin) {
  const std::optional<TimedCharacter>& rig = origin.asset.rig;
  if (!rig || !format_.holds_rigs || !origin.is_written_back || origin.is_posed ||
      stage_.is_animated || geometry.point_count() != rig->character.mesh.point_count() ||
      geometry.corners != rig->character.mesh.corners)
    return false;
  // No pose of a joint that flattens what it carries can give the new shape.
  const auto flattens = [](const Joint& joint) { return (joint.scale.array() == 0).any(); };
  if (std::ranges::any_of(rig->character.joints, flattens)) return false;
  Asset asset = origin.asset;
  Rebinding moved = rebind(rig->character, geometry, asset.still_seconds);
  for (Clip& clip : asset.clips) change_keys(clip.channels, moved.changes);
  add(name, std::move(moved.character), std::move(asset), rig->start_frame);
  return true;
}

void FileWriter::add(const std::string& name, Character character, Asset asset,
                     double start_frame) {
  if (!format_.holds_rigs) {
    throw InputError(fmt::format("{}: {} cannot hold a character. Write it as glTF or USD.",
                                 printable(path_.string()), format_.name));
  }
  const SpaceChange change =
      format_.space == Format::Space::kMetresYUp ? to_metres_y_up(character.mesh) : SpaceChange{};
  asset.rig = {std::move(character), start_frame};
  change_space(asset, change);
  add_rig(name, asset);
}

void FileWriter::add_rig(const std::string& name, const Asset& asset) {
  if (!asset.rig) return;
  const Character& own = asset.rig->character;
  warn_of_losses(own.mesh, asset, RigFate::kKept, writing());
  if (scene_) return scene_->add(name, own, asset, asset.rig->start_frame);
  AttributeSource attributes(own.mesh);
  file_ = format_.write_character(own, attributes, asset, writing());
  warn_of_lost_attributes(own.mesh, attributes, writing());
}

void FileWriter::add(const std::string& name, Character character, const Origin& origin) {
  Asset asset = origin.asset;
  change_space(asset, origin.placing);
  recode_colors(character.mesh, origin.source.path, path_);
  add(name, std::move(character), std::move(asset), origin.start_frame);
}

void FileWriter::add(double time, const std::string& name, const Nurbs& nurbs) {
  if (scene_) return scene_->add(time, name, nurbs);
  if (extension_of(path_) != ".obj") {
    throw InputError(fmt::format("{}: {} cannot hold NURBS. Write them as OBJ or USD.",
                                 printable(path_.string()), format_.name));
  }
  file_ = {path_, encode_nurbs(nurbs)};
}

OutputFile FileWriter::finish(Warnings& warnings) {
  if (scene_) file_ = scene_->finish(warnings_);
  std::ranges::move(std::exchange(warnings_, {}), std::back_inserter(warnings));
  return std::move(file_);
}

std::optional<OutputFile> copy_within_format(const Copy& copy, const Writing& writing) {
  const Format& format = format_of(writing.path);
  if (format.copy == nullptr || &format != &format_of(copy.source.path)) return std::nullopt;
  return format.copy(copy, writing);
}

}  // namespace sinew::formats
