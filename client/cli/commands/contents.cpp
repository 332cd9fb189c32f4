#include "client/cli/commands/contents.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "client/formats/files.h"
#include "client/formats/usd.h"
#include "client/job/file_values.h"
#include "client/job/frames.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

/// Readers fall back on what there is, so asking for each kind in turn finds them all.
void read_parts(const v1::File& file, const std::string& path, Contents& contents,
                formats::Warnings& warnings) {
  const bool is_usd = formats::is_usd(path);
  const std::string extension = formats::extension_of(path);
  std::vector kinds = {Kind::kMesh};
  if (is_usd || formats::is_gltf(path)) kinds = {Kind::kMesh, Kind::kCurves, Kind::kPoints};
  if (extension == ".obj") kinds = {Kind::kMesh, Kind::kCurves};
  if (extension == ".csv" || extension == ".txt") kinds = {Kind::kPoints};
  for (const Kind kind : kinds) {
    if (std::ranges::count(contents.parts, kind, &Geometry::kind) > 0) continue;
    Geometry part;
    if (is_usd) {
      formats::UsdSamples read = formats::read_usd(path, {file.prim(), kind}, warnings);
      part = std::move(read.samples[0]);
      if (read.authored_times.size() > std::max<std::size_t>(contents.frames.size(), 1)) {
        contents.frames = read.authored_times;
        contents.span = job::frames_of_stage(read);
      }
      contents.frames_per_second = read.frames_per_second;
    } else {
      part = formats::read_geometry(path, kind, warnings);
    }
    // glTF gives the bare vertices of its meshes to whoever asks for points.
    const bool is_echo = !is_usd && part.kind == Kind::kPoints && !contents.parts.empty();
    if (!is_echo && std::ranges::count(contents.parts, part.kind, &Geometry::kind) == 0)
      contents.parts.push_back(std::move(part));
  }
}

std::optional<Character> find_character(const v1::File& file, const std::string& path,
                                        formats::Warnings& warnings, job::Timing& timing) {
  if (!formats::is_usd(path) && !formats::is_gltf(path)) return std::nullopt;
  try {
    auto character =
        std::get<Character>(job::read_value(file, path, job::Use::kCharacter, warnings, &timing));
    if (character.is_skinned() || !character.morphs.empty() ||
        (formats::is_gltf(path) && !character.channels.empty()))
      return character;
  } catch (const InputError& error) {
    if (!std::string_view(error.what()).ends_with("under a SkelRoot.")) throw;  // It has none.
  }
  return std::nullopt;
}

}  // namespace

Contents read_contents(const v1::File& file, const std::string& path, formats::Warnings& warnings) {
  Contents contents;
  contents.nurbs = job::find_nurbs(path, file.prim(), warnings);
  if (contents.nurbs) {
    contents.space = job::declared_space(*contents.nurbs, path);
    if (formats::is_usd(path)) {
      warnings.push_back(
          formats::printable(path) +
          ": only its NURBS are taken, as they are at its start. For anything else, name a prim.");
    }
    return contents;
  }
  read_parts(file, path, contents, warnings);
  job::Timing timing;
  contents.character = find_character(file, path, warnings, timing);
  contents.start_frame = timing.start_frame;
  contents.space = job::declared_space(contents.parts.front(), path);
  if (formats::is_gltf(path) && contents.character && contents.character->duration() > 0) {
    contents.frames.resize(job::frames_in_clip(contents.character->duration()));
    std::iota(contents.frames.begin(), contents.frames.end(), 1);
    contents.span = {1, contents.frames.back()};
  }
  return contents;
}

std::string kind_name(Kind kind) {
  return kind == Kind::kMesh ? "mesh" : kind == Kind::kCurves ? "curves" : "points";
}

}  // namespace sinew::cli
