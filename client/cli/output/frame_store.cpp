#include "client/cli/output/frame_store.h"

#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>

#include "client/formats/alembic/shots.h"
#include "client/formats/drafts.h"
#include "client/formats/usd/shots.h"
#include "client/job/frames.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

std::string edit_note(const std::filesystem::path& path) {
  return formats::printable(path.string()) +
         " has been edited since Sinew wrote it, so it is kept. Delete it to have it made again.";
}

/// An edit of a frame that has since changed is kept too, but is not the job's result.
void tell_of_edit(const std::filesystem::path& path, bool is_current, client::Frame& frame) {
  if (is_current) return frame.warnings.push_back(edit_note(path));
  v1::Figure& figure = frame.figures.emplace_back();
  figure.set_node(formats::printable(path.string()));
  figure.set_name("outdated_edits");
  figure.set_value(1);
  figure.set_limit(0);
  figure.set_advice("It was made from other inputs. " + edit_note(path));
}

bool has_recipe(const Record& record, double time, const std::string& recipe) {
  const auto found = record.frames.find(time);
  return found != record.frames.end() && found->second.recipe == recipe && recipe != kUnknownRecipe;
}

bool is_start_of(const Checksum& part, const formats::OutputFile& whole) {
  return part == Checksum::of(whole, part.size);
}

/// What cannot be read may still be somebody's work, unless it is just a part of the new file.
void set_aside_if_damaged(const formats::OutputFile& file, const Examined& old,
                          formats::Warnings& warnings) {
  if (old.condition != Condition::kDamaged || is_start_of(old.found, file)) return;
  std::filesystem::path aside = record_path(file.path);
  aside.replace_filename(old.found.sum + ".damaged");
  const formats::OutputFile copy{.path = aside,
                                 .streamed = std::make_shared<formats::StreamedFile>(aside)};
  if (!formats::read_in_pieces(file.path,
                               [&](std::string_view piece) { copy.streamed->append(piece); }))
    throw formats::write_error(aside, std::make_error_code(std::errc::io_error));
  formats::write_files({copy});
  warnings.push_back(
      fmt::format("{} could not be read, so it is made again. What it held is in {}.",
                  formats::printable(file.path.string()), formats::printable(aside.string())));
}

/// A file that is missing or damaged has no frames.
formats::UsdShot shot_in(const std::filesystem::path& path) {
  try {
    std::error_code error;
    if (!is_regular_file(path, error)) return {};
    return formats::is_alembic(path) ? formats::UsdShot{formats::alembic_frames(path)}
                                     : formats::read_usd_shot(path);
  } catch (const InputError&) {
    return {};
  }
}

/// While the result lasts, no other process adds to the file.
formats::OpenFile lock_shot(const std::filesystem::path& path) {
  const std::filesystem::path folder = record_path(path).parent_path();
  std::error_code ignored;
  create_directories(folder, ignored);
  formats::OpenFile lock(std::fopen(folder.c_str(), "re"), std::fclose);
  if (lock) flock(fileno(lock.get()), LOCK_EX);
  return lock;
}

}  // namespace

FrameStore::FrameStore(Guard& guard, const FrameWriter& writer, Options options)
    : guard_(guard), writer_(writer), options_(std::move(options)) {
  if (writer_.is_still()) {
    guard_.claim(writer_.paths());
    return;
  }
  guard_.claim_frames(writer_.paths());
  // What would be refused at the end is refused now.
  if (writer_.gathers_frames()) {
    const Frames wanted = wanted_frames();
    for (const auto& path : writer_.paths())
      std::ignore = frames_to_keep(path, shots_[path] = examine(path), wanted);
  } else if (!writer_.stitch().empty()) {
    std::ignore = frames_to_keep(writer_.stitch(), examine(writer_.stitch()), stitched_frames());
  }
}

FrameStore::Frames FrameStore::wanted_frames() const {
  Frames frames;
  for (const double time : writer_.frames())
    frames[time] = {options_.recipe(time, options_.version)};
  return frames;
}

// A stitched layer holds nothing of its frames but their names.
FrameStore::Frames FrameStore::stitched_frames() const {
  Frames frames;
  for (const double time : writer_.frames())
    frames[time] = {hash_of_texts({writer_.paths_of(time).front().filename()})};
  return frames;
}

// A stitched layer and a file of frames are never each other's continuation.
std::string FrameStore::setup_of(const std::filesystem::path& path) const {
  return path == writer_.stitch() ? hash_of_texts({options_.setup, "stitched"}) : options_.setup;
}

