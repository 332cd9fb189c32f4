#include "client/cli/commands/contents.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "client/formats/files.h"
#include "client/formats/reading.h"
#include "client/formats/usd.h"
#include "client/job/file_values.h"
#include "client/job/frames.h"
#include "core/base/ranges.h"

namespace sinew::cli {
namespace {

/// A turn with two keys does not move its points in a straight line between them, so every frame
/// counts. An object that is remeshed has nothing between its samples.
std::vector<double> frames_of(const formats::Source& source, Kind kind,
                              const std::vector<double>& samples) {
  std::set<double> times(samples.begin(), samples.end());
  const double first = std::ceil(samples.front());
  const double span = samples.back() - first;
  for (int frame = 0; span < kMostFrames && frame <= span; ++frame) times.insert(first + frame);
  if (times.size() == samples.size()) return samples;
  formats::Warnings ignored;
  const std::vector<Geometry> ends =
      formats::read_samples(source, kind, {samples.front(), samples.back()}, ignored).samples;
  std::map<std::string, int> sizes;
  for (const Geometry& end : ends) {
    for (const Part& part : parts_of(end)) {
      if (part.role == Part::Role::kObject &&
          sizes.try_emplace(part.name, part.count).first->second != part.count)
        return samples;
    }
  }
  return {times.begin(), times.end()};
}

double rate_of_animation(const v1::File& file) {
  formats::Warnings ignored;
  formats::Source source = formats::parse_source(file.animation());
  if (formats::is_usd(source.path))
    return formats::read_timed_character(source, ignored).frames_per_second;
  source.clip = file.clip();
  const std::optional<formats::TimedCharacter> rig = formats::read_asset(source, ignored).rig;
  return rig ? rig->frames_per_second : formats::TimedCharacter{}.frames_per_second;
}

}  // namespace

Contents read_contents(const v1::File& file, const std::string& path, formats::Warnings& warnings) {
  Contents contents;
  if (file.parts().empty()) contents.nurbs = job::find_nurbs(path, file.prim(), warnings);
  if (contents.nurbs) {
    contents.space = job::declared_space(*contents.nurbs, path);
    if (formats::is_usd(path)) {
      warnings.push_back(
          formats::printable(path) +
          ": only its NURBS are taken, as they are at its start. For anything else, name a prim.");
    }
    return contents;
  }
  for (formats::Samples& read : formats::read_each_kind(job::source_of(file, path), warnings)) {
    contents.kinds.push_back(std::move(read.samples[0]));
    if (read.authored_times.size() > std::max<std::size_t>(contents.frames.size(), 1)) {
      contents.frames =
          frames_of(job::source_of(file, path), contents.kinds.back().kind, read.authored_times);
      contents.span = job::frames_of_stage(read);
    }
    contents.frames_per_second = read.frames_per_second;
  }
  contents.asset = job::read_asset(file, path, warnings);
  contents.space = job::declared_space(contents.kinds.front(), path);
  const std::optional<formats::TimedCharacter>& rig = contents.asset.rig;
  if (job::holds_clips(file) && rig && rig->character.duration() > 0) {
    contents.frames_per_second =
        file.animation().empty() ? rig->frames_per_second : rate_of_animation(file);
    contents.frames.resize(
        job::frames_in_clip(rig->character.duration(), contents.frames_per_second));
    std::iota(contents.frames.begin(), contents.frames.end(), rig->start_frame);
    contents.span = {contents.frames.front(), contents.frames.back()};
  }
  return contents;
}

std::string kind_name(Kind kind) {
  return kind == Kind::kMesh ? "mesh" : kind == Kind::kCurves ? "curves" : "points";
}

}  // namespace sinew::cli
