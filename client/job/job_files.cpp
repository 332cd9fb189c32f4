#include "client/job/job_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/files.h"
#include "client/formats/reading.h"
#include "client/job/animation.h"
#include "client/job/frames.h"
#include "core/geometry/errors.h"
#include "core/parameters/rig.h"
#include "wire/messages.h"
#include "wire/setups.h"

namespace sinew::job {
namespace {

bool is_read_at_time_codes(const v1::File& file) {
  return !file.frames().empty() && holds_samples(file) && !has_frame_mark(file.path());
}

}  // namespace

std::vector<std::string> nodes_of_outputs(const v1::Rig& rig,
                                          const std::vector<std::string>& outputs) {
  std::vector<std::string> nodes;
  for (const v1::Output& output : rig.outputs()) {
    if (std::ranges::count(outputs, output.name()) > 0) nodes.push_back(output.from().node());
  }
  return nodes;
}

std::set<std::string> needed_nodes(const v1::Rig& rig, const std::vector<std::string>& outputs) {
  std::vector<std::string> waiting = nodes_of_outputs(rig, outputs);
  std::set<std::string> needed;
  while (!waiting.empty()) {
    const auto node = std::ranges::find(rig.nodes(), waiting.back(), &v1::Node::name);
    waiting.pop_back();
    if (node == rig.nodes().end() || !needed.insert(node->name()).second) continue;
    for (const v1::Input* input : wire::find_all<v1::Input>(*node))
      waiting.push_back(input->node());
  }
  return needed;
}

JobFiles::JobFiles(const v1::Rig& rig, const std::set<std::string>& needed, const Needs& needs,
                   formats::Warnings& warnings)
    : setup_meshes_(wire::nodes_in_setups(rig)),
      frames_(needs.frames),
      warnings_(warnings),
      space_{parse_units(needs.units)},
      has_own_rate_(rig.has_frames_per_second()) {
  std::map<std::string, Use> uses = uses_of_nodes(rig);
  for (const v1::Node& node : rig.nodes()) {
    if (!node.has_file()) continue;
    const Use use = uses[node.name()];
    entries_[node.name()] = {node.file(), use};
    if (!needed.contains(node.name())) continue;
    require_fields_used(node.file(), use);
    has_characters_ = has_characters_ || use == Use::kCharacter;
  }
  // Files that are not needed count too, so that all of a job's outputs are in one space.
  for (const v1::Node& node : rig.nodes()) {
    const v1::File& file = node.file();
    if (!node.has_file() || !file.space_of().empty()) continue;
    using enum formats::Format::Space;
    const formats::Format::Space declared = formats::format_of(file.path()).space;
    if (file.units().empty() &&
        (declared == kUnstated || (declared == kOptional && !needed.contains(node.name()))))
      continue;
    const Space own = own_space(entries_[node.name()]);
    if (!own.meters_per_unit) continue;
    space_ = space_.or_else(own);
    break;
  }
  // And so that they are at one rate.
  if (rig.has_frames_per_second()) frames_per_second_ = rig.frames_per_second();
  for (const v1::Node& node : rig.nodes()) {
    if (frames_per_second_ || !node.has_file()) continue;
    Entry& entry = entries_[node.name()];
    const bool may_move = entry.file.frames().empty() ? entry.use == Use::kCharacter
                                                      : !has_frame_mark(entry.file.path());
    if (!may_move || !holds_samples(entry.file)) continue;
    own_space(entry);
    frames_per_second_ = entry.timing.frames_per_second;
  }
}

void JobFiles::open(Entry& entry, const std::vector<int>& samples) {
  std::vector<int> unopened;
  std::ranges::copy_if(samples, std::back_inserter(unopened),
                       [&](int sample) { return !entry.opened.contains(sample); });
  if (unopened.empty()) return;
  if (is_read_at_time_codes(entry.file)) return open_stage(entry, unopened);
  for (const int sample : unopened) {
    const std::string path =
        entry.upload.samples().empty()
            ? entry.file.path()
            : frame_path(entry.file.path(), entry.upload.samples(sample).time());
    if (!entry.file.animation().empty()) paths_.emplace_back(animation_path(entry.file));
    paths_.emplace_back(path);
    entry.opened[sample] = read_value(entry.file, path, entry.use, warnings_, &entry.timing);
  }
}

void JobFiles::open_stage(Entry& entry, const std::vector<int>& samples) {
  const v1::File& file = entry.file;
  std::vector<double> times;
  times.reserve(samples.size());
  for (const int sample : samples) times.push_back(entry.upload.samples(sample).time());
  paths_.emplace_back(file.path());
  formats::Samples read =
      formats::read_samples(source_of(file, file.path()), preferred_kind(file), times, warnings_);
  entry.timing.frames_per_second = read.frames_per_second;
  entry.stage_frames = frames_of_stage(read);
  for (std::size_t k = 0; k < samples.size(); ++k)
    entry.opened[samples[k]] = std::move(read.samples[k]);
}

// Beyond its own range a stage holds still, which is no part of its cycle.
void JobFiles::loop_within_stage(Entry& entry) {
  const auto [first, last] = entry.stage_frames.value_or(wire::FrameSpan{});
  v1::Upload within = entry.upload;
  within.clear_samples();
  for (const v1::Upload::Sample& sample : entry.upload.samples()) {
    if (sample.time() >= first && sample.time() <= last) *within.add_samples() = sample;
  }
  if (within.samples_size() == entry.upload.samples_size()) return;
  if (within.samples().empty()) {
    throw InputError(fmt::format(
        "{}: it covers frames {}-{}, and the node's `frames` are {}. Set them to its own.",
        formats::printable(entry.file.path()), first, last, entry.file.frames()));
  }
  entry.upload = std::move(within);
  entry.opened.clear();
}

Space JobFiles::own_space(Entry& entry) {
  if (entry.own) return *entry.own;
  const v1::File& file = entry.file;
  Space stated;
  try {
    stated = stated_space(file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", formats::printable(file.path()), error.what()));
  }
  entry.upload.set_outside(file.outside());
  // A checkpoint stands for all the frames after it.
  if (entry.use == Use::kCheckpoint) entry.upload.set_outside(v1::OUTSIDE_HOLD);
  // A sequence is known by a frame that is wanted anyway.
  int sample = 0;
  if (!file.frames().empty()) {
    std::vector<double> times = parse_frames(file.frames());
    std::ranges::sort(times);
    for (const double time : times) entry.upload.add_samples()->set_time(time);
    if (!frames_.empty()) sample = wire::samples_around(entry.upload, frames_.front()).early;
  }
  open(entry, {sample});
  const Space own = stated.or_else(declared_space(entry.opened.at(sample), paths_.back()));
  if (entry.stage_frames && file.outside() == v1::OUTSIDE_LOOP) loop_within_stage(entry);
  return entry.own.emplace(own);
}

v1::Upload JobFiles::upload_without_values(const std::string& node) {
  Entry& entry = entries_.at(node);
  own_space(entry);
  const auto& samples = entry.upload.samples();
  if (entry.stage_frames && samples.size() > 1 && entry.file.outside() == v1::OUTSIDE_UNSPECIFIED) {
    wire::require_covered(formats::printable(entry.file.path()), *entry.stage_frames, frames_,
                          wire::hold_or_loop(node));
  }
  v1::Upload upload = entry.upload;
  if (entry.use == Use::kCharacter && samples.empty() && start_of(entry) != 1)
    upload.set_start_frame(start_of(entry));
  return upload;
}

double JobFiles::start_of(const Entry& entry) {
  return entry.file.has_start_frame() ? entry.file.start_frame() : entry.timing.start_frame;
}

JobFiles::Entry& JobFiles::leader_of(Entry& entry) {
  Entry* leader = &entry;
  for (std::size_t step = 0; step <= entries_.size(); ++step) {
    if (leader->file.space_of().empty()) return *leader;
    const auto next = entries_.find(leader->file.space_of());
    if (next == entries_.end()) break;
    if (&next->second == leader) return *leader;
    leader = &next->second;
  }
  throw InputError(fmt::format("{}: its space_of, {:?}, leads to no file node. Name one.",
                               formats::printable(entry.file.path()), entry.file.space_of()));
}

JobFiles::Entry* JobFiles::setup_mesh_of(const std::string& node) {
  const Entry& leader = leader_of(entries_.at(node));
  const auto name = setup_meshes_.find(node);
  if (leader.use != Use::kCharacter || name == setup_meshes_.end()) return nullptr;
  const auto mesh = entries_.find(name->second);
  return mesh == entries_.end() || &mesh->second == &leader ? nullptr : &mesh->second;
}

void JobFiles::check_rate(const Entry& entry) {
  const double rate = frames_per_second_.value_or(parameters::Rig::kFramesPerSecond.default_value);
  const double own = entry.timing.frames_per_second.value_or(rate);
  // A clip that is given a start is meant to leave its time codes.
  if (own == rate || (entry.use == Use::kCharacter && entry.file.has_start_frame())) return;
  const std::string rates = fmt::format("{}: it has {:g} frames a second, and the job has {:g}",
                                        formats::printable(entry.file.path()), own, rate);
  // Time codes alone may be played at any rate that the job asks for. A clip plays in real time.
  if (!has_own_rate_ || has_characters_) {
    throw InputError(fmt::format(
        "{}, so the job's inputs would be out of step. Export them at one rate, and set the rig's "
        "frames_per_second to that.",
        rates));
  }
  warnings_.push_back(
      fmt::format("{}, so the results play at another speed. To keep its own, set the rig's "
                  "frames_per_second to {:g}.",
                  rates, own));
}

void JobFiles::require_same_space(const Entry& entry, const Value& frame) const {
  const Space own = stated_space(entry.file).or_else(declared_space(frame, paths_.back()));
  const Space first = entry.own.value_or(own);
  if (own.meters_per_unit == first.meters_per_unit && own.axes().up == first.axes().up) return;
  throw InputError(fmt::format(
      "{}: it declares other units or axes than the rest of {}. Export all frames alike.",
      formats::printable(paths_.back().string()), formats::printable(entry.file.path())));
}

void JobFiles::place_clip(const Entry& entry, Character& character) {
  const double rate = frames_per_second_.value_or(parameters::Rig::kFramesPerSecond.default_value);
  const double start = start_of(entry);
  if (character.channels.empty()) return;
  if (entry.file.outside() == v1::OUTSIDE_LOOP) warn_of_open_loop(character, warnings_);
  lengthen_clip(character, entry.timing.seconds);
  start_clip_at(character, start, rate);
}

void JobFiles::read(const std::string& node, const std::vector<int>& samples,
                    const std::function<void(int, Value)>& take) {
  Entry& entry = entries_.at(node);
  Entry& leader = leader_of(entry);
  // A set-up's files stay with its numbers, whatever space the job brings the character into.
  Entry* setup = setup_mesh_of(node);
  const Space led =
      setup != nullptr ? own_space(*setup).or_else(own_space(leader)) : own_space(leader);
  Space from = own_space(entry);
  // What corrects a file's declarations does so for all that is taken from that file.
  if (entry.file.path() == leader.file.path()) from = stated_space(entry.file);
  from = from.or_else(led);
  const Space to = setup == nullptr && leader.file.space_of().empty() && led.meters_per_unit
                       ? space_.or_else(led)
                       : led;
  // A file that declares no unit is taken to be in the job's.
  const std::optional<double> unit =
      leader.file.space_of().empty() ? space_.meters_per_unit : led.meters_per_unit;
  if (setup == nullptr && !entry.file.units().empty() && !led.meters_per_unit) {
    warnings_.push_back(fmt::format(
        "{}: its unit changes nothing, since that of {} is not known. State that unit too.",
        formats::printable(entry.file.path()), formats::printable(leader.file.path())));
  }
  check_rate(entry);
  const std::string path =
      has_frame_mark(entry.file.path()) && !entry.upload.samples().empty()
          ? frame_path(entry.file.path(), entry.upload.samples(samples.front()).time())
          : entry.file.path();
  placements_[node] = {entry.file, turn_between(from, to), to.axes(),
                       change_between(entry.file, from, to), path};

  if (is_read_at_time_codes(entry.file)) open(entry, samples);
  for (const int sample : samples) {
    const bool is_new_file = !entry.opened.contains(sample);
    open(entry, {sample});
    Value value = std::move(entry.opened.extract(sample).mapped());
    if (is_new_file) require_same_space(entry, value);
    bring_into(value, entry.file, from, to);
    set_meters_per_unit(value, unit);
    if (auto* character = std::get_if<Character>(&value)) place_clip(entry, *character);
    take(sample, std::move(value));
  }
  entry.opened.clear();
}

Value read_file_node(const v1::File& file, Use use, formats::Warnings& warnings, Timing* timing) {
  require_fields_used(file, use);
  Value value = read_value(file, file.path(), use, warnings, timing);
  const Space space = stated_space(file).or_else(declared_space(value, file.path()));
  bring_into(value, file, space, space);
  set_meters_per_unit(value, space.meters_per_unit);
  return value;
}

}  // namespace sinew::job