bool FrameStore::holds_all(const Record& record, const Frames& frames) {
  return std::ranges::all_of(frames, [&](const auto& frame) {
    return has_recipe(record, frame.first, frame.second.recipe);
  });
}

// The times in a file of many frames that must stay when `added` are written to it.
std::vector<double> FrameStore::frames_to_keep(const std::filesystem::path& path,
                                               const Examined& old, const Frames& added) const {
  const std::string name = formats::printable(path.string());
  if (old.may_hold_edits() && !holds_all(old.record, added)) {
    throw UsageError(
        name +
        " has been edited since Sinew wrote it, and new frames would undo that. Choose "
        "another name, or delete it.");
  }
  if (old.condition == Condition::kDamaged) return {};
  const bool is_known = old.condition != Condition::kUnknown;
  const bool is_same_setup = is_known && old.record.setup == setup_of(path);
  const bool is_stitched = path == writer_.stitch();
  std::vector<double> times;
  times.reserve(old.record.frames.size());
  for (const auto& [time, frame] : old.record.frames) times.push_back(time);
  if (!is_known && old.found.size > 0 && (options_.is_part || is_stitched)) {
    const formats::UsdShot shot = shot_in(path);
    if (shot.clips.empty() == is_stitched) {
      throw UsageError(
          fmt::format("{} exists, and is {}a stitched layer. Choose another name, or delete it.",
                      name, is_stitched ? "not " : ""));
    }
    times = shot.times;
  }
  // One pose takes the place of another, unless the two are steps of one bake.
  const bool is_still = !is_stitched && times.size() == 1;
  if (is_still && !(is_same_setup && (options_.resumes || writer_.frames().size() > 1))) return {};
  std::erase_if(times, [&](double time) { return added.contains(time); });
  if (times.empty() || is_same_setup) return times;
  if (!options_.is_part) return {};
  if (!is_known) return times;
  throw UsageError(
      fmt::format("{} holds frames {}, which were made from another job, or with other settings or "
                  "options. Ask for those too, "
                  "{}, or delete it.",
                  name, job::format_frames(times).substr(0, 200),
                  is_stitched ? "leave --stitch out" : "choose another name"));
}

std::optional<client::Frame> FrameStore::kept_frame(
    double time, const std::map<std::filesystem::path, Examined>& files) const {
  const std::string recipe = options_.recipe(time, options_.version);
  client::Frame frame{.time = time};
  for (const auto& [path, old] : files) {
    const bool is_current = has_recipe(old.record, time, recipe);
    if (is_current) frame = old.record.frames.at(time).summary;
    // Only a solve can tell a shortened frame from one that was cut off.
    const bool is_edited =
        old.condition == Condition::kEdited || (old.may_hold_edits() && writer_.gathers_frames());
    if (!is_edited && !(options_.resumes && is_current && old.condition == Condition::kIntact))
      return std::nullopt;
  }
  for (const auto& [path, old] : files) {
    if (old.may_hold_edits()) tell_of_edit(path, has_recipe(old.record, time, recipe), frame);
  }
  return frame;
}

std::map<double, client::Frame> FrameStore::kept_frames() const {
  std::map<double, client::Frame> kept;
  if (writer_.is_still() || (!options_.resumes && !writer_.gathers_frames())) return kept;
  for (const double time : writer_.frames()) {
    std::map<std::filesystem::path, Examined> own;
    for (const auto& path : writer_.paths_of(time)) {
      formats::remove_dead_drafts(path.parent_path());
      own[path] = examine(path);
    }
    if (auto frame = kept_frame(time, writer_.gathers_frames() ? shots_ : own))
      kept[time] = std::move(*frame);
  }
  return kept;
}

Guard::Paths FrameStore::add(client::Frame& frame, std::vector<formats::OutputFile> files) {
  if (writer_.is_still()) return store_files(std::move(files), {});
  const Record::Frame made{options_.recipe(frame.time, frame.version), frame};
  if (writer_.gathers_frames()) added_[frame.time] = made;
  std::vector<formats::OutputFile> records;
  std::vector<formats::OutputFile> written;
  for (formats::OutputFile& file : files) {
    const Examined old = examine(file.path);
    const bool is_cut_off = old.condition == Condition::kShortened && is_start_of(old.found, file);
    const Record record{options_.setup, {{frame.time, made}}, Checksum::of(file), old.found};
    if (old.may_hold_edits() && !is_cut_off && old.found != record.written) {
      const bool is_current =
          has_recipe(old.record, frame.time, made.recipe) || old.record.written == record.written;
      tell_of_edit(file.path, is_current, frame);
      continue;
    }
    set_aside_if_damaged(file, old, frame.warnings);
    if (std::error_code error; !is_other(file.path, error))
      records.push_back(encode_record(record, file.path));
    written.push_back(std::move(file));
  }
  return store_files(std::move(written), std::move(records));
}

