#include "wire/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/parameters/creature.h"
#include "core/parameters/rig.h"
#include "wire/kinds.h"
#include "wire/messages.h"
#include "wire/parameters.h"

namespace sinew::wire {
namespace {

/// A shorter run is hashed afresh each time.
constexpr int kLeastChainedSamples = 100;

/// Each after its inputs. Unknown names and the edges that close a cycle are passed over.
std::vector<const v1::Node*> in_running_order(const v1::Rig& rig,
                                              const std::vector<std::string>& wanted) {
  std::map<std::string, const v1::Node*> unvisited;
  for (const v1::Node& node : rig.nodes()) unvisited.emplace(node.name(), &node);
  std::vector<const v1::Node*> order;
  // With whether its inputs have been visited.
  std::vector<std::pair<const v1::Node*, bool>> waiting;
  const auto wait_for = [&](const std::string& name) {
    if (const auto found = unvisited.find(name); found != unvisited.end())
      waiting.emplace_back(found->second, false);
  };
  std::ranges::for_each(wanted, wait_for);
  while (!waiting.empty()) {
    const auto [node, is_ready] = waiting.back();
    waiting.pop_back();
    if (is_ready) order.push_back(node);
    if (is_ready || unvisited.erase(node->name()) == 0) continue;
    waiting.emplace_back(node, true);
    if (node->has_upload()) continue;
    for (const v1::Input* input : find_all<v1::Input>(*node)) wait_for(input->node());
  }
  return order;
}

/// `span`, widened to the values of the keys on every parameter of that name.
FrameSpan with_keys(FrameSpan span, const v1::Node& node, const std::string& name) {
  for (const v1::Track& track : node.tracks()) {
    if (track.parameter() != name && !track.parameter().ends_with('.' + name)) continue;
    for (const v1::Track::Key& key : track.keys())
      span = {std::min(span.first, key.value()), std::max(span.last, key.value())};
  }
  return span;
}

/// Calls `visit` on each message of the node that has a field of that name, with the field.
template <class Visit>
void for_each_field(const v1::Node& node, const std::string& name, const Visit& visit) {
  if (node.has_upload()) return;
  for_each_message(node, [&](const google::protobuf::Message& message, const std::string&) {
    if (const auto* field = message.GetDescriptor()->FindFieldByName(name)) visit(message, field);
  });
}

/// Over the values and the keys of every parameter of that name, and at least 0.
double greatest_value(const v1::Node& node, const std::string& name) {
  if (name.empty()) return 0;
  double greatest = 0;
  for_each_field(node, name, [&](const auto& message, const auto* field) {
    greatest = std::max(greatest, number_in(message, *field));
  });
  return with_keys({0, greatest}, node, name).last;
}

std::vector<FrameSpan> rest_frames(const v1::Node& node) {
  std::vector<FrameSpan> frames;
  for_each_field(node, "rest_frame", [&](const auto& message, const auto* field) {
    const double frame = number_in(message, *field);
    frames.push_back(with_keys({frame, frame}, node, "rest_frame"));
  });
  return frames;
}

/// Of the node's inputs that declare one.
std::map<const google::protobuf::Message*, const v1::Window*> input_windows(const v1::Node& node) {
  std::map<const google::protobuf::Message*, const v1::Window*> windows;
  for_each_message(node, [&](const google::protobuf::Message& message, const std::string&) {
    const auto& reflection = *message.GetReflection();
    for (int k = 0; k < message.GetDescriptor()->field_count(); ++k) {
      const auto* field = message.GetDescriptor()->field(k);
      if (!field->options().HasExtension(v1::window)) continue;
      const v1::Window* window = &field->options().GetExtension(v1::window);
      if (!field->is_repeated()) {
        windows[&reflection.GetMessage(message, field)] = window;
        continue;
      }
      for (int index = 0; index < reflection.FieldSize(message, field); ++index)
        windows[&reflection.GetRepeatedMessage(message, field, index)] = window;
    }
  });
  return windows;
}

double widest_margin(const google::protobuf::RepeatedPtrField<v1::Window::Margin>& margins,
                     const v1::Node& node) {
  double seconds = 0;
  for (const v1::Window::Margin& margin : margins) {
    if (margin.when().empty() || greatest_value(node, margin.when()) > 0)
      seconds = std::max(seconds, margin.seconds() + greatest_value(node, margin.plus()));
  }
  return seconds;
}

/// Of the node itself, whatever feeds it.
std::optional<AnimationStart> own_start(const v1::Node& node, const Blobs& blobs, double rate) {
  const v1::NodeKind* kind = kind_of(node);
  if (kind != nullptr && (kind->moves() || greatest_value(node, kind->moves_when()) > 0))
    return AnimationStart{1, false};
  if (const auto moving = moving_frames(node.upload(), blobs, rate))
    return AnimationStart{std::floor(moving->first), node.upload().outside() != v1::OUTSIDE_LOOP};
  double first = HUGE_VAL;
  for (const v1::Track& track : node.tracks()) {
    if (track.keys_size() > 1) first = std::min(first, std::floor(track.keys(0).time()));
  }
  return std::isfinite(first) ? std::optional(AnimationStart{first}) : std::nullopt;
}

std::optional<AnimationStart> earlier(const std::optional<AnimationStart>& a,
                                      const std::optional<AnimationStart>& b) {
  if (!a || !b) return a ? a : b;
  return AnimationStart{std::min(a->frame, b->frame), a->is_still_before && b->is_still_before};
}

/// Sorts them, and joins those that overlap. What is not finite is refused when it is solved.
void join_spans(std::vector<FrameSpan>& spans) {
  std::erase_if(spans,
                [](const FrameSpan& span) { return !std::isfinite(span.last - span.first); });
  std::ranges::sort(spans, {}, &FrameSpan::first);
  std::vector<FrameSpan> joined;
  for (const FrameSpan& span : spans) {
    if (joined.empty() || span.first > joined.back().last) joined.push_back(span);
    joined.back().last = std::max(joined.back().last, span.last);
  }
  spans = std::move(joined);
}

void add_runs(const v1::Upload& upload, const FrameSpan& span,
              std::vector<std::pair<int, int>>& runs) {
  const SamplePair from = samples_around(upload, span.first);
  const SamplePair to = samples_around(upload, span.last);
  const int last = upload.samples_size() - 1;
  const double period = loop_period(upload);
  const double length = (span.last + to.late_offset) - (span.first + from.early_offset);
  if (period > 0 && length > period * (1 - 1e-9)) {
    runs.emplace_back(0, last);
  } else if (from.early <= to.late) {
    runs.emplace_back(from.early, to.late);
  } else {
    runs.insert(runs.end(), {{from.early, last}, {0, to.late}});
  }
}

}  // namespace

double frame_rate(const v1::Rig& rig) {
  return rig.has_frames_per_second() ? rig.frames_per_second()
                                     : parameters::Rig::kFramesPerSecond.default_value;
}

int run_up_frames(const v1::Skin::Dynamics& dynamics) {
  return dynamics.has_run_up_frames() ? dynamics.run_up_frames()
                                      : parameters::Skin::Dynamics::kRunUpFrames.default_value;
}

Timeline::Timeline(const v1::Rig& rig, const std::vector<std::string>& nodes, const Blobs& blobs) {
  const std::set<std::string> wanted(nodes.begin(), nodes.end());
  for (const v1::Node* node : in_running_order(rig, nodes)) {
    Step step{.node = node, .is_wanted = wanted.contains(node->name())};
    add_edges(step, blobs, frame_rate(rig));
    step_of_node_[node->name()] = static_cast<int>(steps_.size());
    steps_.push_back(std::move(step));
  }
}

void Timeline::add_edges(Step& step, const Blobs& blobs, double frames_per_second) const {
  const v1::Node& node = *step.node;
  step.start = own_start(node, blobs, frames_per_second);
  if (node.has_upload()) return;
  const v1::Skin::Dynamics& dynamics = node.skin().dynamics();
  const std::vector<FrameSpan> rests = rest_frames(node);
  const auto windows = input_windows(node);
  for (const v1::Input* input : find_all<v1::Input>(node)) {
    const auto from = step_of_node_.find(input->node());
    if (from == step_of_node_.end()) continue;
    Edge edge{
        .from = from->second, .fixed = rests, .is_checkpoint = input == &dynamics.checkpoint()};
    if (const auto found = windows.find(input); found != windows.end()) {
      edge.behind = frames_per_second * widest_margin(found->second->behind(), node);
      edge.ahead = frames_per_second * widest_margin(found->second->ahead(), node);
    }
    if (!edge.is_checkpoint) step.start = earlier(step.start, steps_[edge.from].start);
    step.edges.push_back(std::move(edge));
  }
  if (node.skin().solver() != v1::Skin::SOLVER_DYNAMIC) return;
  const double start = dynamics.has_start_frame() ? dynamics.start_frame()
                                                  : step.start.value_or(AnimationStart{}).frame;
  const double first = start - run_up_frames(dynamics);
  for (Edge& edge : step.edges) {
    if (edge.is_checkpoint) continue;
    edge.since = first;
    // The first step gives the skin its velocity, and the start gives it its forces.
    edge.fixed.insert(edge.fixed.end(), {{first, first + 1}, {start, start}});
  }
}

std::vector<std::vector<Timeline::Run>> Timeline::runs_read(std::span<const double> frames,
                                                            bool with_checkpoints) const {
  std::vector<std::vector<FrameSpan>> times(steps_.size());
  std::vector<std::vector<Run>> runs(steps_.size());
  for (auto index = std::ssize(steps_) - 1; index >= 0; --index) {
    const Step& step = steps_[index];
    std::vector<FrameSpan> own = std::move(times[index]);
    if (step.is_wanted) {
      for (const double frame : frames) own.push_back({frame, frame});
    }
    join_spans(own);
    for (const Edge& edge : step.edges) {
      if (own.empty() || (edge.is_checkpoint && !with_checkpoints)) continue;
      std::vector<FrameSpan>& theirs = times[edge.from];
      theirs.insert(theirs.end(), edge.fixed.begin(), edge.fixed.end());
      for (const FrameSpan& span : own) {
        theirs.push_back({std::min(span.first - edge.behind, edge.since.value_or(HUGE_VAL)),
                          span.last + edge.ahead});
      }
    }
    if (step.node->upload().samples().empty()) continue;
    for (const FrameSpan& span : own) add_runs(step.node->upload(), span, runs[index]);
  }
  return runs;
}

std::map<std::string, std::vector<bool>> Timeline::samples_read(
    std::span<const double> frames) const {
  const std::vector<std::vector<Run>> runs = runs_read(frames, /*with_checkpoints=*/true);
  std::map<std::string, std::vector<bool>> read;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const v1::Node& node = *steps_[index].node;
    if (node.upload().samples().empty()) continue;
    std::vector<bool>& own = read[node.name()];
    own.resize(node.upload().samples_size());
    for (const auto& [first, last] : runs[index])
      std::fill(own.begin() + first, own.begin() + last + 1, true);
  }
  return read;
}

