#include "client/cli/inputs.h"

#include <filesystem>

#include "client/formats/reading.h"
#include "client/job/file_values.h"
#include "client/job/spaces.h"
#include "core/geometry/errors.h"

namespace sinew::cli {

std::string stem_of(const std::string& file) {
  return formats::parse_source(file).path.stem().string();
}

v1::File file_message(const std::string& path, v1::Geometry::Kind kind,
                      const SpaceArguments& space) {
  v1::File file;
  file.set_path(path);
  job::split_selection(file);
  file.set_kind(kind);
  file.set_up(space.up);
  file.set_forward(space.forward);
  file.set_units(space.units);
  file.set_mirror(space.mirror);
  if (space.scale) file.set_scale(*space.scale);
  if (!space.offset.empty()) wire::set_vector(*file.mutable_offset(), Vec3(space.offset.data()));
  try {
    const job::Space stated = job::stated_space(file);
    if (formats::format_of(file.path()).space != formats::Format::Space::kDeclared)
      std::ignore = stated.axes();
  } catch (const InputError& error) {
    throw UsageError(error.what());
  }
  return file;
}

v1::File& add_file(client::Rig& rig, const std::string& name, const std::string& path,
                   v1::Geometry::Kind kind, const SpaceArguments& space) {
  return *rig.node(name).mutable_file() = file_message(path, kind, space);
}

void choose_clip(v1::File& file, const ClipArguments& clip) {
  file.set_animation(clip.animation);
  file.set_clip(clip.name);
  job::split_selection(file);
  if (!clip.name.empty() && file.clip() != clip.name)
    throw UsageError("--animation and --clip name different clips. Leave one out.");
  if (clip.loops) file.set_outside(v1::OUTSIDE_LOOP);
}

void make_relative(v1::File& file, const std::string& folder) {
  const auto relative = [&](const std::string& path) {
    return std::filesystem::proximate(std::filesystem::absolute(path),
                                      std::filesystem::absolute(folder));
  };
  file.set_path(relative(file.path()));
  if (!file.animation().empty()) file.set_animation(relative(file.animation()));
}

}  // namespace sinew::cli
