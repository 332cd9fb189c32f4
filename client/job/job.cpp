#include "client/job/job.h"

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <set>

#include "client/formats/files.h"
#include "client/job/job_files.h"
#include "core/geometry/errors.h"
#include "wire/messages.h"
#include "wire/parameters.h"

namespace sinew::job {

namespace json = google::protobuf::util;

std::set<std::string> needed_nodes(const v1::Rig& rig, const std::vector<std::string>& outputs) {
  std::vector<std::string> waiting;
  for (const v1::Output& output : rig.outputs()) {
    if (std::ranges::count(outputs, output.name()) > 0) waiting.push_back(output.from().node());
  }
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

v1::Job read_job(const std::filesystem::path& path) {
  const std::string name = formats::printable(path.string());
  const std::string text(formats::without_byte_order_mark(formats::read_file(path)));
  // A newer format has unknown fields too, so its version is read first.
  v1::Job job;
  json::JsonParseOptions lenient;
  lenient.ignore_unknown_fields = true;
  if (json::JsonStringToMessage(text, &job, lenient).ok() &&
      job.format_version() > kFormatVersion) {
    throw InputError(
        fmt::format("{}: its format_version is {}, and this Sinew reads up to {}. Upgrade Sinew.",
                    name, job.format_version(), kFormatVersion));
  }
  if (const auto status = json::JsonStringToMessage(text, &job); !status.ok()) {
    throw InputError(
        fmt::format("{}: {} Check its spelling and punctuation against proto/sinew/v1/job.proto.",
                    name, formats::printable(status.message().ToString())));
  }
  if (job.format_version() < 1) {
    throw InputError(fmt::format(
        R"({}: it has no format version. If it is a job, add "format_version": 1.)", name));
  }
  for (v1::Node& node : *job.mutable_rig()->mutable_nodes()) {
    if (node.has_file()) node.mutable_file()->set_path(path.parent_path() / node.file().path());
  }
  return job;
}

std::string to_json(const google::protobuf::Message& message, bool with_defaults) {
  json::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = with_defaults;
  options.preserve_proto_field_names = true;
  std::string text;
  if (const auto status = json::MessageToJsonString(message, &text, options); !status.ok()) {
    throw formats::WriteError("It cannot be written as JSON: " + status.ToString());
  }
  return text;
}

void set_parameter(v1::Rig& rig, const std::string& assignment) {
  const std::string target = assignment.substr(0, assignment.find('='));
  v1::Node* owner = nullptr;
  std::vector<std::string> names;
  for (v1::Node& node : *rig.mutable_nodes()) {
    names.push_back(formats::printable(node.name()));
    if (target.starts_with(node.name() + '.') &&
        (owner == nullptr || node.name().size() > owner->name().size()))
      owner = &node;
  }
  if (owner == nullptr || target == assignment) {
    throw InputError(fmt::format("It is not NODE.PARAMETER=VALUE with one of these nodes: {}.",
                                 fmt::join(names, ", ")));
  }
  wire::override_parameter(*owner, target.substr(owner->name().size() + 1),
                           assignment.substr(target.size() + 1));
}

Inputs upload_files(client::Rig& rig, const std::vector<std::string>& outputs,
                    formats::Warnings& warnings, const std::string& units) {
  std::set<std::string> needed = needed_nodes(rig.message, outputs);
  for (const v1::Node& node : rig.message.nodes()) {
    if (outputs.empty()) needed.insert(node.name());
  }
  JobFiles files(rig.message, needed, units, warnings);
  for (v1::Node& node : *rig.message.mutable_nodes()) {
    if (!node.has_file()) continue;
    v1::Upload& upload = *node.mutable_upload();
    // A repeated name is read once, and left for the server to refuse.
    if (needed.erase(node.name()) == 0) continue;
    files.read(node.name(), [&](std::optional<double> time, const Value& value) {
      v1::Upload::Sample* sample = time ? upload.add_samples() : nullptr;
      if (time) sample->set_time(*time);
      *(time ? sample->mutable_value() : upload.mutable_value()) = wire::encode(value, rig.blobs);
    });
  }
  return {files.paths(), files.meters_per_unit()};
}

}  // namespace sinew::job
