#include "client/job/job.h"

#include <fmt/format.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "client/formats/files.h"
#include "client/formats/input_limits.h"
#include "client/formats/text.h"
#include "client/job/file_values.h"
#include "client/job/migration.h"
#include "client/job/uploading.h"
#include "core/geometry/errors.h"
#include "wire/parameters.h"

namespace sinew::job {

namespace json = google::protobuf::util;

namespace {

/// Of a job that does not parse, as one of a newer format may not. 0 if it states none.
double stated_version(const std::string& text) {
  google::protobuf::Struct loose;
  if (!json::JsonStringToMessage(text, &loose).ok()) return 0;
  for (const char* key : {"format_version", "formatVersion"}) {
    if (loose.fields().contains(key)) return loose.fields().at(key).number_value();
  }
  return 0;
}

/// The line at which `text` stops being JSON, or 0 if it is JSON. Protobuf's parser does not say,
/// but of a text that is sound as far as it goes, it says only that the end is unexpected.
std::size_t line_of_syntax_error(const std::string& text) {
  const auto fault_in = [&](std::size_t size) {
    google::protobuf::Value loose;
    return json::JsonStringToMessage(text.substr(0, size), &loose).message().ToString();
  };
  if (fault_in(text.size()).empty()) return 0;
  std::vector<std::size_t> ends;
  for (std::size_t end = text.find('\n'); end < text.size() - 1; end = text.find('\n', end + 1))
    ends.push_back(end + 1);
  const auto is_sound = [&](std::size_t end) {
    const std::string fault = fault_in(end);
    return fault.empty() || fault.starts_with("Unexpected end");
  };
  return 1 + (std::ranges::partition_point(ends, is_sound) - ends.begin());
}

/// Of a key that a message has twice, protobuf would take the last. It checks those of a Struct.
void require_distinct_keys(const std::string& name, const std::string& text) {
  google::protobuf::Struct loose;
  const std::string fault = json::JsonStringToMessage(text, &loose).message().ToString();
  constexpr std::string_view kRepeated = "Repeated map key: ";
  const std::size_t at = fault.find(kRepeated);
  if (at == std::string::npos) return;
  throw InputError(fmt::format("{}: the key {} Give it once.", name,
                               formats::printable(fault.substr(at + kRepeated.size()))));
}

}  // namespace

v1::Job read_job(const std::filesystem::path& path) {
  const std::string name = formats::printable(path.string());
  const std::string text(formats::without_byte_order_mark(
      formats::read_within(path, formats::kMostJobBytes, "a job")));
  v1::Job job;
  const auto status = json::JsonStringToMessage(text, &job);
  const double version = status.ok() ? job.format_version() : stated_version(text);
  if (version > kFormatVersion) {
    throw InputError(
        fmt::format("{}: its format_version is {}, and this Sinew reads up to {}. Upgrade Sinew.",
                    name, version, kFormatVersion));
  }
  require_distinct_keys(name, text);
  if (!status.ok()) {
    if (const std::size_t line = line_of_syntax_error(text); line > 0) {
      const std::string fault = status.message().ToString();
      throw InputError(fmt::format(
          "{}: line {}: it is not JSON. {} Check the punctuation there, and on the line before.",
          name, line, formats::printable(fault.substr(0, fault.find('\n')))));
    }
    throw InputError(
        fmt::format("{}: {} Check its spelling against proto/sinew/v1/job.proto, "
                    "or upgrade Sinew if a later one wrote it.",
                    name, formats::printable(status.message().ToString())));
  }
  if (job.format_version() < 1) {
    throw InputError(fmt::format(
        R"({}: it has no format version. If it is a job, add "format_version": 1.)", name));
  }
  for (v1::Node& node : *job.mutable_rig()->mutable_nodes()) {
    if (!node.has_file()) continue;
    node.mutable_file()->set_path(path.parent_path() / node.file().path());
    if (!node.file().animation().empty())
      node.mutable_file()->set_animation(path.parent_path() / node.file().animation());
    split_selection(*node.mutable_file());
  }
  drop_overridden_settings(job);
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
  if (owner->has_file()) split_selection(*owner->mutable_file());
}

Inputs upload_files(client::Rig& rig, const std::vector<std::string>& outputs,
                    formats::Warnings& warnings, const std::string& units) {
  return upload_needed(rig, {.outputs = outputs, .units = units}, warnings);
}

}  // namespace sinew::job
