// Expands standard rigs in C++, for test_standard_rigs.py to compare with Python. Each line of
// input is {"name": ..., "nodes": [...], "options": {...}}. Each line of output is a job, or
// "refused".
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <iostream>

#include "client/cpp/standard_rigs.h"
#include "core/geometry/errors.h"
#include "sinew/v1/job.pb.h"

namespace {

using namespace sinew;
namespace protobuf = google::protobuf;

std::vector<std::string> strings_in(const protobuf::Value& list) {
  std::vector<std::string> strings;
  for (const protobuf::Value& member : list.list_value().values())
    strings.push_back(member.string_value());
  return strings;
}

client::RigOption option_from(const protobuf::Value& value) {
  if (value.has_bool_value()) return value.bool_value();
  if (value.has_string_value()) return value.string_value();
  return strings_in(value);
}

std::string answer(const std::string& line) {
  protobuf::Struct request;
  if (!protobuf::util::JsonStringToMessage(line, &request).ok()) return "unreadable";
  client::Rig rig;
  for (const std::string& node : strings_in(request.fields().at("nodes"))) rig.node(node);
  client::RigOptions options;
  for (const auto& [key, value] : request.fields().at("options").struct_value().fields())
    options[key] = option_from(value);
  v1::Job job;
  try {
    const std::string& name = request.fields().at("name").string_value();
    for (const std::string& check : client::add_standard_rig(rig, name, options))
      job.add_checks(check);
  } catch (const InputError&) {
    return "refused";
  }
  *job.mutable_rig() = rig.message;
  std::string text;
  return protobuf::util::MessageToJsonString(job, &text).ok() ? text : "unwritable";
}

}  // namespace

int main() {
  for (std::string line; std::getline(std::cin, line);) std::cout << answer(line) << '\n';
}