Guard::Paths FrameStore::store_files(std::vector<formats::OutputFile> files,
                                     std::vector<formats::OutputFile> records) {
  Guard::Paths paths = paths_of(files);
  guard_.store(std::move(files), std::move(records));
  return paths;
}

void FrameStore::store_whole(formats::OutputFile file, const Examined& old, Frames frames,
                             formats::Warnings& warnings) {
  set_aside_if_damaged(file, old, warnings);
  std::vector<double> dropped;
  for (const auto& [time, frame] : old.record.frames) {
    if (!frames.contains(time)) dropped.push_back(time);
  }
  if (!dropped.empty() && old.record.frames.size() > 1) {
    warnings.push_back(fmt::format("{} is replaced, and no longer holds frames {}.",
                                   formats::printable(file.path.string()),
                                   job::format_frames(dropped).substr(0, 200)));
  }
  const Record record{setup_of(file.path), std::move(frames), Checksum::of(file), old.found};
  std::vector<formats::OutputFile> records = {encode_record(record, file.path)};
  std::vector<formats::OutputFile> files;
  files.push_back(std::move(file));
  guard_.store(std::move(files), std::move(records));
}

FrameStore::Frames FrameStore::with_kept(Frames frames, const Examined& old,
                                         const std::vector<double>& times) {
  for (const double time : times) {
    const auto known = old.record.frames.find(time);
    frames[time] = known != old.record.frames.end() ? known->second : Record::Frame{kUnknownRecipe};
  }
  return frames;
}

bool FrameStore::store_shot(formats::OutputFile shot, formats::Warnings& warnings) {
  const formats::OpenFile lock = lock_shot(shot.path);
  const Examined old = examine(shot.path);
  const std::vector<double> kept = frames_to_keep(shot.path, old, added_);
  if (old.may_hold_edits()) {
    warnings.push_back(edit_note(shot.path));
    return false;
  }
  if (!kept.empty() && formats::is_alembic(shot.path)) {
    std::vector<double> times;
    times.reserve(added_.size());
    for (const auto& [time, frame] : added_) times.push_back(time);
    shot = formats::extend_alembic(std::move(shot), times, kept);
  } else if (!kept.empty()) {
    const formats::ScratchFolder folder;
    const std::string added = folder / ("added" + formats::extension_of(shot.path));
    formats::write_files({{added, std::move(shot.bytes)}});
    shot.bytes = formats::extend_usd({shot.path, kept.front()}, {added, added_.begin()->first});
  }
  store_whole(std::move(shot), old, with_kept(added_, old, kept), warnings);
  return true;
}

bool FrameStore::store_stitched_layer(formats::Warnings& warnings) {
  const std::filesystem::path path = writer_.stitch();
  const formats::OpenFile lock = lock_shot(path);
  const Examined old = examine(path);
  const Frames added = stitched_frames();
  const std::vector<double> others = frames_to_keep(path, old, added);
  if (old.may_hold_edits()) {
    warnings.push_back(edit_note(path));
    return false;
  }
  Guard::Paths clips;
  clips.reserve(added.size() + others.size());
  for (const auto& [time, frame] : added) clips.push_back(writer_.paths_of(time).front());
  std::vector<double> kept;
  const formats::UsdShot shot = others.empty() ? formats::UsdShot{} : shot_in(path);
  for (std::size_t k = 0; k < shot.clips.size(); ++k) {
    if (added.contains(shot.times[k]) || !std::filesystem::exists(shot.clips[k])) continue;
    clips.emplace_back(shot.clips[k]);
    kept.push_back(shot.times[k]);
  }
  store_whole({path, formats::stitch_usd(path, clips)}, old, with_kept(added, old, kept), warnings);
  return true;
}

Guard::Paths FrameStore::finish(std::vector<formats::OutputFile> shots,
                                formats::Warnings& warnings) {
  if (writer_.is_still()) return store_files(std::move(shots), {});
  Guard::Paths written;
  for (formats::OutputFile& shot : shots) {
    const std::filesystem::path path = shot.path;
    if (store_shot(std::move(shot), warnings)) written.push_back(path);
  }
  if (!writer_.stitch().empty() && store_stitched_layer(warnings))
    written.emplace_back(writer_.stitch());
  return written;
}

}  // namespace sinew::cli
