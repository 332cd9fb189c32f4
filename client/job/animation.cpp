#include "client/job/animation.h"

#include <fmt/format.h>

#include "client/formats/reading.h"
#include "client/job/clips/retargeting.h"
#include "client/job/spaces.h"
#include "core/geometry/errors.h"
#include "core/geometry/looping.h"

namespace sinew::job {
namespace {

/// One that lacks it has a single clip.
bool names_clips(const formats::Source& source) {
  return formats::format_of(source.path).read_samples == nullptr;
}

Character read_clip(const v1::File& file, formats::Warnings& warnings) {
  formats::Source source = formats::parse_source(file.animation());
  source.clip = file.clip();
  const std::string name = formats::printable(source.path.string());
  if (!source.clip.empty() && !names_clips(source))
    throw InputError(name + ": only a glTF or FBX file has clips to choose from. Name none.");
  Character clip = formats::read_timed_character(source, warnings).character;
  if (clip.channels.empty())
    throw InputError(name + ": it has no clip that poses anything. Export it with its animation.");
  return clip;
}

Space space_of_character(const Character& character, const std::string& path) {
  Geometry bare{.axes = character.mesh.axes};
  formats::set_meters_per_unit(bare, formats::meters_per_unit(character.mesh));
  return declared_space(bare, path);
}

}  // namespace

std::string animation_path(const v1::File& file) {
  return formats::parse_source(file.animation()).path;
}

Character read_animated_character(const v1::File& file, const std::string& path,
                                  formats::Warnings& warnings) {
  formats::Warnings own;
  // Whole, so that all selections of its parts move alike.
  Character character = formats::read_timed_character({path, file.prim()}, own).character;
  for (std::string& warning : own) {
    if (warning.find(": no clip was named") == std::string::npos)
      warnings.push_back(std::move(warning));
  }
  const Character clip = read_clip(file, warnings);
  const Space from = space_of_character(clip, animation_path(file));
  const Space to = stated_space(file).or_else(space_of_character(character, path));
  const SpaceChange declared{to.axes().rotation() * from.axes().rotation().transpose(),
                             from.meters_per_unit.value_or(1) / to.meters_per_unit.value_or(1)};
  character.channels = retarget(clip, character, to.axes().up, declared, warnings);
  validate(character);
  if (file.parts().empty()) return character;
  formats::Warnings told_above;
  Character part =
      formats::read_timed_character({path, file.prim(), PartSelection(file.parts())}, told_above)
          .character;
  part.channels = std::move(character.channels);
  return part;
}

std::string animation_name(const v1::File& file) {
  formats::Source source = formats::parse_source(file.animation());
  if (names_clips(source)) {
    source.clip = file.clip();
    formats::Warnings ignored;
    const std::vector<formats::Clip> clips = formats::read_asset(source, ignored).clips;
    if (!clips.empty()) return clips.front().name;
  }
  return formats::printable(source.path.stem().string());
}

void warn_of_open_loop(const Character& character, formats::Warnings& warnings) {
  if (seam_of(character) != Seam::kOpen) return;
  warnings.push_back(character.source +
                     ": its clip does not end in the pose that it starts in, so it jumps each time "
                     "that it loops.");
}

}  // namespace sinew::job
