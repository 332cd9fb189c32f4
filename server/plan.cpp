#include "server/plan.h"

#include <fmt/format.h>
#include <google/protobuf/reflection.h>

#include <algorithm>
#include <cmath>

#include "core/base/ranges.h"
#include "core/geometry/errors.h"
#include "core/parameters/rig.h"
#include "server/limits.h"
#include "server/nodes/animation.h"
#include "wire/messages.h"
#include "wire/ranges.h"
#include "wire/setups.h"

namespace sinew::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

bool has_unknown_value(const Message& message, const FieldDescriptor* field) {
  if (field->enum_type() == nullptr) return false;
  const auto& reflection = *message.GetReflection();
  const auto is_unknown = [&](int value) {
    return field->enum_type()->FindValueByNumber(value) == nullptr;
  };
  if (!field->is_repeated()) return is_unknown(reflection.GetEnumValue(message, field));
  const auto values = reflection.GetRepeatedFieldRef<std::int32_t>(message, field);
  return std::any_of(values.begin(), values.end(), is_unknown);
}

std::string describe(const v1::Node& node) { return fmt::format("Node \"{}\"", node.name()); }

}  // namespace

// A server that ignored a field newer than itself would give a wrong result without a word.
void require_understood(const Message& root, const std::string& owner) {
  wire::for_each_message(root, [&](const Message& message, const std::string& path) {
    const auto fail = [&](const std::string& field, std::string_view fault) {
      throw InputError(
          fmt::format("{}: {}{}{} {}", owner, path, path.empty() ? "" : ".", field, fault));
    };
    constexpr std::string_view kTooNew =
        "is unknown to this server. Upgrade it, or leave that out.";
    const auto& unknown = message.GetReflection()->GetUnknownFields(message);
    if (!unknown.empty()) {
      fail(fmt::format("(field {} of {})", unknown.field(0).number(), message.GetTypeName()),
           kTooNew);
    }
    for (int index = 0; index < message.GetDescriptor()->field_count(); ++index) {
      const FieldDescriptor* field = message.GetDescriptor()->field(index);
      if (has_unknown_value(message, field))
        fail(field->name(), fmt::format("has a value that {}", kTooNew));
      if (field->message_type() == v1::Input::descriptor() && !field->is_repeated() &&
          !field->has_optional_keyword() && !message.GetReflection()->HasField(message, field)) {
        fail(field->name(), "is not connected. Name the node that it comes from.");
      }
    }
  });
}

Plan::Plan(v1::BakeRequest::Start start)
    : start_(std::move(start)), frames_(start_.frames().begin(), start_.frames().end()) {
  if (std::max({start_.rig().nodes_size(), start_.rig().outputs_size(), start_.outputs_size()}) >
          kMostNodes ||
      start_.frames_size() > kMostFrames) {
    throw InputError(fmt::format("A bake may have {0} nodes, {0} outputs and {1} frames. Split it.",
                                 kMostNodes, kMostFrames));
  }
  if (frames_.empty()) frames_ = {1};
  if (!std::ranges::all_of(frames_, [](double time) { return std::isfinite(time); })) {
    throw InputError("A frame's time is not a finite number.");
  }
  require_in_range(parameters::Rig::kFramesPerSecond, frames_per_second());
  index_nodes();
  require_understood(start_, "The request");
  wire::connect_setup_meshes(*start_.mutable_rig());
  wire::Timeline::settle_rest_frames(*start_.mutable_rig());

  std::vector<std::string> names;
  for (const v1::Output& output : start_.rig().outputs()) {
    if (std::ranges::count(names, output.name()) > 0) {
      throw InputError(fmt::format("Two outputs are named \"{}\". Rename one.", output.name()));
    }
    names.push_back(output.name());
    require_output(output.from(), fmt::format("Output \"{}\"", output.name()));
    if (!start_.outputs().empty() && std::ranges::count(start_.outputs(), output.name()) == 0)
      continue;
    std::vector<std::string> waiting;
    add_step(*nodes_.at(output.from().node()), waiting);
    outputs_[output.name()] = port(output.from());
  }
  for (const std::string& name : start_.outputs()) {
    if (outputs_.contains(name)) continue;
    throw InputError(
        fmt::format("The rig has no output \"{}\". It has: {}.", name, fmt::join(names, ", ")));
  }
  if (outputs_.empty()) throw InputError("The rig has no outputs. Name at least one.");

  std::vector<double> rising = frames_;
  std::ranges::sort(rising);
  for (const Step& step : steps_) wire::require_numbers_in_range(*step.node, rising);
}

