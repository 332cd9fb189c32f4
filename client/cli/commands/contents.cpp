#include "client/cli/commands/contents.h"

#include <algorithm>
#include <cmath>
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

/// A turn with two keys does not move its points in a straight line between them.
std::vector<double> with_frames_between(const std::vector<double>& samples) {
  std::set<double> times(samples.begin(), samples.end());
  const double first = std::ceil(samples.front());
  const double span = samples.back() - first;
  for (int frame = 0; span < kMostFrames && frame <= span; ++frame) times.insert(first + frame);
  return {times.begin(), times.end()};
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
      contents.frames = with_frames_between(read.authored_times);
      contents.span = job::frames_of_stage(read);
    }
    contents.frames_per_second = read.frames_per_second;
  }
  contents.asset = job::read_asset(file, path, warnings);
  contents.space = job::declared_space(contents.kinds.front(), path);
  const std::optional<formats::TimedCharacter>& rig = contents.asset.rig;
  if (job::holds_clips(file) && rig && rig->character.duration() > 0) {
    contents.frames.resize(job::frames_in_clip(rig->character.duration()));
    std::iota(contents.frames.begin(), contents.frames.end(), 1);
    contents.span = {1, contents.frames.back()};
  }
  return contents;
}

std::string kind_name(Kind kind) {
  return kind == Kind::kMesh ? "mesh" : kind == Kind::kCurves ? "curves" : "points";
}

}  // namespace sinew::cli
