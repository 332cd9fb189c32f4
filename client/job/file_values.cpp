#include "client/job/file_values.h"

#include <fmt/format.h>

#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/input_limits.h"
#include "client/formats/obj/nurbs.h"
#include "client/formats/reading.h"
#include "client/formats/text.h"
#include "client/formats/usd.h"
#include "client/job/animation.h"
#include "core/geometry/errors.h"

namespace sinew::job {

std::map<std::string, Use> uses_of_nodes(const v1::Rig& rig) {
  std::map<std::string, Use> uses;
  for (const v1::Node& node : rig.nodes()) {
    const v1::Skin& skin = node.skin();
    uses[node.glsl_field().code().node()] = Use::kGlsl;
    uses[skin.dynamics().checkpoint().node()] = Use::kCheckpoint;
    for (const v1::Input* input : {&node.skinning().character(), &node.muscles().character(),
                                   &node.propose_skin().character(), &skin.character()})
      uses[input->node()] = Use::kCharacter;
    for (const v1::Skin::Beneath& beneath : skin.beneath())
      uses[beneath.posed().node()] = uses[beneath.rest().node()] = Use::kSurfaces;
  }
  uses.erase("");  // From the inputs that are not set.
  return uses;
}

void split_selection(v1::File& file) {
  const formats::Source source = formats::parse_source(file.path());
  file.set_path(source.path);
  if (!source.prim.empty()) file.set_prim(source.prim);
  if (!source.parts.selects_all()) file.set_parts(source.parts.text());
  const formats::Source animation = formats::parse_source(file.animation());
  if (animation.parts.selects_all()) return;
  file.set_animation(animation.path);
  file.set_clip(animation.parts.text());
}

formats::Source source_of(const v1::File& file, const std::string& path) {
  return {path, file.prim(), PartSelection(file.parts()),
          file.animation().empty() ? file.clip() : ""};
}

bool holds_samples(const v1::File& file) {
  return formats::format_of(file.path()).read_samples != nullptr && file.animation().empty();
}

bool holds_clips(const v1::File& file) {
  return formats::format_of(file.path()).read_character != nullptr && !holds_samples(file);
}

Kind preferred_kind(const v1::File& file) {
  if (file.kind() == v1::Geometry::KIND_POINTS) return Kind::kPoints;
  return file.kind() == v1::Geometry::KIND_CURVES ? Kind::kCurves : Kind::kMesh;
}

std::optional<wire::FrameSpan> frames_of_stage(const formats::Samples& read) {
  if (read.authored_times.size() < 2) return std::nullopt;
  wire::FrameSpan span{read.authored_times.front(), read.authored_times.back()};
  for (const double end : read.range) span = {std::min(span.first, end), std::max(span.last, end)};
  return span;
}

void require_fields_used(const v1::File& file, Use use) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: {} Leave that out.", formats::printable(file.path()), cause));
  };
  const bool is_character = use == Use::kCharacter;
  if (!file.animation().empty() && !is_character)
    refuse("it is given an animation, and only a character that is played has one.");
  if (!file.clip().empty() && file.animation().empty() && !(is_character && holds_clips(file)))
    refuse("it is given a clip, and only a glTF or FBX file that is played has any.");
  if (file.has_start_frame() && !is_character)
    refuse("it is given a start_frame, and only a character has one.");
  if (!file.prim().empty() && !formats::is_usd(file.path()))
    refuse("it is given a prim, and only a USD file has prims.");
  const bool has_place =
      use != Use::kGlsl && use != Use::kCheckpoint && formats::extension_of(file.path()) != ".png";
  if (!has_place && !file.parts().empty()) refuse("it is given parts, and only geometry has any.");
  if (!has_place && (file.has_scale() || file.has_offset() ||
                     !(file.mirror() + file.up() + file.forward()).empty()))
    refuse("it is given a scale, offset, mirror or axis, and only geometry can be placed.");
}

std::optional<Nurbs> find_nurbs(const std::string& path, const std::string& prim,
                                formats::Warnings& warnings) {
  if (formats::extension_of(path) == ".obj") {
    return formats::parse_nurbs(
        formats::without_byte_order_mark(formats::read_within(
            path, formats::kMostInputBytes, "any file", formats::check_obj_start)),
        formats::printable(path), &warnings);
  }
  if (!formats::is_usd(path)) return std::nullopt;
  Nurbs nurbs = formats::read_usd_nurbs(path, prim, warnings).nurbs;
  return nurbs.surfaces.empty() ? std::nullopt : std::optional(std::move(nurbs));
}

Value read_value(const v1::File& file, const std::string& path, Use use,
                 formats::Warnings& warnings, Timing* timing) {
  const std::string name = formats::printable(path);
  const std::string extension = formats::extension_of(path);
  if (use == Use::kGlsl) {
    return Document{name, Document::Format::kGlsl,
                    formats::read_within(path, formats::kMostGlslBytes, "GLSL")};
  }
  if (use == Use::kCheckpoint)
    return Document{name, Document::Format::kCheckpoint, formats::read_file(path)};
  if (extension == ".png") return formats::read_png(path);
  if (use == Use::kCharacter && !file.animation().empty())
    return read_animated_character(file, path, warnings);
  if (use == Use::kCharacter) {
    formats::TimedCharacter read = formats::read_timed_character(source_of(file, path), warnings);
    if (timing != nullptr && holds_samples(file) &&
        read.character.duration() > read.character.start())
      *timing = {read.start_frame, read.frames_per_second,
                 (read.end_frame - read.start_frame) / read.frames_per_second};
    return std::move(read.character);
  }
  const bool is_table = extension == ".csv" || extension == ".txt" || extension == ".json";
  if (is_table && file.kind() == v1::Geometry::KIND_UNSPECIFIED)
    return formats::read_geometry(path, Kind::kPoints, warnings);
  if (use == Use::kSurfaces && file.parts().empty()) {
    if (auto nurbs = find_nurbs(path, file.prim(), warnings)) return std::move(*nurbs);
  }
  return std::move(
      formats::read_samples(source_of(file, path), preferred_kind(file), {}, warnings).samples[0]);
}

formats::Asset read_asset(const v1::File& file, const std::string& path,
                          formats::Warnings& warnings) {
  formats::Asset asset = formats::read_asset(source_of(file, path), warnings);
  if (file.animation().empty()) return asset;
  asset.rig = {read_animated_character(file, path, warnings)};
  asset.clips = {{animation_name(file), asset.rig->character.channels}};
  asset.still_seconds.reset();
  return asset;
}

}  // namespace sinew::job