Plan::Port Plan::port(const v1::Input& input) const {
  if (input.node().empty())
    throw InputError("An input is not connected. Name the node that it comes from.");
  const int step = step_of_node_.at(input.node());
  const auto& names = outputs_of_node_.at(input.node());
  return {step, input.output().empty()
                    ? 0
                    : static_cast<int>(std::ranges::find(names, input.output()) - names.begin())};
}

void Plan::index_nodes() {
  for (const v1::Node& node : start_.rig().nodes()) {
    require_understood(node, describe(node));
    if (node.name().empty() || !nodes_.emplace(node.name(), &node).second) {
      throw InputError(fmt::format("{}: every node needs a name of its own.", describe(node)));
    }
    if (wire::kind_of(node) == nullptr) {
      throw InputError(fmt::format("{}: it has no kind that a server runs.", describe(node)));
    }
    try {
      outputs_of_node_[node.name()] = wire::output_names(node);
      require_sound_animation(node);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", describe(node), error.what()));
    }
    // A track may add a member to a list, which then lacks its inputs.
    if (!node.tracks().empty()) require_understood(node_at(node, frames_[0]), describe(node));
  }
  for (const v1::Node& node : start_.rig().nodes()) {
    wire::for_each_message(node, [&](const Message& message, const std::string& path) {
      if (const auto* input = dynamic_cast<const v1::Input*>(&message)) {
        require_output(*input, fmt::format("{}: {}", describe(node), path));
      }
    });
  }
}

void Plan::require_output(const v1::Input& input, const std::string& user) const {
  const auto from = outputs_of_node_.find(input.node());
  if (from == outputs_of_node_.end()) {
    throw InputError(
        fmt::format("{} comes from \"{}\", but no node has that name.", user, input.node()));
  }
  const auto& names = from->second;
  if (!input.output().empty() && std::ranges::count(names, input.output()) == 0) {
    throw InputError(fmt::format("{} wants the output \"{}\" of \"{}\", which has only: {}.", user,
                                 input.output(), input.node(), fmt::join(names, ", ")));
  }
}

void Plan::add_step(const v1::Node& node, std::vector<std::string>& waiting) {
  if (step_of_node_.contains(node.name())) return;
  if (const auto loop = std::ranges::find(waiting, node.name()); loop != waiting.end()) {
    throw InputError(fmt::format("{}: it depends on itself, through {}. Break the cycle.",
                                 describe(node), fmt::join(loop, waiting.end(), ", ")));
  }
  waiting.push_back(node.name());
  for (const v1::Input* input : wire::find_all<v1::Input>(node))
    add_step(*nodes_.at(input->node()), waiting);
  waiting.pop_back();
  step_of_node_[node.name()] = static_cast<int>(steps_.size());
  steps_.push_back({&node, wire::kind_of(node)});
  blob_sizes_.add(node);
}

void BlobSizes::add(const v1::Node& node) {
  for (const v1::Blob* blob : wire::find_all<v1::Blob>(node)) {
    if (blob->size_bytes() == 0) continue;
    const auto [known, is_new] = by_hash.emplace(blob->sha256(), blob->size_bytes());
    if (blob->sha256().size() != 32 || known->second != blob->size_bytes()) {
      throw InputError(fmt::format(
          "{}: an array needs the 32 bytes of its SHA-256, and its true size.", describe(node)));
    }
    if (!is_new) continue;
    if (blob->size_bytes() > kMostUploadBytes - total) {
      throw InputError(
          fmt::format("{}: a rig may upload {} bytes in all, and this passes that. Split it.",
                      describe(node), kMostUploadBytes));
    }
    total += blob->size_bytes();
  }
}

}  // namespace sinew::server