std::string Timeline::run_hash(int step, const Run& run) const {
  const auto [first, last] = run;
  std::vector<std::string> short_chain;
  std::vector<std::string>& chain =
      last - first < kLeastChainedSamples ? short_chain : chains_[{step, first}];
  for (auto index = first + static_cast<int>(chain.size()); index <= last; ++index) {
    v1::Upload::Sample sample = steps_[step].node->upload().samples(index);
    clear_upload_names(sample);
    chain.push_back(sha256((chain.empty() ? "" : chain.back()) + sample.SerializeAsString()));
  }
  return chain[last - first];
}

std::string Timeline::samples_hash(double frame) const {
  const std::vector<std::vector<Run>> runs = runs_read({&frame, 1}, /*with_checkpoints=*/false);
  std::string hashes;
  for (int index = 0; index < std::ssize(steps_); ++index) {
    if (runs[index].empty()) continue;
    hashes += fmt::format("{} {} ", runs[index].size(), loop_period(steps_[index].node->upload()));
    for (const Run& run : runs[index]) hashes += run_hash(index, run);
  }
  return sha256(hashes);
}

AnimationStart Timeline::animation_start(const std::string& node) const {
  return steps_[step_of_node_.at(node)].start.value_or(AnimationStart{});
}

void Timeline::settle_rest_frames(v1::Rig& rig) {
  std::vector<std::string> names;
  std::map<std::string, double> loop_starts;
  for (const v1::Node& node : rig.nodes()) {
    names.push_back(node.name());
    if (loop_period(node.upload()) > 0) loop_starts[node.name()] = node.upload().samples(0).time();
  }
  if (loop_starts.empty()) return;
  for (const v1::Node* node : in_running_order(rig, names)) {
    double start = HUGE_VAL;
    for (const v1::Input* input : find_all<v1::Input>(*node)) {
      if (const auto found = loop_starts.find(input->node()); found != loop_starts.end())
        start = std::min(start, found->second);
    }
    if (!std::isfinite(start)) continue;
    loop_starts[node->name()] = start;
    for_each_field(*node, "rest_frame", [&](const auto& message, const auto* field) {
      auto& own = const_cast<google::protobuf::Message&>(message);
      if (!own.GetReflection()->HasField(own, field))
        own.GetReflection()->SetDouble(&own, field, start);
    });
  }
}

}  // namespace sinew::wire
