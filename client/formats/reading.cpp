#include "client/formats/reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/formats/codecs.h"
#include "client/formats/input_limits.h"
#include "client/formats/motion.h"
#include "client/formats/text.h"
#include "client/formats/usd.h"
#include "core/geometry/errors.h"
#include "core/geometry/object_paths.h"

namespace sinew::formats {
namespace {

template <class Test>
std::string extensions_where(const Test& test) {
  std::vector<std::string> found;
  for (const Format& format : all_formats()) {
    if (test(format)) std::ranges::copy(format.extensions, std::back_inserter(found));
  }
  return fmt::to_string(fmt::join(found, ", "));
}

bool is_landmark_table(const std::filesystem::path& path) {
  return extension_of(path) == ".csv" || extension_of(path) == ".txt";
}

Geometry read_landmarks(const std::filesystem::path& path, Kind preferred) {
  const std::string name = printable(path.string());
  if (preferred != Kind::kPoints || !(is_landmark_table(path) || extension_of(path) == ".json")) {
    throw InputError(
        fmt::format("{}: Sinew reads {} files, and landmarks from .csv, .txt and .json. Export it "
                    "as one of those.",
                    name, extensions_where([](const Format&) { return true; })));
  }
  const std::string text = read_within(path, kMostLandmarkBytes, "landmarks");
  return (is_landmark_table(path) ? parse_landmark_table : parse_landmark_json)(
      without_byte_order_mark(text), name);
}

Samples read_all_parts(const Source& source, Kind preferred, const std::vector<double>& times,
                       Warnings& warnings) {
  const Format& format = format_of(source.path);
  if (format.read_samples != nullptr)
    return format.read_samples(source.path, {source.prim, preferred, times}, warnings);
  Samples still;
  still.samples.push_back(format.read != nullptr ? format.read(source.path, preferred, warnings)
                                                 : read_landmarks(source.path, preferred));
  validate(still.samples[0]);
  return still;
}

void keep_selected(const PartSelection& parts, Samples& read) {
  for (Geometry& sample : read.samples) {
    if (!parts.selects_all()) sample = restricted(sample, parts.select(sample));
    erase_object_paths(sample);
  }
}

void keep_selected(const PartSelection& parts, Character& character) {
  if (!parts.selects_all()) character = restricted(character, parts.select(character.mesh));
  erase_object_paths(character.mesh);
}

/// Leaves out how the objects that are not selected move.
void keep_selected_motion(const Source& source, std::vector<Extra>& extras) {
  const auto is_motion = [](const Extra& extra) {
    return is_among(extra, kMotion) || is_among(extra, kLimitsOfRig);
  };
  if (source.parts.selects_all() || std::ranges::none_of(extras, is_motion)) return;
  std::set<std::string> shown;
  std::set<std::string> selected;
  for (const Kind kind : format_of(source.path).kinds) {
    Warnings told_when_read;
    const Samples read = read_all_parts(source, kind, {}, told_when_read);
    const Geometry& all = read.samples[0];
    std::ranges::move(object_paths(all), std::inserter(shown, shown.end()));
    std::ranges::move(object_paths(restricted(all, source.parts.select(all))),
                      std::inserter(selected, selected.end()));
  }
  const auto is_left_out = [&](const std::string& path) {
    if (shown.contains(path)) return !selected.contains(path);
    // One that is shown only later is known by its path alone.
    Geometry point{.kind = Kind::kPoints, .points = Points::Zero(3, 1)};
    set_object_path(point, path);
    return source.parts.select(point).points.empty();
  };
  for (Extra& extra : extras) {
    if (is_motion(extra)) std::erase_if(extra.names, is_left_out);
  }
  std::erase_if(extras,
                [&](const Extra& extra) { return is_motion(extra) && extra.names.empty(); });
}

}  // namespace

Source parse_source(const std::string& text) {
  if (std::error_code error; std::filesystem::exists(text, error)) return {text};
  for (std::size_t colon = text.find(':'); colon != std::string::npos;
       colon = text.find(':', colon + 1)) {
    const std::string path = text.substr(0, colon);
    if (format_of(path).name.empty()) continue;
    const std::string rest = text.substr(colon + 1);
    const bool is_prim =
        is_usd(path) && rest.starts_with('/') && rest.find_first_of("*?[,") == std::string::npos;
    return is_prim ? Source{path, rest} : Source{.path = path, .parts = PartSelection(rest)};
  }
  return {text};
}

Samples read_samples(const Source& source, Kind preferred, const std::vector<double>& times,
                     Warnings& warnings) {
  Samples read = read_all_parts(source, preferred, times, warnings);
  const PartSelection& parts = source.parts;
  if (!parts.selects_all() &&
      (!parts.is_matched_by(read.samples[0]) || parts.select(read.samples[0]).points.empty())) {
    const std::vector<Samples> kinds = read_each_kind(source, warnings);
    const auto is_read = [&](const Samples& own) {
      return own.samples[0].kind == read.samples[0].kind;
    };
    if (std::ranges::none_of(kinds, is_read))
      read = read_all_parts(source, kinds.front().samples[0].kind, times, warnings);
  }
  keep_selected(parts, read);
  return read;
}

// Readers fall back on what there is, so asking for each kind in turn finds them all.
std::vector<Samples> read_each_kind(const Source& source, Warnings& warnings) {
  const Format& format = format_of(source.path);
  std::vector<Samples> found;
  const auto has = [&](Kind kind) {
    return std::ranges::any_of(found, [&](const auto& own) { return own.samples[0].kind == kind; });
  };
  for (const Kind kind :
       is_landmark_table(source.path) ? std::vector{Kind::kPoints} : format.kinds) {
    if (has(kind)) continue;
    Samples read = read_all_parts(source, kind, {}, warnings);
    // A still gives the bare vertices of its meshes to whoever asks for points.
    const bool is_echo =
        format.read != nullptr && read.samples[0].kind == Kind::kPoints && !found.empty();
    if (!is_echo && !has(read.samples[0].kind)) found.push_back(std::move(read));
  }
  if (source.parts.selects_all()) {
    for (Samples& read : found) keep_selected(source.parts, read);
    return found;
  }
  std::vector<Geometry> stills;
  stills.reserve(found.size());
  for (const Samples& read : found) stills.push_back(read.samples[0]);
  source.parts.require_matched_by(stills);
  for (Samples& read : found) keep_selected(source.parts, read);
  std::erase_if(found, [](const Samples& read) { return read.samples[0].point_count() == 0; });
  return found;
}

TimedCharacter read_timed_character(const Source& source, Warnings& warnings) {
  const Format& format = format_of(source.path);
  if (format.read_character == nullptr) {
    throw InputError(fmt::format(
        "{}: it has no skin. Sinew reads characters from {} files. Export it as one.",
        printable(source.path.string()),
        extensions_where([](const Format& own) { return own.read_character != nullptr; })));
  }
  TimedCharacter read = format.read_character(source, warnings);
  source.parts.require_matched_by({&read.character.mesh, 1});
  keep_selected(source.parts, read.character);
  return read;
}

Asset read_asset(const Source& source, Warnings& warnings) {
  const Format& format = format_of(source.path);
  if (format.read_asset == nullptr) return {};
  Asset asset = format.read_asset(source, warnings);
  keep_selected_motion(source, asset.extras);
  if (!asset.rig) return asset;
  Character& character = asset.rig->character;
  keep_selected(source.parts, character);
  if (source.parts.selects_all() || character.mesh.point_count() > 0) return asset;
  asset.rig.reset();
  asset.clips.clear();
  return asset;
}

}  // namespace sinew::formats
